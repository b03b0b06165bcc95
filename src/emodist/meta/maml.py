"""One outer step of MAML, for all of an iteration's tasks at once."""

from typing import NamedTuple

import torch
from torch import Tensor

from emodist.meta.cnn import Filters, Gradient, Head, max_over_time
from emodist.meta.convolved import Convolved
from emodist.meta.forms import Form
from emodist.meta.gram import Gram
from emodist.meta.sentences import Sentences, rows_of
from emodist.meta.tasks import Tasks

# Past this many windows in half a task, a Gram matrix that is used once costs more than it saves.
MAX_SINGLE_USE_WINDOWS = 600


class Recipe(NamedTuple):
    iterations: int
    tasks_per_iteration: int
    inner_rate: float
    outer_rate: float
    order: int
    kl_weight: float
    dropout: float


class PreparedTasks:
    """What some tasks need that training does not change. Each tensor leads with the task."""

    def __init__(
        self, labelled: Sentences, targets: Tensor, tasks: Tasks, like: Filters, *, reused: bool
    ) -> None:
        support, query = labelled.take(tasks.support), labelled.take(tasks.query)
        self.link: Gram | Convolved
        if reused or support.words.shape[1] <= MAX_SINGLE_USE_WINDOWS:
            self.link = Gram(support, query, like.widths, len(like.bias))
        else:
            self.link = Convolved(support, query, like)
        self.support_origin, self.query_origin = support.origin, query.origin
        self.support_slots = support.slots()
        self.support_windows = support.origin.take(self.support_slots)
        slots = query.slots()
        self.query_places = slots - slots[:, :1, :1]  # counted within each task
        self.support_targets, self.query_targets = targets[tasks.support], targets[tasks.query]


def meta_step(
    form: Form, head: Head, tasks: PreparedTasks, chosen: Tensor, mask: Tensor, recipe: Recipe
) -> Head:
    """Update every model's filters in place, and return their heads.

    `chosen` numbers the first model's tasks, then as many of the second's, and so on.
    """
    models = len(head.weights)
    each = len(chosen) // models
    inner_rate, outer_rate = recipe.inner_rate, recipe.outer_rate / each  # a mean over tasks

    def pick(table: Tensor) -> Tensor:
        return table.index_select(0, chosen)

    def read(windows: Tensor) -> Tensor:
        return form.read(windows.view(models, -1)).view(*windows.shape, -1)

    def move_filters(windows: Tensor, amounts: Tensor) -> None:
        shape = (models, -1, windows.shape[-1])
        form.add(windows.view(shape), amounts.view(shape))

    # The inner step, on each task's support half.
    heads = Head(*(part.repeat_interleave(each, dim=0) for part in head))
    support, winners = max_over_time(read(pick(tasks.support_windows)), pick(tasks.support_slots))
    inner = Gradient(support, heads, pick(tasks.support_targets), mask)

    # The adapted model's gradient, on the query half.
    origin = pick(tasks.query_origin)
    adapted = read(origin).sub_(tasks.link.effect(winners, inner.pooled), alpha=inner_rate)
    firsts = torch.arange(0, origin.numel(), origin.shape[1], device=origin.device).view(-1, 1, 1)
    slots = pick(tasks.query_places) + firsts
    query, query_winners = max_over_time(rows_of(adapted, slots), slots)
    outer = Gradient(query, heads.plus(inner.head, -inner_rate), pick(tasks.query_targets))
    move_filters(origin.take(query_winners), outer.pooled * -outer_rate)
    for_heads = outer.head

    # Through the inner step, the gradient g becomes g - inner_rate * (support Hessian) g.
    if recipe.order == 2:
        direction = tasks.link.effect_on_sources(winners, query_winners - firsts, outer.pooled)
        curved, curved_heads = inner.change_along(direction, outer.head)
        move_filters(tasks.support_origin.take(winners), curved * (outer_rate * inner_rate))
        for_heads = for_heads.plus(curved_heads, -inner_rate)

    summed = Head(*(part.unflatten(0, (models, each)).sum(1) for part in for_heads))
    return head.plus(summed, -outer_rate)
