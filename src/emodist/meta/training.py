"""Meta-training of the text CNN on neighbour tasks."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from emodist.meta.cnn import CNN, Head, dropout_mask, loss_targets, require_finite
from emodist.meta.forms import trainable
from emodist.meta.maml import PreparedTasks, Recipe, meta_step
from emodist.meta.seeds import Stream
from emodist.meta.sentences import Sentences
from emodist.meta.tasks import Tasks

KEPT_PRODUCTS = 1 << 26  # a problem's tasks are prepared once if their matrices fit in 256 MB


class Problem(NamedTuple):
    """One model to train, such as one split of a corpus."""

    start: CNN
    labelled: np.ndarray  # sentence numbers
    distributions: np.ndarray  # (labelled, labels)
    tasks: Tasks
    seed: int


def episodes(problem: Problem, recipe: Recipe) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each iteration's tasks, and the dropout masks of their support sentences."""
    rng = Stream.EPISODES.generator(problem.seed)
    tasks, support = problem.tasks.support.shape
    shape = (min(recipe.tasks_per_iteration, tasks), support, len(problem.start.filters.bias))
    for _ in range(recipe.iterations):
        yield rng.choice(tasks, shape[0], replace=False), dropout_mask(rng, shape, recipe.dropout)


def meta_train(
    sentences: Sentences,
    problems: Sequence[Problem],
    recipe: Recipe,
    progress: Callable[[int], object] = lambda iterations: None,
) -> list[CNN]:
    """Train problems of equal size: all at once on a GPU, and in turn on a CPU, for its cache."""
    together = [problems] if sentences.device.type == "cuda" else [[one] for one in problems]
    return [cnn for some in together for cnn in side_by_side(sentences, some, recipe, progress)]


@torch.inference_mode()
def side_by_side(
    sentences: Sentences,
    problems: Sequence[Problem],
    recipe: Recipe,
    progress: Callable[[int], object],
) -> list[CNN]:
    """Train problems in one batch. Each ends as it would have alone."""
    device, like, size = sentences.device, problems[0].start.filters, len(problems[0].labelled)
    labelled = sentences.take(np.stack([p.labelled for p in problems]))
    distributions = np.concatenate([p.distributions for p in problems])
    targets = loss_targets(distributions, recipe.kl_weight, device)
    firsts = size * np.arange(len(problems))
    support = np.concatenate([p.tasks.support + n for p, n in zip(problems, firsts, strict=True)])
    query = np.concatenate([p.tasks.query + n for p, n in zip(problems, firsts, strict=True)])

    longest = max(int(labelled.lengths_of(half).sum(axis=1).max()) for half in (support, query))
    kept = None
    if size * len(like.widths) * longest**2 <= KEPT_PRODUCTS:
        kept = PreparedTasks(labelled, targets, Tasks(support, query), like, reused=True)

    form = trainable(labelled, [p.start.filters for p in problems])
    head = Head(*map(torch.cat, zip(*(p.start.head for p in problems), strict=True)))
    for drawn in zip(*(episodes(p, recipe) for p in problems), strict=True):
        chosen = np.concatenate([own + n for (own, _), n in zip(drawn, firsts, strict=True)])
        mask = torch.as_tensor(np.concatenate([own for _, own in drawn]), device=device)
        if kept:
            tasks = kept
        else:
            halves = Tasks(support[chosen], query[chosen])
            tasks = PreparedTasks(labelled, targets, halves, like, reused=False)
            chosen = np.arange(len(chosen))
        head = meta_step(form, head, tasks, torch.as_tensor(chosen, device=device), mask, recipe)
        progress(len(problems))

    require_finite(*head)
    return [
        CNN(filters, Head(head.weights[i, None], head.bias[i, None]))
        for i, filters in enumerate(form.filters())
    ]
