"""`StyleVAE`: the reproduction, with each of the thesis's choices as a setting."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from emodist import storage
from emodist.hardware import pick_device
from emodist.style.erasure import erasure
from emodist.style.limits import require_sentences
from emodist.style.rewriter import Encoding, Rewriter
from emodist.style.training import Checkpoint, Terms, train
from emodist.style.vae.lessons import Lessons
from emodist.style.vae.losses import Losses, kl_share
from emodist.style.vae.network import CONTENT, EMBEDDING, Network, Shape
from emodist.style.vae.vocabulary import RARE, Vocabulary
from emodist.text.sources import DEFAULT_VECTORS, VectorSource, open_vectors

_WORDS_AT_ONCE = 1 << 13
_REACH = 1.5  # a rewrite aims past a label's centre, to outweigh what leaks from the content
_EPOCHS, _MIN_STEPS, _MAX_STEPS = 20, 300, 20_000


class StyleVAE(Rewriter):
    """A GRU autoencoder whose decoder reads only a style vector and a content vector.

    docs/style.md describes the settings.
    """

    movable = ()

    def __init__(
        self,
        vectors: VectorSource = DEFAULT_VECTORS,
        *,
        steps: int | None = None,
        batch_size: int = 128,
        learning_rate: float = 0.003,
        hidden: int = 256,
        encoder_layers: int = 1,
        decoder_layers: int = 1,
        dropout: float = 0.1,
        vocabulary: int = 4000,
        keep_stop_words: bool = True,
        style_per_label: bool = False,
        adversary: str = "kernel",
        adversary_weight: float = 30,
        erase: bool = True,
        kl_schedule: str = "linear",
        kl_weight: float = 0.003,
        strength: float = 1.0,
        checkpoint: str | os.PathLike[str] | None = None,
        device: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.vectors = vectors
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.hidden = hidden
        self.encoder_layers = encoder_layers
        self.decoder_layers = decoder_layers
        self.dropout = dropout
        self.vocabulary = vocabulary
        self.keep_stop_words = keep_stop_words
        self.style_per_label = style_per_label
        self.adversary = adversary
        self.adversary_weight = adversary_weight
        self.erase = erase
        self.kl_schedule = kl_schedule
        self.kl_weight = kl_weight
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
        everything, device = texts + unlabelled, pick_device(self.device)
        self.vocabulary_ = Vocabulary.of(everything, self.vocabulary, self.keep_stop_words)
        lessons = Lessons(self.vocabulary_, everything, mixes.to_numpy())
        self.network_ = self._network(mixes.shape[1])
        vectors = open_vectors(self.vectors).lookup(self.vocabulary_.words)
        _start_from(self.network_.embedding.weight.data, torch.tensor(vectors, dtype=torch.float32))
        losses = Losses(self.network_, lessons.topics, self.adversary, self.adversary_weight)
        wanted = _EPOCHS * len(everything) // self.batch_size
        steps = self.steps or min(max(wanted, _MIN_STEPS), _MAX_STEPS)

        def terms_at(step: int, rng: np.random.Generator) -> Terms:
            kl_weight = self.kl_weight * kl_share(self.kl_schedule, step / steps)
            return losses(lessons.deal(self.batch_size, rng, device), kl_weight, self.dropout)

        self.history_ = train(
            terms_at,
            list(losses.to(device).parameters()),
            steps=steps,
            learning_rate=self.learning_rate,
            seed=seed,
            checkpoint=checkpoint,
        )
        style, content = self._encode(texts)
        if self.erase:
            centre = content.mean(0, dtype=float)
            self.network_.map_content(centre, erasure(content - centre, mixes.to_numpy(), CONTENT))
        # Cubed, so that a label's centre is that of its clear cases, even among mixed texts.
        clear = mixes.to_numpy() ** 3
        centres = (clear / clear.sum(0)).T @ style
        self.network_.centres.copy_(torch.tensor(centres))

    def _network(self, labels: int) -> Network:
        layers = self.encoder_layers, self.decoder_layers
        words = len(self.vocabulary_.words)
        return Network(Shape(words, labels, self.hidden, *layers, self.style_per_label))

    def _sizes(self) -> tuple[int, int]:
        style, content = self.network_.sizes
        return style, content

    def _batches(self, texts: list[str]) -> Iterator[tuple[np.ndarray, Tensor]]:
        ids = [self.vocabulary_.read(text).ids for text in texts]
        lengths = np.array([*map(len, ids)])
        for length in np.unique(lengths):
            same = np.flatnonzero(lengths == length)
            for rows in np.array_split(same, 1 + len(same) * length // _WORDS_AT_ONCE):
                yield rows, torch.tensor([ids[x] for x in rows]).T.to(self.network_.centres.device)

    @torch.no_grad()
    def _encode(self, texts: list[str]) -> Encoding:
        codes = np.zeros((len(texts), sum(self._sizes())), np.float32)
        for rows, ids in self._batches(texts):
            codes[rows] = self.network_.encode(ids)[0].cpu().numpy()
        return Encoding(*np.hsplit(codes, self._sizes()[:1]))

    @torch.no_grad()
    def _predict(self, texts: list[str]) -> np.ndarray:
        require_sentences(texts)
        style = self.network_.centres.new_tensor(self._encode(texts).style)
        return self.network_.label_logits(style).double().softmax(1).cpu().numpy()

    def _rewrite(self, texts: list[str], target: np.ndarray) -> list[str]:
        centres = self.network_.centres
        wanted = centres.mean(0).lerp(centres.new_tensor(target) @ centres, _REACH * self.strength)
        return self._decoded(texts, wanted)

    def _reconstruct(self, texts: list[str]) -> list[str]:
        return self._decoded(texts, None)

    @torch.no_grad()
    def _decoded(self, texts: list[str], style: Tensor | None) -> list[str]:
        found = list(texts)
        for rows, ids in self._batches(texts):
            codes = self.network_.encode(ids)[0]
            if style is not None:
                codes[:, : len(style)] = style
            written = self.network_.generate(codes, (ids == RARE).sum(0), len(ids) + 5)
            for row, words in zip(rows, written.tolist(), strict=True):
                found[row] = self.vocabulary_.write(words, texts[row])
        return found

    def save(self, folder: str | os.PathLike[str]) -> None:
        """The folder holds the network and its vocabulary, and needs nothing else."""
        self._require_fitted()
        about = {"labels": self.labels_, "settings": self._settings()}
        arrays = {
            "network": {name: x.cpu().numpy() for name, x in self.network_.state_dict().items()},
            "history": {str(name): x for name, x in self.history_.astype("float32").items()},
        }
        storage.write(Path(folder), "style_vae", about | {"words": self.vocabulary_.words}, arrays)

    @classmethod
    def _restore(cls, about: storage.About, arrays: storage.Arrays, device: str) -> Self:
        self = cls(**about["settings"], device=device)
        self.labels_, self.history_ = about["labels"], pd.DataFrame(arrays["history"])
        self.vocabulary_ = Vocabulary(about["words"], self.keep_stop_words)
        with torch.device("meta"):
            network = self._network(len(self.labels_))
        weights = {name: torch.tensor(x) for name, x in arrays["network"].items()}
        network.load_state_dict(weights, assign=True)
        self.network_ = network.to(pick_device(device))
        return self


def _start_from(embedding: Tensor, vectors: Tensor) -> None:
    """The words that have vectors get their principal components. The others stay random."""
    if (known := vectors.any(1)).sum() > 1:
        centred = vectors[known] - vectors[known].mean(0)
        reduced = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:EMBEDDING].T
        embedding[known, : reduced.shape[1]] = reduced / reduced.std().clamp(min=1e-9)
