"""EDL-Meta the plain way: padded sentences, conv1d, autograd, one task at a time.

The tests hold the fast path to this, and the benchmarks time it. It shares only its inputs with
the fast path: starting weights, tasks, and the drawn batches and dropout masks.
"""

import numpy as np
import torch
from torch.nn import functional

from emodist.meta.cnn import CNN
from emodist.meta.maml import draw_episodes


def parameters(cnn):
    """A CNN's weights as torch's layers hold them: kernels, their bias, the head, its bias."""
    kernels = [
        weights.unflatten(1, (width, -1)).mT
        for width, weights in zip(cnn.filters.widths, cnn.filters.weights, strict=True)
    ]
    parts = [*kernels, cnn.filters.bias, cnn.head.weights[0], cnn.head.bias[0, 0]]
    return [part.cpu().contiguous().clone().requires_grad_() for part in parts]


class Oracle:
    def __init__(self, tokens, vectors, pad_to, kl_weight=0.7):
        padded = np.zeros((len(tokens.lengths), pad_to, vectors.shape[1]), dtype=np.float32)
        inside = np.arange(pad_to) < tokens.lengths[:, None]
        padded[inside] = vectors[tokens.ids]
        self.inputs = torch.as_tensor(padded).mT.contiguous()
        self.inside = torch.as_tensor(inside)[:, None]
        self.kl_weight = kl_weight

    def logits(self, weights, rows, mask=None):
        *kernels, bias, head, head_bias = weights
        inputs, inside, pooled = self.inputs[rows], self.inside[rows], []
        for kernel, own_bias in zip(kernels, bias.chunk(len(kernels)), strict=True):
            found = functional.conv1d(inputs, kernel, own_bias).relu()
            pooled.append((found * inside[..., : found.shape[2]]).max(dim=2).values)
        features = torch.cat(pooled, dim=1)
        if mask is not None:
            features = features * torch.as_tensor(mask)
        return functional.linear(features, head, head_bias)

    def loss(self, weights, rows, distributions, mask=None):
        log_p = self.logits(weights, rows, mask).log_softmax(1)
        kl = functional.kl_div(log_p, torch.as_tensor(distributions).float(), reduction="batchmean")
        dominant = torch.as_tensor(distributions == distributions.max(axis=1, keepdims=True))
        return self.kl_weight * kl - (1 - self.kl_weight) * (dominant * log_p).sum(1).mean()

    def step(self, weights, rows, distributions, mask, rate, create_graph=False):
        loss = self.loss(weights, rows, distributions, mask)
        gradients = torch.autograd.grad(loss, weights, create_graph=create_graph)
        return [w.add(g, alpha=-rate) for w, g in zip(weights, gradients, strict=True)]

    def meta_train(self, problem, settings):
        rows, truth = problem.labelled, problem.distributions
        shape = truth.shape[1], settings.widths, settings.filters
        weights = parameters(CNN.initialise(self.inputs[0].T, *shape, problem.seed))
        for tasks, masks in draw_episodes(problem, settings):
            for task, mask in zip(tasks, masks, strict=True):
                support, query = problem.tasks.support[task], problem.tasks.query[task]
                adapted = self.step(
                    weights,
                    rows[support],
                    truth[support],
                    mask,
                    settings.inner_rate,
                    settings.order == 2,
                )
                self.loss(adapted, rows[query], truth[query]).backward()
            with torch.no_grad():
                for w in weights:
                    w.add_(w.grad, alpha=-settings.outer_rate / len(tasks))
                    w.grad = None
        return weights

    def sgd(self, weights, rows, distributions, schedule, rate):
        for batch, mask in schedule:
            stepped = self.step(weights, rows[batch], distributions[batch], mask, rate)
            weights = [w.detach().requires_grad_() for w in stepped]
        return weights

    @torch.no_grad()
    def predict(self, weights, rows):
        return self.logits(weights, rows).softmax(1).numpy()

    def adapt_and_predict(self, weights, labelled, truth, wanted, neighbours, schedule, rate):
        found = []
        for row, near in zip(wanted, np.sort(neighbours, axis=1), strict=True):
            adapted = self.sgd(weights, labelled[near], truth[near], schedule, rate)
            found.append(self.predict(adapted, [row])[0])
        return np.array(found)
