"""What both style models do: `fit`, `encode`, `rewrite` and `save`."""

import math
import os
import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike
from tqdm import tqdm

from emodist.batches import batch_in_order
from emodist.corpus.arguments import Scores, Texts, as_texts, find_written
from emodist.corpus.emotions import canonical_emotion
from emodist.corpus.scores import MAX_LABELS
from emodist.corpus.tables import as_string, normalise_name
from emodist.errors import InputError
from emodist.estimator import Estimator, accept_x_and_y
from emodist.hardware import pick_device, reporting_gpu_memory
from emodist.settings import check_settings
from emodist.storage import Arrays, Metadata, Storable
from emodist.style.training import Checkpoint
from emodist.style.words import require_sentences

MIN_LABELLED = 10
_TEXTS_AT_ONCE, _REWRITTEN_AT_ONCE = 1 << 12, 1 << 9
Target = str | Mapping[str, float]


class Encoding(NamedTuple):
    style: np.ndarray
    content: np.ndarray


class Rewriter(Estimator, Storable):
    """A model that encodes a text as style and content, and decodes it in another style.

    `predict` gives the mix that a text's style vector stands for.
    """

    checkpoint: str | os.PathLike[str] | None
    device: str
    random_state: int | None
    history_: pd.DataFrame  # the terms of the loss, a row a step

    @accept_x_and_y
    def fit(
        self,
        texts: Texts,
        scores: Scores,
        unlabelled: Texts = (),
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from labelled or rated sentences.

        Parameters
        ----------
        texts : list or Series of str, of length n_texts
        scores : DataFrame or array of shape (n_texts, n_labels), or n_texts label names
            Ratings on any scale from 0, or the name of each text's one label.
        unlabelled : list or Series of str, optional
            More sentences to learn the language from.
        sample_weight : array of 0 and 1, optional
            0 leaves a text out.

        Returns
        -------
        self

        Examples
        --------
        >>> from emodist import StyleVAE
        >>> texts, labels = ["I am so glad", "I am so sad"] * 5, ["joy", "sadness"] * 5
        >>> model = StyleVAE(steps=5).fit(texts, labels)  # too small to be of use
        >>> len(model.history_)
        5
        """
        return super().fit(texts, _one_hot_encode(scores), unlabelled, sample_weight)

    @reporting_gpu_memory()
    def encode(self, texts: Iterable[str]) -> Encoding:
        """Split each text into its emotion and the rest.

        Parameters
        ----------
        texts : list or Series of str, of length n_texts

        Returns
        -------
        style : ndarray of shape (n_texts, style_size)
        content : ndarray of shape (n_texts, content_size)
            Both are all 0 for a blank text.

        Examples
        --------
        >>> from emodist import StyleVAE
        >>> texts, labels = ["I am so glad", "I am so sad"] * 5, ["joy", "sadness"] * 5
        >>> model = StyleVAE(steps=5).fit(texts, labels)  # too small to be of use
        >>> style, content = model.encode(["We won the cup"])
        >>> style.shape, content.shape
        ((1, 8), (1, 128))
        """
        texts, wanted = self._check_texts(texts)
        codes = Encoding(*(np.zeros((len(texts), size), np.float32) for size in self._get_sizes()))
        for rows in batch_in_order(
            np.flatnonzero(wanted), _TEXTS_AT_ONCE, lambda row: len(texts[row])
        ):
            codes.style[rows], codes.content[rows] = self._encode([texts[row] for row in rows])
        return codes

    def rewrite(self, texts: Iterable[str], to: Target) -> list[str]:
        """Say each text again in another emotion (style transfer).

        Parameters
        ----------
        texts : list or Series of str, of length n_texts
        to : str or dict
            A label, or a mix on any scale, as a dict or as "joy=0.7,surprise=0.3".

        Returns
        -------
        list of str, of length n_texts
            A blank text stays as it is.

        Examples
        --------
        >>> from emodist import StyleVAE
        >>> texts, labels = ["I am so glad", "I am so sad"] * 5, ["joy", "sadness"] * 5
        >>> model = StyleVAE(steps=5).fit(texts, labels)  # too small to be of use
        >>> rewrite, blank = model.rewrite(["We lost the cup", ""], {"joy": 0.7, "sadness": 0.3})
        >>> bool(rewrite), blank
        (True, '')
        """
        self._require_fitted()
        check_settings(self)
        return self._decode_texts(texts, parse_target(to, self.labels_))

    def reconstruct(self, texts: Iterable[str]) -> list[str]:
        """Decode each text in its own style, which shows how much of it a rewrite can keep.

        Parameters
        ----------
        texts : list or Series of str, of length n_texts

        Returns
        -------
        list of str, of length n_texts

        Examples
        --------
        >>> from emodist import StyleVAE
        >>> texts, labels = ["I am so glad", "I am so sad"] * 5, ["joy", "sadness"] * 5
        >>> model = StyleVAE(steps=5).fit(texts, labels)  # too small to be of use
        >>> len(model.reconstruct(["We lost the cup", "We won it"]))
        2
        """
        return self._decode_texts(texts, None)

    @reporting_gpu_memory()
    def _decode_texts(self, texts: Iterable[str], target: np.ndarray | None) -> list[str]:
        texts, wanted = self._check_texts(texts)
        decoded: dict[str, str] = {}
        distinct = dict.fromkeys(compress(texts, wanted))
        bar = tqdm(distinct, "Rewriting", unit="text", delay=3, leave=False, disable=None)
        for batch in batch_in_order(bar, _REWRITTEN_AT_ONCE, len):
            new = self._reconstruct(batch) if target is None else self._rewrite(batch, target)
            decoded.update(zip(batch, new, strict=True))
        return [decoded.get(text, text) for text in texts]

    def _check_texts(self, texts: Iterable[str]) -> tuple[list[str], np.ndarray]:
        self._require_fitted()
        require_sentences(texts := as_texts(texts))
        return texts, self._check_readable(texts)

    def _check_readable(self, texts: list[str]) -> np.ndarray:
        return find_written(texts)

    def _find_mixes(self, scores: np.ndarray) -> np.ndarray:
        return np.asarray(scores.any(axis=1))

    @reporting_gpu_memory()
    def _fit_scores(
        self, texts: list[str], labels: list[str], scores: np.ndarray, unlabelled: list[str]
    ) -> None:
        require_sentences(texts + unlabelled)
        has_emotion = self._find_mixes(scores)
        if has_emotion.sum() < MIN_LABELLED or len(labels) > MAX_LABELS:
            raise InputError(
                f"There are {has_emotion.sum():,} texts with a score above 0 and {len(labels):,} "
                f"labels. A style model needs {MIN_LABELLED} such texts, and at most {MAX_LABELS} "
                "labels."
            )
        if unused := [x for x, column in zip(labels, scores.T, strict=True) if not column.any()]:
            raise InputError(f"No text has a score above 0 for {', '.join(unused)}.")
        others = [*unlabelled, *compress(texts, ~has_emotion)]
        texts, mixes = (
            list(compress(texts, has_emotion)),
            scores[has_emotion] / scores[has_emotion].sum(1)[:, None],
        )
        seed = int(np.random.default_rng(self.random_state).integers(2**32))

        checkpoint = None
        if self.checkpoint:
            parts = self._get_settings(), seed, labels, texts, others, mixes.tolist()
            checkpoint = Checkpoint.for_run(
                Path(self.checkpoint), (ascii(x).encode() for x in parts)
            )
        device = pick_device(self.device)
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            torch.manual_seed(seed)
            self._learn(texts, pd.DataFrame(mixes, columns=labels), others, seed, checkpoint)
        if checkpoint:
            checkpoint.path.unlink(missing_ok=True)

    def _get_settings(self) -> Mapping[str, Any]:
        """Those that shape the model, as JSON can hold them. Vectors in memory have no name."""
        return {
            name: os.fspath(x) if isinstance(x, os.PathLike) else x
            for name, x in self.get_params().items()
            if name not in ("checkpoint", "device") and not hasattr(x, "lookup")
        }

    def _export(self) -> tuple[Metadata, Arrays]:
        """What both models save. Each adds its own."""
        self._require_fitted()
        history = {str(name): x for name, x in self.history_.astype("float32").items()}
        return {"labels": self.labels_, "settings": self._get_settings()}, {"history": history}

    @classmethod
    def _restore(cls, metadata: Metadata, arrays: Arrays, device: str, **moved: Any) -> Self:
        self = cls(**metadata["settings"]).set_params(device=device)
        self.labels_ = metadata["labels"]
        self.history_ = pd.DataFrame(arrays["history"]).sort_index(axis=1)  # they load in any order
        return self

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
    def _get_sizes(self) -> tuple[int, int]:
        """Of the style vector and of the content vector."""

    @abstractmethod
    def _encode(self, texts: list[str]) -> Encoding: ...

    @abstractmethod
    def _rewrite(self, texts: list[str], target: np.ndarray) -> list[str]: ...

    @abstractmethod
    def _reconstruct(self, texts: list[str]) -> list[str]: ...


def _one_hot_encode(scores: Any) -> Any:
    """One name a text becomes a column a label. A missing name gives a row of zeros."""
    if isinstance(scores, Iterable) and getattr(scores, "ndim", 1) == 1:
        if isinstance(scores, Mapping | str):
            return scores
        if all(map(pd.api.types.is_scalar, scores := list(scores))):
            return pd.get_dummies(pd.Series([as_string(name).strip() or None for name in scores]))
    return scores


def parse_target(to: Target, labels: list[str]) -> np.ndarray:
    """A share for each of `labels`. The shares given may be on any scale."""
    pairs: list[tuple[Any, Any]]
    if isinstance(to, str):
        # A comma between two digits is a decimal one, unless a label's name follows it.
        parts = [to] if to in labels else re.split(r";|(?<!\d),|,(?!\d+\s*(?:[,;%]|$))", to)
        pairs = [(*part.split("=", 1), None)[:2] for part in parts if part.strip()]
    elif hasattr(to, "items"):
        pairs = list(to.items())
    else:
        raise InputError(f"The target must be a label or a mapping of labels to shares: {to!r}.")
    if len({share is None for _, share in pairs}) > 1:
        raise InputError(f"Give a share for every label of the target {to!r}, or for none.")
    shares: dict[int, float] = {}
    for name, share in pairs:
        if (place := _find_label(str(name), labels)) in shares:
            raise InputError(f"The target names {labels[place]} twice.")
        shares[place] = 1.0 if share is None else _parse_share(name, share)
    if not 0 < (total := sum(shares.values())) < math.inf:
        raise InputError(f"The target needs a share above 0 for one of {', '.join(labels)}.")
    return np.array([shares.get(place, 0) / total for place in range(len(labels))])


def _find_label(name: str, labels: list[str]) -> int:
    for normalise in str, normalise_name, canonical_emotion:
        matches = [
            place for place, label in enumerate(labels) if normalise(label) == normalise(name)
        ]
        if len(matches) == 1:
            return matches[0]
    raise InputError(f"The model has no label {name.strip()!r}. It has {', '.join(labels)}.")


def _parse_share(name: object, share: object) -> float:
    try:
        if (value := float(str(share).strip(" %").replace(",", "."))) >= 0:
            return value
    except ValueError:
        pass
    raise InputError(f"The share of {name} must be a number from 0 up, not {share!r}.")
