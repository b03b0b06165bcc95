"""Distil a teacher into static token embeddings, whose weighted mean comes near its embedding.

model2vec takes each token's vector from the teacher, for that token alone. Here those are the
input of a small network, which learns from whole texts what a token adds to one, and how much.
"""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from emodist.hardware import pick_device
from emodist.transfer.build.teacher import Teacher

_LOGIT_SPREAD = 0.4  # the spread of the heads' logits in the target, against the teacher's vector's
_HIDDEN, _BATCH = 256, 512
_RESIDUAL_DECAY = 1.0  # of a token's residual, so that a rare token keeps the network's guess


def _standardise(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / values.var(axis=0).sum() ** 0.5


def distil(
    teacher: Teacher,
    counts: csr_array,
    alone: np.ndarray,
    *,
    width: int,
    epochs: int,
    learning_rate: float,
    seed: int,
) -> dict[str, np.ndarray]:
    """The arrays of a prior: those of `StaticEncoder`, and the teacher's heads, moved onto them.

    `counts` has the tokens of each of the teacher's rows, and `alone` its embedding of each token.
    """
    _, logits, embeddings = teacher
    both = np.hstack([_standardise(embeddings), _LOGIT_SPREAD * _standardise(logits)])
    targets = both @ np.linalg.eigh(both.T @ both)[1][:, ::-1][:, :width]
    vectors, weights = _train_student(counts, alone, targets, epochs, learning_rate, seed)

    student = (counts @ (weights[:, None] * vectors)) / (counts @ weights)[:, None]
    heads = np.linalg.lstsq(np.column_stack([student, np.ones(len(student))]), logits)[0]
    scales = np.abs(vectors).max(axis=1) / 127
    return {
        "weights": np.ascontiguousarray(heads[:-1].T, np.float32),
        "bias": heads[-1].astype(np.float32),
        "tokens/vectors": np.rint(vectors / scales[:, None]).astype(np.int8),
        "tokens/scales": scales.astype(np.float16),
        "tokens/weights": weights.astype(np.float16),
    }


def _train_student(
    counts: csr_array, alone: np.ndarray, targets: np.ndarray, epochs: int, rate: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each token's vector and weight."""
    torch.manual_seed(seed)
    device, size = pick_device("auto"), targets.shape[1] + 1
    inputs = torch.tensor(_standardise(alone) * alone.shape[1] ** 0.5 / 2, device=device)
    wanted = torch.tensor(targets, device=device)
    network = nn.Sequential(nn.Linear(alone.shape[1], _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, size))
    network.to(device)
    residuals = nn.Parameter(inputs.new_zeros(len(alone), size))

    def embed_tokens(ids: Tensor) -> tuple[Tensor, Tensor]:
        output = network(inputs[ids]) + functional.embedding(ids, residuals)
        return output[:, 1:], output[:, :1].clamp(-8, 8).exp()

    groups = [
        {"params": network.parameters()},
        {"params": [residuals], "weight_decay": _RESIDUAL_DECAY},
    ]
    optimiser = torch.optim.AdamW(groups, rate, fused=True)  # type: ignore[arg-type]
    batches = [b for _ in range(epochs) for b in torch.randperm(len(wanted)).split(_BATCH)]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for batch in batches:
        rows = counts[batch.numpy()]
        tokens, ends = (torch.tensor(x, device=device).long() for x in (rows.indices, rows.indptr))
        ids, places = tokens.unique(return_inverse=True)
        vectors, weights = embed_tokens(ids)
        table = torch.hstack([weights, weights * vectors])
        sums = functional.embedding_bag(places, table, ends[:-1], mode="sum")
        loss = (sums[:, 1:] / sums[:, :1] - wanted[batch]).square().sum(1).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    vectors, weights = embed_tokens(torch.arange(len(alone), device=device))
    return vectors.numpy(force=True), weights.numpy(force=True)[:, 0]
