"""A model as a function from a part's texts to their records."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from emodist.loading import restore_model
from emodist.storage import read_model
from emodist.text.language import ForeignTextCounter, detect_languages
from emodist.text.tokens import MAX_TOKENS, tokenize
from emodist.transfer.backbone import require_short
from emodist.transfer.predictor import Predictor

if TYPE_CHECKING:
    import pandas as pd

    from emodist.estimator import Estimator

type Model = Predictor | Estimator

_CACHED_TEXTS = 1 << 16  # texts, whose repeats in later parts then cost nothing


def open_model(folder: Path | None, settings: dict[str, Any]) -> Model:
    """A saved model, or else the prior."""
    if not folder:
        return Predictor.pretrained(**settings)
    saved = read_model(folder)
    is_light = saved.metadata.get("method") == Predictor.method
    return (Predictor.from_saved if is_light else restore_model)(saved, **settings)


class Scorer:
    activity = "Scoring"

    def __init__(self, model: Model) -> None:
        self.model, self.labels, self._dtype = model, model.labels_, model.make_records(0).dtype
        self.is_static = isinstance(model, Predictor) and model.backbone_.is_static
        # Some seconds of work: what an interruption loses, and enough to fill the batches.
        slow = isinstance(model, Predictor) and not self.is_static
        self.rows_at_once = 1 << 11 if slow else 1 << 14
        # The last texts' hashes, and their records as plain bytes, which are copied faster.
        self._recent = np.zeros(0, np.int64), np.zeros(0, f"V{self._dtype.itemsize}")

    def __call__(self, texts: list[str]) -> np.ndarray:
        """As `predict_records`, but with no word about other languages."""
        hashes, records = self._recent
        start, hashes = len(hashes), np.append(hashes, np.fromiter(map(hash, texts), np.int64))
        records = np.append(records, np.zeros(len(texts), records.dtype))
        _, firsts, which = np.unique(hashes, return_index=True, return_inverse=True)
        if len(new := np.sort(firsts[firsts >= start])):
            scored = self._score([texts[row] for row in (new - start).tolist()])
            records[new] = scored.view(records.dtype)
        records[start:] = wanted = records[firsts[which[start:]]]
        self._recent = hashes[-_CACHED_TEXTS:], records[-_CACHED_TEXTS:]
        return wanted.view(self._dtype)

    def tabulate(self, records: np.ndarray, index: "pd.Index | None") -> "pd.DataFrame":
        return self.model.tabulate(records, index)

    def make_example(self) -> "pd.DataFrame":
        example = self.model.make_records(1)
        example["scored"], example["language"] = True, "en"
        return self.model.tabulate(example)

    def _score(self, texts: list[str]) -> np.ndarray:
        if not isinstance(model := self.model, Predictor):
            return model.predict_records(texts)
        languages = detect_languages(texts)
        records = model.predict_rows(texts, model.backbone_.is_readable(texts, languages))
        records["language"] = languages
        return records

    def check(self, longest: str, parts: Iterable[list[str]]) -> None:
        """Refuse now any text that scoring would. The `parts` are read only if they must be."""
        if isinstance(self.model, Predictor):
            require_short([longest])
        elif len(longest) > MAX_TOKENS:
            for texts in parts:
                tokenize(texts)

    def require_readable(self, sample: list[str], is_whole: bool) -> None:
        if isinstance(self.model, Predictor):
            refuse_foreign(sample, self.model.backbone_.is_readable(sample), is_whole)


def refuse_foreign(sample: list[str], readable: np.ndarray, is_whole: bool) -> None:
    """An input of which most is in a language that the model does not read."""
    foreign = ForeignTextCounter()
    foreign.count(sample, readable)
    foreign.refuse_if_most("texts" if is_whole else "sampled texts")
