"""Learn static token vectors whose weighted mean is a teacher's vector, as nearly as it can be.

model2vec takes each token's vector from the teacher, for that token alone. Here those are the
input of a small network, which learns from whole texts what a token adds to one, and how much.
"""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from emodist.transfer.lessons import Lessons
from emodist.transfer.prior import Prior

_EMOTION = 0.4  # the spread of the heads' logits in the target, against the teacher's vector's
_HIDDEN, _BATCH = 256, 512
_OWN_DECAY = 1.0  # of a token's own correction, so that a rare token keeps the network's guess


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / values.var(axis=0).sum() ** 0.5


def distil(
    lessons: Lessons, teacher: Prior, *, width: int, epochs: int, learning_rate: float, seed: int
) -> dict[str, np.ndarray]:
    """The arrays of a prior: those of `StaticEncoder`, and the teacher's heads, moved onto them."""
    logits = lessons.vectors @ teacher.arrays["weights"].T + teacher.arrays["bias"]
    both = np.hstack([_standard(lessons.vectors), _EMOTION * _standard(logits)])
    targets = both @ np.linalg.eigh(both.T @ both)[1][:, ::-1][:, :width]
    ones = np.ones(len(lessons.tokens), np.float32)
    counts = csr_array((ones, lessons.tokens, lessons.ends), (len(targets), len(lessons.alone)))
    vectors, weights = _learn(counts, lessons.alone, targets, epochs, learning_rate, seed)

    found = (counts @ (weights[:, None] * vectors)) / (counts @ weights)[:, None]
    heads = np.linalg.lstsq(np.column_stack([found, np.ones(len(found))]), logits)[0]
    scales = np.abs(vectors).max(axis=1) / 127
    return {
        "weights": np.ascontiguousarray(heads[:-1].T, np.float32),
        "bias": heads[-1].astype(np.float32),
        "tokens/vectors": np.rint(vectors / scales[:, None]).astype(np.int8),
        "tokens/scales": scales.astype(np.float16),
        "tokens/weights": weights.astype(np.float16),
    }


def _learn(
    counts: csr_array, alone: np.ndarray, targets: np.ndarray, epochs: int, rate: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each token's vector and weight."""
    torch.manual_seed(seed)
    inputs = torch.tensor(_standard(alone) * alone.shape[1] ** 0.5 / 2)
    wanted, outputs = torch.tensor(targets), targets.shape[1] + 1
    network = nn.Sequential(
        nn.Linear(alone.shape[1], _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, outputs)
    )
    own = nn.Parameter(torch.zeros(len(alone), outputs))

    def tokens(ids: Tensor) -> tuple[Tensor, Tensor]:
        found = network(inputs[ids]) + functional.embedding(ids, own)
        return found[:, 1:], found[:, :1].clamp(-8, 8).exp()

    groups = [{"params": network.parameters()}, {"params": [own], "weight_decay": _OWN_DECAY}]
    optimiser = torch.optim.AdamW(groups, rate, fused=True)  # type: ignore[arg-type]
    batches = [b for _ in range(epochs) for b in torch.randperm(len(wanted)).split(_BATCH)]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for batch in batches:
        rows = counts[batch.numpy()]
        ids, places = torch.tensor(rows.indices).long().unique(return_inverse=True)
        vectors, weights = tokens(ids)
        table, starts = torch.hstack([weights, weights * vectors]), torch.tensor(rows.indptr[:-1])
        sums = functional.embedding_bag(places, table, starts.long(), mode="sum")
        loss = (sums[:, 1:] / sums[:, :1] - wanted[batch]).square().sum(1).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    vectors, weights = tokens(torch.arange(len(alone)))
    return vectors.detach().numpy(), weights.detach().numpy()[:, 0]
