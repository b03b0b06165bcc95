"""Distil a teacher into static token embeddings, whose weighted mean comes near its embedding.

model2vec takes each token's vector from the teacher, for that token alone. Here those are the
input of a small network, which learns from whole texts what a token adds to one, and how much.
"""

from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from emodist.text.features import Features
from emodist.text.static import count_tokens, list_vocabulary
from emodist.transfer.prior import Prior

_LOGIT_SPREAD = 0.4  # the spread of the heads' logits in the target, against the teacher's vector's
_HIDDEN, _BATCH = 256, 512
_RESIDUAL_DECAY = 1.0  # of a token's residual, so that a rare token keeps the network's guess
_VARIANT_WORDS, _REPLACED_WORDS = 8, 3


class TeacherOutputs(NamedTuple):
    """A teacher's embeddings of some texts, and of each token alone."""

    tokens: np.ndarray  # of all the texts, end to end
    ends: np.ndarray  # 0, and then where each text's tokens end
    vectors: np.ndarray  # (texts, width)
    alone: np.ndarray  # (vocabulary, width)


def embed_texts_and_tokens(
    teacher: Features, tokenizer: Tokenizer, texts: list[str], variants: int, seed: int
) -> TeacherOutputs:
    """The corpora lack most of the vocabulary, so `variants` put random words in real phrases."""
    vocabulary = list_vocabulary(tokenizer)
    words = np.array([x for x in vocabulary if x.isascii() and x.isalpha()], np.object_)
    odds = 1 / (np.arange(len(words)) + len(words) / 10)  # WordPiece lists the commonest first
    rng = np.random.default_rng(seed)
    drawn = rng.choice(words, (variants, _REPLACED_WORDS), p=odds / odds.sum())

    def make_variant(text: str, new: np.ndarray) -> str:
        phrase = text.split()
        start = rng.integers(max(1, len(phrase) - _VARIANT_WORDS + 1))
        phrase = phrase[start : start + _VARIANT_WORDS]
        for place, word in zip(rng.permutation(len(phrase)), new, strict=False):
            phrase[place] = word
        return " ".join(phrase)

    texts = texts + list(map(make_variant, rng.choice(np.array(texts, object), variants), drawn))
    counts, alone = count_tokens(tokenizer, texts), [x.removeprefix("##") for x in vocabulary]
    return TeacherOutputs(counts.indices, counts.indptr, teacher(texts), teacher(alone))


def _standardise(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / values.var(axis=0).sum() ** 0.5


def distil(
    outputs: TeacherOutputs,
    teacher: Prior,
    *,
    width: int,
    epochs: int,
    learning_rate: float,
    seed: int,
) -> dict[str, np.ndarray]:
    """The arrays of a prior: those of `StaticEncoder`, and the teacher's heads, moved onto them."""
    logits = outputs.vectors @ teacher.arrays["weights"].T + teacher.arrays["bias"]
    both = np.hstack([_standardise(outputs.vectors), _LOGIT_SPREAD * _standardise(logits)])
    targets = both @ np.linalg.eigh(both.T @ both)[1][:, ::-1][:, :width]
    ones = np.ones(len(outputs.tokens), np.float32)
    counts = csr_array((ones, outputs.tokens, outputs.ends), (len(targets), len(outputs.alone)))
    vectors, weights = _train_student(counts, outputs.alone, targets, epochs, learning_rate, seed)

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
    inputs = torch.tensor(_standardise(alone) * alone.shape[1] ** 0.5 / 2)
    wanted, size = torch.tensor(targets), targets.shape[1] + 1
    network = nn.Sequential(nn.Linear(alone.shape[1], _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, size))
    residuals = nn.Parameter(torch.zeros(len(alone), size))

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
        ids, places = torch.tensor(rows.indices).long().unique(return_inverse=True)
        vectors, weights = embed_tokens(ids)
        table, starts = torch.hstack([weights, weights * vectors]), torch.tensor(rows.indptr[:-1])
        sums = functional.embedding_bag(places, table, starts.long(), mode="sum")
        loss = (sums[:, 1:] / sums[:, :1] - wanted[batch]).square().sum(1).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    vectors, weights = embed_tokens(torch.arange(len(alone)))
    return vectors.detach().numpy(), weights.detach().numpy()[:, 0]
