"""Meta-training by MAML (Finn et al. 2017): equations 2 and 3 of the paper."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from emodist.hardware import pick_device, reporting_gpu_memory
from emodist.meta.cnn import (
    CNN,
    Filters,
    Gradient,
    OutputLayer,
    draw_dropout_mask,
    make_loss_targets,
    max_over_time,
    require_finite,
)
from emodist.meta.filters import ConvolvedGram, Gram, TrainableFilters, make_trainable
from emodist.meta.sentences import Sentences, gather_rows
from emodist.meta.tasks import Tasks
from emodist.seeds import Stream
from emodist.text.tokens import Tokens

# Past this many windows in half a task, a Gram matrix that is used once costs more than it saves.
MAX_SINGLE_USE_WINDOWS = 600
MAX_CACHED_PRODUCTS = 1 << 26  # a problem's tasks are prepared once if they fit in 256 MB


class MAMLSettings(NamedTuple):
    """The sections `cnn` and `meta_train` of params.yaml."""

    widths: Sequence[int]
    filters: int
    dropout: float
    kl_weight: float
    iterations: int
    tasks_per_iteration: int
    inner_rate: float
    outer_rate: float
    order: int


class PreparedTasks:
    """What some tasks need that training does not change. Each tensor leads with the task."""

    def __init__(
        self, labelled: Sentences, targets: Tensor, tasks: Tasks, template: Filters, *, reused: bool
    ) -> None:
        support, query = labelled.take(tasks.support), labelled.take(tasks.query)
        self.gram: Gram | ConvolvedGram
        if reused or support.words.shape[1] <= MAX_SINGLE_USE_WINDOWS:
            self.gram = Gram(support, query, template.widths, len(template.bias))
        else:
            self.gram = ConvolvedGram(support, query, template)
        self.support_origin, self.query_origin = support.origin, query.origin
        self.support_indices = support.index_windows()
        self.support_windows = support.origin.take(self.support_indices)
        indices = query.index_windows()
        self.query_places = indices - indices[:, :1, :1]  # counted within each task
        self.support_targets, self.query_targets = targets[tasks.support], targets[tasks.query]


def meta_step(
    trainable: TrainableFilters,
    head: OutputLayer,
    tasks: PreparedTasks,
    chosen: Tensor,
    mask: Tensor,
    settings: MAMLSettings,
) -> OutputLayer:
    """Update every model's filters in place, and return their heads.

    `chosen` numbers the first model's tasks, then as many of the second's, and so on.
    """
    models = len(head.weights)
    per_model = len(chosen) // models
    inner_rate = settings.inner_rate
    outer_rate = settings.outer_rate / per_model  # a mean over tasks

    def pick(table: Tensor) -> Tensor:
        return table.index_select(0, chosen)

    def read(windows: Tensor) -> Tensor:
        return trainable.read(windows.view(models, -1)).view(*windows.shape, -1)

    def move_filters(windows: Tensor, amounts: Tensor) -> None:
        shape = (models, -1, windows.shape[-1])
        trainable.add(windows.view(shape), amounts.view(shape))

    # The inner step, on each task's support half.
    heads = OutputLayer(*(part.repeat_interleave(per_model, dim=0) for part in head))
    support, argmax = max_over_time(read(pick(tasks.support_windows)), pick(tasks.support_indices))
    inner = Gradient(support, heads, pick(tasks.support_targets), mask)

    # The adapted model's gradient, on the query half.
    origin = pick(tasks.query_origin)
    adapted = read(origin).sub_(tasks.gram.propagate(argmax, inner.pooled), alpha=inner_rate)
    offsets = torch.arange(0, origin.numel(), origin.shape[1], device=origin.device).view(-1, 1, 1)
    indices = pick(tasks.query_places) + offsets
    query, query_argmax = max_over_time(gather_rows(adapted, indices), indices)
    outer = Gradient(query, heads.add(inner.head, -inner_rate), pick(tasks.query_targets))
    move_filters(origin.take(query_argmax), outer.pooled * -outer_rate)
    head_gradient = outer.head

    # Through the inner step, the gradient g becomes g - inner_rate * (support Hessian) g.
    if settings.order == 2:
        direction = tasks.gram.propagate_back(argmax, query_argmax - offsets, outer.pooled)
        hessian_pooled, hessian_heads = inner.multiply_hessian(direction, outer.head)
        move_filters(tasks.support_origin.take(argmax), hessian_pooled * (outer_rate * inner_rate))
        head_gradient = head_gradient.add(hessian_heads, -inner_rate)

    summed = OutputLayer(*(part.unflatten(0, (models, per_model)).sum(1) for part in head_gradient))
    return head.add(summed, -outer_rate)


class Problem(NamedTuple):
    """One model to train, such as one split of a corpus."""

    labelled: np.ndarray  # sentence numbers
    distributions: np.ndarray  # (labelled, labels)
    tasks: Tasks
    seed: int


def draw_episodes(
    problem: Problem, settings: MAMLSettings
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each iteration's tasks, and the dropout masks of their support sentences."""
    rng = Stream.EPISODES.generator(problem.seed)
    tasks, support = problem.tasks.support.shape
    features = settings.filters * len(settings.widths)
    shape = (min(settings.tasks_per_iteration, tasks), support, features)
    for _ in range(settings.iterations):
        chosen = rng.choice(tasks, shape[0], replace=False)
        yield chosen, draw_dropout_mask(rng, shape, settings.dropout)


@reporting_gpu_memory()
def meta_train(
    tokens: Tokens,
    vectors: np.ndarray,
    problems: Sequence[Problem],
    settings: MAMLSettings,
    device: str,
    progress: Callable[[int], object] = lambda iterations: None,
) -> list[CNN]:
    """A meta-learner for each of `problems`, which are of equal size.

    `vectors` has a row for each of `tokens.words`. A GPU trains all the problems at once, and a
    CPU one at a time, which then fits in its cache.
    """
    sentences = Sentences.from_tokens(tokens, vectors, max(settings.widths), pick_device(device))
    groups = [problems] if sentences.device.type == "cuda" else [[one] for one in problems]
    return [cnn for x in groups for cnn in meta_train_together(sentences, x, settings, progress)]


@torch.inference_mode()
def meta_train_together(
    sentences: Sentences,
    problems: Sequence[Problem],
    settings: MAMLSettings,
    progress: Callable[[int], object],
) -> list[CNN]:
    """Train problems in one batch. Each ends as it would have alone."""
    labels, size = problems[0].distributions.shape[1], len(problems[0].labelled)
    starts = [
        CNN.initialise(sentences.vectors, labels, settings.widths, settings.filters, problem.seed)
        for problem in problems
    ]
    device, template = sentences.device, starts[0].filters
    labelled = sentences.take(np.stack([p.labelled for p in problems]))
    distributions = np.concatenate([p.distributions for p in problems])
    targets = make_loss_targets(distributions, settings.kl_weight, device)
    offsets = size * np.arange(len(problems))
    support = np.concatenate([p.tasks.support + n for p, n in zip(problems, offsets, strict=True)])
    query = np.concatenate([p.tasks.query + n for p, n in zip(problems, offsets, strict=True)])

    longest = max(int(labelled.get_lengths(half).sum(axis=1).max()) for half in (support, query))
    cached = None
    if size * len(template.widths) * longest**2 <= MAX_CACHED_PRODUCTS:
        cached = PreparedTasks(labelled, targets, Tasks(support, query), template, reused=True)

    trainable = make_trainable(labelled, [start.filters for start in starts])
    head = OutputLayer(*map(torch.cat, zip(*(start.head for start in starts), strict=True)))
    for episodes in zip(*(draw_episodes(p, settings) for p in problems), strict=True):
        drawn, masks = zip(*episodes, strict=True)
        chosen = (np.stack(drawn) + offsets[:, None]).ravel()
        mask = torch.as_tensor(np.concatenate(masks), device=device)
        if cached:
            tasks = cached
        else:
            halves = Tasks(support[chosen], query[chosen])
            tasks = PreparedTasks(labelled, targets, halves, template, reused=False)
            chosen = np.arange(len(chosen))
        head = meta_step(
            trainable, head, tasks, torch.as_tensor(chosen, device=device), mask, settings
        )
        progress(len(problems))

    require_finite(*head)
    return [
        CNN(filters, OutputLayer(head.weights[i, None], head.bias[i, None]))
        for i, filters in enumerate(trainable.to_filters())
    ]
