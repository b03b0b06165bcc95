"""What both style models do: `fit`, `encode`, `rewrite` and `save`."""

import os
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike
from tqdm import tqdm

from emodist.batches import batches
from emodist.corpus.scores import MAX_LABELS
from emodist.corpus.tables import as_string
from emodist.errors import InputError
from emodist.estimator import Estimator, as_texts
from emodist.hardware import pick_device
from emodist.style.limits import require_sentences
from emodist.style.settings import check_style_settings
from emodist.style.targets import Target, as_mix
from emodist.style.training import Checkpoint

MIN_LABELLED = 10
_TEXTS_AT_ONCE, _REWRITTEN_AT_ONCE = 1 << 12, 1 << 9


class Encoding(NamedTuple):
    style: np.ndarray
    content: np.ndarray


class Rewriter(Estimator):
    """`predict` gives the mix that a text's style vector stands for."""

    checkpoint: str | os.PathLike[str] | None
    device: str
    random_state: int | None
    history_: pd.DataFrame  # the terms of the loss, a row a step

    def fit(
        self,
        texts: Iterable[str],
        scores: ArrayLike | Sequence[str],
        unlabelled: Iterable[str] = (),
    ) -> Self:
        """`scores` has a column a label, on any scale from 0, or is one label's name a text."""
        check_style_settings(self.get_params())
        return super().fit(texts, _ticked(scores), unlabelled)

    def encode(self, texts: Iterable[str]) -> Encoding:
        """Each text's style vector and content vector. A blank's are all 0."""
        texts, wanted = self._checked(texts)
        found = Encoding(*(np.zeros((len(texts), size), np.float32) for size in self._sizes()))
        for rows in batches(np.flatnonzero(wanted), _TEXTS_AT_ONCE, lambda row: len(texts[row])):
            found.style[rows], found.content[rows] = self._encode([texts[row] for row in rows])
        return found

    def rewrite(self, texts: Iterable[str], to: Target) -> list[str]:
        """`to` is a label, or a mix: `{"joy": 0.7, "surprise": 0.3}` or "joy=0.7,surprise=0.3"."""
        self._require_fitted()
        check_style_settings(self.get_params())
        return self._changed(texts, as_mix(to, self.labels_))

    def reconstruct(self, texts: Iterable[str]) -> list[str]:
        """Each text as decoded from its content and its own style: what a rewrite can keep."""
        return self._changed(texts, None)

    def _changed(self, texts: Iterable[str], target: np.ndarray | None) -> list[str]:
        texts, wanted = self._checked(texts)
        found: dict[str, str] = {}
        distinct = dict.fromkeys(compress(texts, wanted))
        bar = tqdm(distinct, "Rewriting", unit="text", delay=3, leave=False, disable=None)
        for some in batches(bar, _REWRITTEN_AT_ONCE, len):
            new = self._reconstruct(some) if target is None else self._rewrite(some, target)
            found.update(zip(some, new, strict=True))
        return [found.get(text, text) for text in texts]

    def _checked(self, texts: Iterable[str]) -> tuple[list[str], np.ndarray]:
        self._require_fitted()
        require_sentences(texts := as_texts(texts))
        return texts, self._readable(texts)

    def _readable(self, texts: list[str]) -> np.ndarray:
        return np.array([bool(text.strip()) for text in texts], bool)

    def _has_mix(self, scores: np.ndarray) -> np.ndarray:
        return np.asarray(scores.any(axis=1))

    def _fit_scores(
        self, texts: list[str], labels: list[str], scores: np.ndarray, unlabelled: list[str]
    ) -> None:
        require_sentences(texts + unlabelled)
        felt = self._has_mix(scores)
        if felt.sum() < MIN_LABELLED or len(labels) > MAX_LABELS:
            raise InputError(
                f"There are {felt.sum():,} texts with a score above 0 and {len(labels):,} labels. "
                f"A style model needs {MIN_LABELLED} such texts, and at most {MAX_LABELS} labels."
            )
        if unused := [x for x, own in zip(labels, scores.T, strict=True) if not own.any()]:
            raise InputError(f"No text has a score above 0 for {', '.join(unused)}.")
        others = [*unlabelled, *compress(texts, ~felt)]
        texts, mixes = list(compress(texts, felt)), scores[felt] / scores[felt].sum(1)[:, None]
        seed = int(np.random.default_rng(self.random_state).integers(2**32))

        checkpoint = None
        if self.checkpoint:
            parts = self._settings(), seed, labels, texts, others, mixes.tolist()
            checkpoint = Checkpoint.of(Path(self.checkpoint), (ascii(x).encode() for x in parts))
        device = pick_device(self.device)
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            torch.manual_seed(seed)
            self._learn(texts, pd.DataFrame(mixes, columns=labels), others, seed, checkpoint)
        if checkpoint:
            checkpoint.path.unlink(missing_ok=True)

    def _settings(self) -> Mapping[str, Any]:
        """Those that shape the model, as JSON can hold them. Vectors in memory have no name."""
        return {
            name: os.fspath(x) if isinstance(x, os.PathLike) else x
            for name, x in self.get_params().items()
            if name not in ("checkpoint", "device") and not hasattr(x, "lookup")
        }

    @abstractmethod
    def save(self, folder: str | os.PathLike[str]) -> None: ...

    @abstractmethod
    def _learn(
        self,
        texts: list[str],
        mixes: pd.DataFrame,
        unlabelled: list[str],
        seed: int,
        checkpoint: Checkpoint | None,
    ) -> None: ...

    @abstractmethod
    def _sizes(self) -> tuple[int, int]:
        """Of the style vector and of the content vector."""

    @abstractmethod
    def _encode(self, texts: list[str]) -> Encoding: ...

    @abstractmethod
    def _rewrite(self, texts: list[str], target: np.ndarray) -> list[str]: ...

    @abstractmethod
    def _reconstruct(self, texts: list[str]) -> list[str]: ...


def _ticked(scores: Any) -> Any:
    """One name a text becomes a column a label. A missing name gives a row of zeros."""
    if isinstance(scores, Iterable) and getattr(scores, "ndim", 1) == 1:
        if isinstance(scores, Mapping | str):
            return scores
        if all(map(pd.api.types.is_scalar, scores := list(scores))):
            return pd.get_dummies(pd.Series([as_string(name).strip() or None for name in scores]))
    return scores
