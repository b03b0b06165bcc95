"""A model as a function from a part's texts to their records."""

from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np

from emodist.estimator import Estimator
from emodist.loading import load
from emodist.text.language import ForeignTextCounter, detect_languages
from emodist.text.tokens import tokenize
from emodist.transfer.backbone import require_short
from emodist.transfer.model import EmotionModel

_CACHED_TEXTS = 1 << 16  # texts, whose repeats in later parts then cost nothing


def open_model(folder: Path | None, settings: dict[str, Any]) -> Estimator:
    """A saved model, or else the prior."""
    return load(folder, **settings) if folder else EmotionModel.pretrained(**settings)


def _hash_text(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


class Scorer:
    def __init__(self, model: Estimator) -> None:
        self.model, self.labels, self._dtype = model, model.labels_, model.make_records(0).dtype
        # Some seconds of work: what an interruption loses, and enough to fill the batches.
        slow = isinstance(model, EmotionModel) and not model.backbone_.is_static
        self.rows_at_once = 1 << 11 if slow else 1 << 14
        self._cache = lru_cache(_CACHED_TEXTS)(lambda _: bytearray())  # empty until it is scored

    def __call__(self, texts: list[str]) -> np.ndarray:
        """As `predict_records`, but with no word about other languages."""
        known = {text: self._cache(_hash_text(text)) for text in texts}
        if new := [text for text, record in known.items() if not record]:
            data, size = self._score(new).tobytes(), self._dtype.itemsize
            for at, text in enumerate(new):
                known[text][:] = data[at * size : (at + 1) * size]
        return np.frombuffer(b"".join([known[text] for text in texts]), self._dtype)

    def _score(self, texts: list[str]) -> np.ndarray:
        if not isinstance(model := self.model, EmotionModel):
            return model.predict_records(texts)
        languages = detect_languages(texts)
        records = model.predict_rows(texts, model.backbone_.is_readable(texts, languages))
        records["language"] = languages
        return records

    def check(self, texts: list[str]) -> None:
        """Refuse now any text that scoring would."""
        if isinstance(self.model, EmotionModel):
            require_short(texts)
        elif written := [text for text in texts if text.strip()]:
            tokenize(written)

    def require_readable(self, sample: list[str], is_whole: bool) -> None:
        """Refuse an input of which most is in a language that the model does not read."""
        if isinstance(self.model, EmotionModel):
            foreign = ForeignTextCounter()
            foreign.count(sample, self.model.backbone_.is_readable(sample))
            foreign.refuse_if_most("texts" if is_whole else "sampled texts")
