"""What both style models do: `fit`, `encode`, `rewrite` and `save`."""

import os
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

from emodist.batches import apply_to_distinct, batch_in_order
from emodist.corpus.arguments import Scores, Texts, as_texts, find_written
from emodist.corpus.scores import MAX_LABELS
from emodist.corpus.tables import as_string
from emodist.errors import InputError
from emodist.estimator import Estimator, accept_x_and_y
from emodist.hardware import pick_device, reporting_gpu_memory
from emodist.settings import check_settings
from emodist.storage import Arrays, Metadata, Storable
from emodist.style.target import Target, measure_mix_overlap, parse_target
from emodist.style.training import Checkpoint
from emodist.style.words import require_sentences

MIN_LABELLED = 10
_TEXTS_AT_ONCE, _REWRITTEN_AT_ONCE = 1 << 12, 1 << 9


class Encoding(NamedTuple):
    style: np.ndarray
    content: np.ndarray


class Rewriter(Estimator, Storable):
    """A model that encodes a text as style and content, and decodes it in another style.

    `predict` gives the mix that a text's style vector stands for.
    """

    keeps_facts = False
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
        target = self.parse_target(to)
        return self._decode_texts(*self._check_texts(texts), target)

    def rewrite_frame(self, texts: Iterable[str], to: Target) -> pd.DataFrame:
        """Rewrite the texts, with the columns that `emodist style rewrite` adds to a file.

        Parameters
        ----------
        texts : list or Series of str, of length n_texts
        to : str or dict
            As for `rewrite`.

        Returns
        -------
        DataFrame
            `rewrite`, whether it is `changed`, and the target's share of the text's mix before and
            after: `target_before` and `target_after`. It has the index of `texts`.

        Examples
        --------
        >>> from emodist import StyleVAE
        >>> texts, labels = ["I am so glad", "I am so sad"] * 5, ["joy", "sadness"] * 5
        >>> model = StyleVAE(steps=5).fit(texts, labels)  # too small to be of use
        >>> list(model.rewrite_frame(["We lost the cup"], "joy"))
        ['rewrite', 'changed', 'target_before', 'target_after']
        """
        target = self.parse_target(to)
        index = texts.index if isinstance(texts, pd.Series | pd.DataFrame) else None
        return tabulate_rewrites(self.rewrite_rows(*self._check_texts(texts), target), index)

    def parse_target(self, to: Target) -> np.ndarray:
        """A share for each of `labels_`, if the model is ready to rewrite."""
        self._require_fitted()
        check_settings(self)
        return parse_target(to, self.labels_)

    @reporting_gpu_memory()
    def rewrite_rows(self, texts: list[str], wanted: np.ndarray, target: np.ndarray) -> np.ndarray:
        """A record for each text. Those that are not `wanted` stay as they are."""
        rewrites = self._decode_texts(texts, wanted, target)
        records = make_rewrite_records(rewrites)
        records["changed"], records["scored"] = [*map(str.__ne__, texts, rewrites)], wanted
        both = [*compress(texts, wanted), *compress(rewrites, wanted)]
        shares = measure_mix_overlap(apply_to_distinct(self._predict_mixes, both), target)
        records["target_before"][wanted], records["target_after"][wanted] = np.split(shares, 2)
        return records

    def find_readable(self, texts: list[str]) -> np.ndarray:
        """Which texts are not blank, nor in a language that the model does not read."""
        return find_written(texts)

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
        return self._decode_texts(*self._check_texts(texts), None)

    @reporting_gpu_memory()
    def _decode_texts(
        self, texts: list[str], wanted: np.ndarray, target: np.ndarray | None
    ) -> list[str]:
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
        return self.find_readable(texts)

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
    def _predict_mixes(self, texts: list[str]) -> np.ndarray:
        """Of texts that have been checked."""

    @abstractmethod
    def _rewrite(self, texts: list[str], target: np.ndarray) -> list[str]: ...

    @abstractmethod
    def _reconstruct(self, texts: list[str]) -> list[str]: ...


def make_rewrite_records(rewrites: list[str]) -> np.ndarray:
    fields = [("rewrite", f"U{max([1, *map(len, rewrites)])}"), ("changed", "?"), ("scored", "?")]
    fields += [("target_before", "f8"), ("target_after", "f8")]
    return np.array([(text, False, False, np.nan, np.nan) for text in rewrites], fields)


def tabulate_rewrites(records: np.ndarray, index: pd.Index | None) -> pd.DataFrame:
    # As objects: pandas' own strings refuse half an emoji.
    table = pd.Series(records["rewrite"].tolist(), index, object).to_frame("rewrite")
    shares = {name: records[name].round(4) for name in ("target_before", "target_after")}
    return table.assign(changed=records["changed"], **shares)


def _one_hot_encode(scores: Any) -> Any:
    """One name a text becomes a column a label. A missing name gives a row of zeros."""
    if isinstance(scores, Iterable) and getattr(scores, "ndim", 1) == 1:
        if isinstance(scores, Mapping | str):
            return scores
        if all(map(pd.api.types.is_scalar, scores := list(scores))):
            return pd.get_dummies(pd.Series([as_string(name).strip() or None for name in scores]))
    return scores
