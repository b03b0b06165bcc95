"""`StyleModel`: the default for rewriting."""

import os
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import torch

from emodist import storage
from emodist.errors import InputError
from emodist.hardware import pick_device
from emodist.style.infill import phrasebook
from emodist.style.infill.content import Eraser
from emodist.style.infill.frames import EMOTIONAL, Frame, Sentence
from emodist.style.infill.lexicon import Lexicon
from emodist.style.infill.search import Search
from emodist.style.infill.writer import Writer
from emodist.style.pretrained import DEFAULT_PROOFREADER, DEFAULT_WRITER, LanguageModel
from emodist.style.rewriter import Encoding, Rewriter
from emodist.style.training import Checkpoint, Terms, train
from emodist.transfer.model import EmotionModel

_MIN_ROWS = 1200  # the phrasebook makes up any fewer
_MAX_ROWS, _MAX_ERASED = 60_000, 20_000  # samples of so many stand for any more
_EPOCHS, _MAX_STEPS = 3, 1500
_language_model = lru_cache(maxsize=1)(LanguageModel)


class StyleModel(Rewriter):
    """An `EmotionModel` reads a text's style, and a pretrained T5 rewrites its emotional words.

    docs/style.md describes the settings.
    """

    movable = "encoder", "writer", "proofreader"

    def __init__(
        self,
        encoder: str | os.PathLike[str] = "small",
        *,
        writer: str | os.PathLike[str] = DEFAULT_WRITER,
        proofreader: str | os.PathLike[str] | None = DEFAULT_PROOFREADER,
        steps: int | None = None,
        batch_size: int = 32,
        learning_rate: float = 0.003,
        strength: float = 1.0,
        checkpoint: str | os.PathLike[str] | None = None,
        device: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.encoder = encoder
        self.writer = writer
        self.proofreader = proofreader
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.strength = strength
        self.checkpoint = checkpoint
        self.device = device
        self.random_state = random_state

    def _learn(
        self,
        texts: list[str],
        mixes: pd.DataFrame,
        unlabelled: list[str],
        seed: int,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.writer_ = self._writer(self.writer, mixes.shape[1])
        rng = np.random.default_rng(seed)
        rows = rng.permutation(len(texts))[:_MAX_ROWS]
        texts, mixes = [texts[row] for row in rows], mixes.iloc[rows]
        room = min(_MAX_ROWS - len(texts), max(len(texts), _MAX_ROWS // 6))
        everything = texts + [unlabelled[row] for row in rng.permutation(len(unlabelled))[:room]]
        everything += phrasebook.sentences(_MIN_ROWS - len(everything), rng)

        everything, read = self._learn_to_read(everything, mixes, seed)
        common = self.writer_.common_words() + phrasebook.WORDS
        self.lexicon_ = Lexicon.learn(everything, _style(read), common, self._style)
        self._learn_to_write(everything, read, seed, checkpoint)
        some = texts[:_MAX_ERASED]
        self.eraser_ = Eraser.learn(self._pooled(some), mixes.to_numpy()[: len(some)], seed)

    def _learn_to_read(
        self, texts: list[str], mixes: pd.DataFrame, seed: int
    ) -> tuple[list[str], np.ndarray]:
        """The first `texts` have `mixes`. Those that the reader knows, and what it reads there."""
        self.reader_ = EmotionModel(self.encoder, device=self.device, random_state=seed)
        backbone = self.reader_.backbone()
        known = dict(zip(texts, backbone.embed(texts), strict=True))  # once, for both uses
        self.reader_.set_params(features=lambda some: np.array([known[x] for x in some]))
        self.reader_.fit(texts[: len(mixes)], mixes)
        texts = list(compress(texts, backbone.understood(texts)))
        read = self._mix(texts)
        self.reader_.set_params(features=None)
        return texts, read

    def _learn_to_write(
        self, texts: list[str], mixes: np.ndarray, seed: int, checkpoint: Checkpoint | None
    ) -> None:
        self.writer_.restrict(self.lexicon_)
        # A batch is of like lengths. Each label gets its turn, mostly by its clear cases.
        order = np.argsort([*map(len, texts)], kind="stable")
        odds = np.cumsum((mixes**2 / (mixes**2).sum(0)).sum(1)[order])

        def terms_at(step: int, rng: np.random.Generator) -> Terms:
            places = (rng.integers(10) + rng.random(self.batch_size)) / 10
            rows = order[np.searchsorted(odds, places * odds[-1])]
            frames = [Sentence(texts[row], self.lexicon_).lesson(rng) for row in rows]
            return {"loss": self.writer_.loss(frames, mixes[rows])}

        wanted = _EPOCHS * len(texts) // self.batch_size
        self.history_ = train(
            terms_at,
            list(self.writer_.learned.parameters()),
            steps=self.steps or min(wanted + 1, _MAX_STEPS),
            learning_rate=self.learning_rate,
            seed=seed,
            checkpoint=checkpoint,
        )

    def frames(self, texts: list[str]) -> list[Frame]:
        """The texts without the words that lean to a label. Content vectors are made of these."""
        sentences = (Sentence(text, self.lexicon_) for text in texts)
        return [
            x.frame(x.strongest(np.linalg.norm(x.effects, axis=1), EMOTIONAL / 2))
            for x in sentences
        ]

    def _pooled(self, texts: list[str]) -> np.ndarray:
        return self.writer_.summed(self.frames(texts))

    def _readable(self, texts: list[str]) -> np.ndarray:
        return self.reader_.backbone_.readable(texts)

    def _mix(self, texts: list[str]) -> np.ndarray:
        return self.reader_.details_where(texts, np.ones(len(texts), bool)).mix

    def _style(self, texts: list[str]) -> np.ndarray:
        return _style(self._mix(texts))

    def _predict(self, texts: list[str]) -> np.ndarray:
        return self.reader_.predict(texts)

    def _sizes(self) -> tuple[int, int]:
        return len(self.labels_), self.eraser_.matrix.shape[1]

    def _encode(self, texts: list[str]) -> Encoding:
        return Encoding(self._style(texts), self.eraser_(self._pooled(texts)))

    def _rewrite(self, texts: list[str], target: np.ndarray) -> list[str]:
        search = Search(self.lexicon_, self.writer_, self._mix, self._proofreader(), self.strength)
        return search.rewrite(texts, target)

    def _proofreader(self) -> LanguageModel | None:
        name = self.proofreader
        return _language_model(storage.findable(name), self.writer_.device) if name else None

    def _reconstruct(self, texts: list[str]) -> list[str]:
        frames = self.frames(texts)
        written = self.writer_.fill(frames, self._mix(texts), draws=[0], push=0)
        return [
            frame.filled(fills if np.isfinite(likelihood) else [""] * len(frame.removed))
            for frame, [(fills, likelihood)] in zip(frames, written, strict=True)
        ]

    def _writer(self, name: str | os.PathLike[str], labels: int) -> Writer:
        return Writer(storage.findable(name), labels, pick_device(self.device))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """The folder holds what was learned, and the names of the encoder and the writer."""
        self._require_fitted()
        reader, arrays = self.reader_.contents()
        proofreader = self.proofreader and storage.findable(self.proofreader)
        about = {
            "labels": self.labels_,
            "settings": {**self._settings(), "proofreader": proofreader},
            "reader": reader,
            "writer": {"name": self.writer_.name, "fingerprint": self.writer_.fingerprint},
            "words": self.lexicon_.words,
        }
        arrays |= {
            "lexicon": {"effects": self.lexicon_.effects},
            "writer": {
                name: x.cpu().numpy() for name, x in self.writer_.learned.state_dict().items()
            },
            "eraser": self.eraser_._asdict(),
            "history": {str(name): x for name, x in self.history_.astype("float32").items()},
        }
        storage.write(Path(folder), "style", about, arrays)

    @classmethod
    def _restore(
        cls, about: storage.About, arrays: storage.Arrays, device: str, **moved: Any
    ) -> Self:
        self = cls(**about["settings"], device=device)
        self.proofreader = moved.get("proofreader", self.proofreader)
        self.labels_, self.history_ = about["labels"], pd.DataFrame(arrays["history"])
        self.reader_ = EmotionModel._restore(about["reader"], arrays, device, moved.get("encoder"))
        self.lexicon_ = Lexicon(about["words"], arrays["lexicon"]["effects"])
        self.eraser_ = Eraser(**arrays["eraser"])
        name = moved.get("writer") or about["writer"]["name"]
        with torch.random.fork_rng([]):  # the adapter's random start is overwritten
            self.writer_ = self._writer(name, len(self.labels_))
        if self.writer_.fingerprint != about["writer"]["fingerprint"]:
            raise InputError(
                f"The writer {name} has other weights than this model was fitted with."
            )
        weights = {name: torch.tensor(x) for name, x in arrays["writer"].items()}
        self.writer_.learned.load_state_dict(weights)
        self.writer_.restrict(self.lexicon_)
        return self


def _style(mixes: np.ndarray) -> np.ndarray:
    """The centred logarithm: on this scale, the effects of words add up."""
    logs = np.log(mixes + 1e-3)
    return logs - logs.mean(1, keepdims=True)
