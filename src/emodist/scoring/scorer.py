"""A model as a function from a part's texts to its numbers."""

from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

import numpy as np

from emodist.estimator import Estimator
from emodist.loading import load
from emodist.text.language import ForeignTextCounter
from emodist.text.tokens import tokenize
from emodist.transfer.backbone import require_short
from emodist.transfer.model import EmotionModel

_CACHED_TEXTS = 1 << 16  # texts, whose repeats in later parts then cost nothing


def open_model(folder: Path | None, settings: dict[str, str]) -> Estimator:
    """A saved model, or else the prior."""
    return load(folder, **settings) if folder else EmotionModel.pretrained(**settings)


def _hash_text(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


class Scorer:
    def __init__(self, model: Estimator) -> None:
        self._model, self.labels, self.neutral_below = model, model.labels_, model.neutral_below
        # Some seconds of work: what an interruption loses, and enough to fill the batches.
        slow = isinstance(model, EmotionModel) and not model.backbone_.is_static
        self.rows_at_once = 1 << 11 if slow else 1 << 14
        self._cache = lru_cache(_CACHED_TEXTS)(lambda _: bytearray())  # empty until it is scored

    def __call__(self, texts: list[str]) -> np.ndarray:
        """A row a text: the mix, intensity and uncertainty. Without a prediction the mix is 0."""
        known = {text: self._cache(_hash_text(text)) for text in texts}
        if new := [text for text, numbers in known.items() if not numbers]:
            for text, numbers in zip(new, self._score(new), strict=True):
                known[text][:] = numbers.tobytes()
        return np.frombuffer(b"".join([known[text] for text in texts])).reshape(len(texts), -1)

    def _score(self, texts: list[str]) -> np.ndarray:
        if isinstance(model := self._model, EmotionModel):
            return np.column_stack(model.predict_rows(texts, model.backbone_.is_readable(texts)))
        return np.column_stack(model.predict_details(texts))

    def check(self, texts: list[str], sample: list[str], foreign: ForeignTextCounter) -> None:
        """Refuse now any text that scoring would, and count a sample's foreign ones."""
        if isinstance(self._model, EmotionModel):
            require_short(texts)
            foreign.count(sample, self._model.backbone_.is_readable(sample))
        elif written := [text for text in texts if text.strip()]:
            tokenize(written)
