"""`StyleModel`: the default for rewriting."""

from functools import lru_cache
from itertools import chain, compress
from typing import Any, Self

import numpy as np
import pandas as pd
import torch

from emodist.files import resolve_location
from emodist.hardware import pick_device
from emodist.settings import (
    DEFAULT_ENCODER,
    Device,
    EncoderName,
    LearningRate,
    Location,
    OptionalLocation,
    PositiveCount,
    RandomState,
    Steps,
    Weight,
)
from emodist.storage import Arrays, Metadata
from emodist.style.erasure import ContentEraser
from emodist.style.infill.blanks import find_opinions
from emodist.style.infill.lexicon import Lexicon
from emodist.style.infill.opinions import WORDS
from emodist.style.infill.search import Search, refill_opinions
from emodist.style.infill.writer import Writer
from emodist.style.pretrained import DEFAULT_PROOFREADER, DEFAULT_WRITER, LanguageModel
from emodist.style.rewriter import Encoding, Rewriter
from emodist.style.training import Checkpoint, LossTerms, train
from emodist.style.words import is_plain
from emodist.text.record import Record
from emodist.transfer.model import EmotionModel

_MAX_LABELLED, _MAX_UNLABELLED = 20_000, 10_000  # samples of so many stand for any more
_EPOCHS, _MAX_STEPS = 3, 400
_load_language_model = lru_cache(maxsize=1)(LanguageModel)


class StyleModel(Rewriter):
    """Style transfer by masking and infilling: only a sentence's opinion words are rewritten.

    An `EmotionModel`, the *reader*, gives a text's style. A T5 with a LoRA update, the *writer*,
    fills in the masked words, and a language model, the *proofreader*, reranks its candidates.
    A text stays as it is if no change keeps its facts. docs/how-to/style.md has the method.

    Parameters
    ----------
    encoder : str or path, default="small"
        The reader's, as for `EmotionModel`.
    writer : str or path, default="google-t5/t5-small"
        Any T5, by hub name or folder.
    proofreader : str, path or None, default="HuggingFaceTB/SmolLM2-135M"
        Any causal language model. None is faster, and less fluent.
    steps : int, optional
        Of the writer's training. By default 3 epochs, up to 400 steps.
    batch_size : int, default=32
    learning_rate : float, default=0.003
        Of Adam. It falls to 0 over the second half.
    strength : float, default=1.0
        How far a rewrite goes for its target. It can be set after `fit`.
    checkpoint : str or path, optional
        A file that lets an interrupted `fit` go on. It is deleted at the end.
    device : str, default="auto"
        "auto", "cpu", "cuda" or "cuda:N".
    random_state : int or None, default=0

    Attributes
    ----------
    labels_ : list of str, of length n_labels
    history_ : DataFrame of shape (steps, 1)
        The writer's loss at each step.

    Examples
    --------
    >>> from emodist import StyleModel
    >>> from emodist.corpus import sample
    >>> table = sample.read()[:60]
    >>> model = StyleModel(steps=8, proofreader=None)  # both for the sake of a quick example
    >>> model = model.fit(table["text"], table.drop(columns=["id", "text"]))
    >>> texts = ["Maria was sad about the Kowalski wedding.", "We had a terrible day in Leeds."]
    >>> rewrites = model.rewrite(texts, "joy")
    >>> [model.labels_[label] for label in model.predict(rewrites).argmax(axis=1)]
    ['joy', 'joy']
    >>> "the Kowalski wedding" in rewrites[0], "day in Leeds" in rewrites[1]
    (True, True)
    """

    method = "style"
    keeps_facts = True
    movable = "encoder", "writer", "proofreader"
    proofreader_: Record | None

    def __init__(
        self,
        encoder: EncoderName = DEFAULT_ENCODER,
        *,
        writer: Location = DEFAULT_WRITER,
        proofreader: OptionalLocation = DEFAULT_PROOFREADER,
        steps: Steps = None,
        batch_size: PositiveCount = 32,
        learning_rate: LearningRate = 0.003,
        strength: Weight = 1.0,
        checkpoint: OptionalLocation = None,
        device: Device = "auto",
        random_state: RandomState = 0,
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
        self.writer_ = self._load_writer(Record(resolve_location(self.writer)), mixes.shape[1])
        proofreader = self._load_proofreader()
        self.proofreader_ = proofreader.record if proofreader else None
        rng = np.random.default_rng(seed)
        rows = rng.permutation(len(texts))[:_MAX_LABELLED]
        texts, mixes = [texts[row] for row in rows], mixes.iloc[rows]
        others = [unlabelled[row] for row in rng.permutation(len(unlabelled))[:_MAX_UNLABELLED]]
        everything, read_mixes = self._fit_reader(texts + others, mixes, seed)
        common = [*self.writer_.list_common_words(), *filter(is_plain, WORDS)]
        self.lexicon_ = Lexicon.fit(everything, _centre_log(read_mixes), common, self._encode_style)
        self._fit_writer(everything, read_mixes, seed, checkpoint)
        self.eraser_ = ContentEraser.fit(self._pool_frames(texts), mixes.to_numpy(), seed)

    def _fit_reader(
        self, texts: list[str], mixes: pd.DataFrame, seed: int
    ) -> tuple[list[str], np.ndarray]:
        """The first `texts` have `mixes`. Those that the reader knows, and what it reads there."""
        self.reader_ = EmotionModel(self.encoder, device=self.device, random_state=seed)
        backbone = self.reader_.make_backbone()
        embeddings = dict(zip(texts, backbone.embed(texts), strict=True))  # once, for both uses
        self.reader_.set_params(features=lambda batch: np.array([embeddings[x] for x in batch]))
        self.reader_.fit_unchecked(texts[: len(mixes)], mixes)
        texts = list(compress(texts, backbone.is_readable(texts)))
        read_mixes = self._predict_mixes(texts)
        self.reader_.set_params(features=None)
        return texts, read_mixes

    def _fit_writer(
        self, texts: list[str], mixes: np.ndarray, seed: int, checkpoint: Checkpoint | None
    ) -> None:
        found = [*map(find_opinions, texts)]
        blanks, mixes = [*chain(*found)], np.repeat(mixes, [*map(len, found)], axis=0)
        if not blanks:  # it then writes as it was pretrained to
            self.history_ = pd.DataFrame({"loss": []})
            return
        # A batch is of like lengths. Each label gets its turn, mostly by its clear cases.
        order = np.argsort([len(blank.text) for blank in blanks], kind="stable")
        odds = np.cumsum((mixes**2 / (mixes**2).sum(0)).sum(1)[order])

        def compute_losses(step: int, rng: np.random.Generator) -> LossTerms:
            quantiles = (rng.integers(10) + rng.random(self.batch_size)) / 10
            drawn = order[np.searchsorted(odds, quantiles * odds[-1])]
            return {"loss": self.writer_.loss([blanks[x] for x in drawn], mixes[drawn])}

        wanted = _EPOCHS * len(blanks) // self.batch_size
        self.history_ = train(
            compute_losses,
            list(self.writer_.learned.parameters()),
            steps=self.steps or min(wanted + 1, _MAX_STEPS),
            learning_rate=self.learning_rate,
            seed=seed,
            checkpoint=checkpoint,
        )

    def make_frames(self, texts: list[str]) -> list[list[str]]:
        """The texts without the words that lean to a label. Content vectors are made of these."""
        return [*map(self.lexicon_.make_frame, texts)]

    def _pool_frames(self, texts: list[str]) -> np.ndarray:
        return self.writer_.pool([" ".join(frame) for frame in self.make_frames(texts)])

    def _check_readable(self, texts: list[str]) -> np.ndarray:
        return self.reader_.backbone_.check_readable(texts)

    def find_readable(self, texts: list[str]) -> np.ndarray:
        return self.reader_.backbone_.is_readable(texts)

    def _predict_mixes(self, texts: list[str]) -> np.ndarray:
        return self.reader_.predict_rows(texts, np.ones(len(texts), bool))["mix"]

    def _encode_style(self, texts: list[str]) -> np.ndarray:
        return _centre_log(self._predict_mixes(texts))

    def _predict(self, texts: list[str]) -> np.ndarray:
        return self.reader_.predict(texts)

    def _get_sizes(self) -> tuple[int, int]:
        return len(self.labels_), self.eraser_.matrix.shape[1]

    def _encode(self, texts: list[str]) -> Encoding:
        return Encoding(self._encode_style(texts), self.eraser_(self._pool_frames(texts)))

    def _rewrite(self, texts: list[str], target: np.ndarray) -> list[str]:
        search = Search(
            self.writer_, self._predict_mixes, self._load_proofreader(), target, self.strength
        )
        return search.rewrite(texts)

    def _reconstruct(self, texts: list[str]) -> list[str]:
        return refill_opinions(self.writer_, texts, self._predict_mixes(texts))

    def _load_proofreader(self) -> LanguageModel | None:
        record = self._get_proofreader_record()
        return _load_language_model(record, self.writer_.device) if record else None

    def _get_proofreader_record(self) -> Record | None:
        """Nothing is learned from the proofreader, so `set_params` may name another after `fit`."""
        if not self.proofreader:
            return None
        name, known = resolve_location(self.proofreader), getattr(self, "proofreader_", None)
        return known if known and known.name == name else Record(name)

    def _load_writer(self, record: Record, labels: int) -> Writer:
        return Writer(record, labels, pick_device(self.device))

    def _export(self) -> tuple[Metadata, Arrays]:
        """With what was learned, and a record of each of the pretrained parts."""
        metadata, arrays = super()._export()
        metadata["reader"], reader_arrays = self.reader_._export()
        proofreader = self._get_proofreader_record()
        metadata["settings"]["proofreader"] = proofreader and proofreader.name
        metadata["proofreader"] = proofreader and proofreader.export()
        metadata["writer"] = self.writer_.record.export()
        metadata["words"] = self.lexicon_.words
        learned = self.writer_.learned.state_dict()
        arrays |= {
            "lexicon": {"effects": self.lexicon_.effects},
            "writer": {name: x.cpu().numpy() for name, x in learned.items()},
            "eraser": self.eraser_._asdict(),
        }
        return metadata, arrays | reader_arrays

    @classmethod
    def _restore(cls, metadata: Metadata, arrays: Arrays, device: str, **moved: Any) -> Self:
        self = super()._restore(metadata, arrays, device)
        self.proofreader, self.proofreader_ = moved.get("proofreader", self.proofreader), None
        if self.proofreader and (saved := metadata.get("proofreader")):
            self.proofreader_ = Record.parse(saved).move_to(resolve_location(self.proofreader))
        self.reader_ = EmotionModel._restore(metadata["reader"], arrays, device, **moved)
        self.lexicon_ = Lexicon(metadata["words"], arrays["lexicon"]["effects"])
        self.eraser_ = ContentEraser(**arrays["eraser"])
        self.writer_ = self._restore_writer(metadata["writer"], moved.get("writer"))
        weights = {name: torch.tensor(x) for name, x in arrays["writer"].items()}
        self.writer_.learned.load_state_dict(weights)
        return self

    def _restore_writer(self, saved: Metadata, new_place: str | None) -> Writer:
        record = Record.parse(saved).move_to(resolve_location(new_place or saved["name"]))
        # Format 1 has the hash of a sample as its `fingerprint`, and may have a whole `checksum`.
        sampled = record if record.output is None else None
        if sampled:
            record = record._replace(fingerprint=saved.get("checksum"))
        with torch.random.fork_rng([]):  # LoRA's random start is overwritten
            writer = self._load_writer(record, len(self.labels_))
        if sampled:
            sampled.check_weights("language model", writer.hash_sample())
        return writer


def _centre_log(mixes: np.ndarray) -> np.ndarray:
    """The centred log-ratio: on this scale, the effects of words add up."""
    logs = np.log(mixes + 1e-3)
    return logs - logs.mean(1, keepdims=True)
