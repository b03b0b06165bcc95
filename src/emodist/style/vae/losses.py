"""Reconstruction, and the six terms that pull style and content apart."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from emodist.style.erasure import CONTENT_SIZE
from emodist.style.training import LossTerms
from emodist.style.vae.data import BatchSampler, VAEBatch
from emodist.style.vae.network import VAENetwork

# John et al.'s weights. Their reconstruction loss is a mean over the words, of weight 1.
LABEL_FROM_STYLE, WORDS_FROM_CONTENT, WORDS_FROM_STYLE = 10, 3, 0.03
_ADVERSARY_HIDDEN = 256


class LossWeights(NamedTuple):
    reconstruction: float
    adversary: float
    style_kl: float  # relative to the content's


def compute_kl_from_prior(mean: Tensor, log_variance: Tensor) -> Tensor:
    """For each dimension, the mean over the sentences."""
    return (mean**2 + log_variance.exp() - log_variance - 1).mean(0) / 2


def compute_mmd(content: Tensor, labels: Tensor) -> Tensor:
    """The maximum mean discrepancy between the labels' content vectors, unbiased.

    Unlike an adversary, it has no weights that the encoder could outwit.
    """
    weights = labels.sum(1, keepdim=True)
    shares = labels.sum(0) / weights.sum().clamp(min=1e-6)
    contrasts = (labels - weights * shares) / weights.sum().clamp(min=1)
    with torch.autocast(content.device.type, enabled=False):
        content = functional.normalize(content - content.mean(0))
        kernel = (2 * content @ content.T).exp()
        pairs = contrasts @ contrasts.T
        kernel = kernel - kernel.diag().diag_embed()
        kernel = kernel - kernel.sum() / max(1, len(kernel) * (len(kernel) - 1))
        return (kernel * (pairs - pairs.diag().diag_embed())).sum()


def compute_sampled_softmax(
    output: nn.Linear, states: Tensor, ids: Tensor, frequencies: Tensor
) -> Tensor:
    """An estimate of the cross-entropy a word, from the batch's own words (Jean et al. 2015).

    Each one's logit is corrected for its chance of being in a batch.
    """
    words, places = ids.unique(return_inverse=True)
    chances = -torch.expm1(-ids.numel() * frequencies[words])
    logits = functional.linear(states, output.weight[words], output.bias[words] - chances.log())
    return functional.cross_entropy(logits.flatten(0, 1), places.flatten())


class Standardise(nn.Module):
    """Over the batch, so that the encoder cannot hide a label in small numbers."""

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - vectors.mean(0)) / (vectors.var(0, correction=0) + 1e-5).sqrt()


class VAELoss(nn.Module):
    """The ELBO, and John et al.'s multi-task and adversarial losses, with the heads they need."""

    frequencies: Tensor  # of the words

    def __init__(
        self, network: VAENetwork, sampler: BatchSampler, adversary: str, weights: LossWeights
    ) -> None:
        super().__init__()
        self.network, self.adversary, self.weights = network, adversary, weights
        self.register_buffer("frequencies", torch.tensor(sampler.frequencies, dtype=torch.float32))
        self.words_from_content = nn.Linear(CONTENT_SIZE, sampler.bag_size)
        self.words_from_style = nn.Linear(network.sizes[0], sampler.bag_size)
        self.label_from_content: nn.Module = nn.Linear(CONTENT_SIZE, network.shape.labels)
        if adversary == "entropy":  # as strong as a probe; the thesis's adversary is linear
            self.label_from_content = nn.Sequential(
                Standardise(),
                nn.Linear(CONTENT_SIZE, _ADVERSARY_HIDDEN),
                nn.ReLU(),
                nn.Linear(_ADVERSARY_HIDDEN, network.shape.labels),
            )

    def forward(self, batch: VAEBatch, kl_weight: float, dropout: float) -> LossTerms:
        network = self.network
        mean, log_variance = network.encode(batch.ids, dropout)
        codes = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        style, content = codes.split(network.sizes, 1)
        states = network.states(batch.ids, codes, dropout)
        reconstruction = compute_sampled_softmax(
            network.output, states, batch.ids, self.frequencies
        )
        kl_style, kl_content = map(
            torch.sum, compute_kl_from_prior(mean, log_variance).split(network.sizes)
        )

        # Each adversary learns from a detached vector, and the encoder faces a frozen adversary.
        # The label's adversary reads the means, as a probe does: noise would hide a leak from it.
        exposed = mean[:, -CONTENT_SIZE:]
        heads = {
            "label_from_style": (network.label_logits(style), batch.labels),
            "words_from_content": (self.words_from_content(content), batch.bag_of_words),
            "label_from_content": (self.label_from_content(exposed.detach()), batch.labels),
            "words_from_style": (self.words_from_style(style.detach()), batch.bag_of_words),
        }
        terms = {name: functional.cross_entropy(*pair) for name, pair in heads.items()}
        if self.adversary == "kernel":
            leak = compute_mmd(exposed, batch.labels)
        else:
            leak = self._compute_adversarial_loss(self.label_from_content, exposed, batch.labels)
        loss = (
            self.weights.reconstruction * reconstruction
            + kl_weight * (self.weights.style_kl * kl_style + kl_content)
            + LABEL_FROM_STYLE * terms["label_from_style"]
            + WORDS_FROM_CONTENT * terms["words_from_content"]
            + self.weights.adversary * leak
            + WORDS_FROM_STYLE
            * self._compute_adversarial_loss(self.words_from_style, style, batch.bag_of_words)
            + terms["label_from_content"]
            + terms["words_from_style"]
        )
        elbo = -(reconstruction * len(batch.ids) + kl_style + kl_content)
        return terms | {"loss": loss, "elbo": elbo, "kl_style": kl_style, "kl_content": kl_content}

    def _compute_adversarial_loss(
        self, adversary: nn.Module, vectors: Tensor, truth: Tensor
    ) -> Tensor:
        """The thesis maximises the adversary's cross-entropy, and John et al. its entropy."""
        frozen = {name: x.detach() for name, x in adversary.named_parameters()}
        logits = functional_call(adversary, frozen, vectors).float()
        wanted = truth if self.adversary == "subtract" else logits.softmax(1)
        return -functional.cross_entropy(logits, wanted)
