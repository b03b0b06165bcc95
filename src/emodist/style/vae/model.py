"""`StyleVAE`: the reproduction, with each of the thesis's choices as a setting."""

from collections.abc import Iterator
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from emodist.hardware import pick_device, reporting_gpu_memory
from emodist.schedules import kl_annealing_factor
from emodist.settings import (
    Device,
    Dropout,
    Flag,
    LearningRate,
    OptionalLocation,
    PositiveCount,
    RandomState,
    Share,
    Steps,
    Weight,
    one_of,
    whole_number,
)
from emodist.storage import Arrays, Metadata
from emodist.style.erasure import CONTENT_SIZE, fit_leace
from emodist.style.rewriter import Encoding, Rewriter
from emodist.style.training import Checkpoint, LossTerms, train
from emodist.style.vae.data import RARE, BatchSampler, Vocabulary
from emodist.style.vae.losses import LossWeights, VAELoss
from emodist.style.vae.network import EMBEDDING_SIZE, Architecture, VAENetwork
from emodist.style.words import require_sentences
from emodist.text.vector_sources import DEFAULT_VECTORS, VectorSource, open_vectors

_WORDS_AT_ONCE = 1 << 13
_EXTRAPOLATION = 1.5  # a rewrite aims past a label's centre, to outweigh the content's leak
_EPOCHS, _MIN_STEPS, _MAX_STEPS = 20, 300, 3000
# How a model was trained if its saved settings do not say.
_UNSAVED_SETTINGS = {
    "masked_share": 0,
    "style_kl_factor": 1,
    "reconstruction_weight": 1,
    "optimiser": "adam",
}


class StyleVAE(Rewriter):
    """A GRU variational autoencoder that disentangles style from content (John et al. 2019).

    Its decoder reads only a style vector and a content vector. Its rewrites are seldom good
    English, and change the facts: it is here to reproduce the thesis, and `StyleModel` is the one
    to use.

    Parameters
    ----------
    vectors : str or path, default="intfloat/e5-small-v2"
        The word vectors to start from: a word2vec or GloVe file, a name in gensim's downloader,
        or a sentence encoder.
    steps : int, optional
        Of training. By default 20 epochs, from 300 to 3,000 steps.
    batch_size : int, default=128
    learning_rate : float, default=0.005
        It falls to 0 over the second half.
    optimiser : {"muon", "adam"}, default="muon"
        Of the GRUs' matrices. The other weights always learn by Adam.
    hidden : int, default=256
        The size of a GRU's state.
    encoder_layers, decoder_layers : int, default=1
    dropout : float, default=0.1
    vocabulary : int, default=4000
        The most frequent words. Any other passes through as a placeholder.
    keep_stop_words : bool, default=True
        False drops them and punctuation, as the thesis does.
    style_per_label : bool, default=False
        Whether each label has 8 numbers of the style vector to itself, or all share 8.
    masked_share : float, default=0.11
        The share of the text, in the words that lean furthest to a label, that the content's
        encoder does not see. With 0, one encoder gives both vectors, as published.
    reconstruction_weight : float, default=10
        The published one is 1.
    adversary : {"entropy", "subtract", "kernel"}, default="entropy"
        What keeps the label out of the content: a small network's entropy, a linear classifier's
        cross-entropy, or the maximum mean discrepancy between the labels.
    adversary_weight : float, default=40
    erase : bool, default=True
        Whether to fold linear concept erasure (LEACE) into the encoder after training.
    kl_schedule : {"linear", "constant", "cyclic"}, default="linear"
    kl_weight : float, default=0.01
    style_kl_factor : float, default=10
        The style's KL term weighs so many times more, which keeps the content out of the style.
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
    history_ : DataFrame of shape (steps, n_terms)
        Each term of the loss at each step.

    Examples
    --------
    >>> from emodist import StyleVAE
    >>> from emodist.corpus import sample
    >>> table = sample.read()[:30]
    >>> model = StyleVAE(steps=5).fit(table["text"], table.drop(columns=["id", "text"]))
    >>> model.encode(["We won the cup"]).content.shape
    (1, 128)
    """

    method = "style_vae"

    def __init__(
        self,
        vectors: VectorSource = DEFAULT_VECTORS,
        *,
        steps: Steps = None,
        batch_size: PositiveCount = 128,
        learning_rate: LearningRate = 0.005,
        optimiser: Annotated[str, one_of("muon", "adam")] = "muon",
        hidden: Annotated[int, whole_number(1, 4096)] = 256,
        encoder_layers: Annotated[int, whole_number(1, 16)] = 1,
        decoder_layers: Annotated[int, whole_number(1, 16)] = 1,
        dropout: Dropout = 0.1,
        vocabulary: PositiveCount = 4000,
        keep_stop_words: Flag = True,
        style_per_label: Flag = False,
        masked_share: Share = 0.11,
        reconstruction_weight: Weight = 10,
        adversary: Annotated[str, one_of("subtract", "entropy", "kernel")] = "entropy",
        adversary_weight: Weight = 40,
        erase: Flag = True,
        kl_schedule: Annotated[str, one_of("linear", "constant", "cyclic")] = "linear",
        kl_weight: Share = 0.01,
        style_kl_factor: Weight = 10,
        strength: Weight = 1.0,
        checkpoint: OptionalLocation = None,
        device: Device = "auto",
        random_state: RandomState = 0,
    ) -> None:
        self.vectors = vectors
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.optimiser = optimiser
        self.hidden = hidden
        self.encoder_layers = encoder_layers
        self.decoder_layers = decoder_layers
        self.dropout = dropout
        self.vocabulary = vocabulary
        self.keep_stop_words = keep_stop_words
        self.style_per_label = style_per_label
        self.masked_share = masked_share
        self.reconstruction_weight = reconstruction_weight
        self.adversary = adversary
        self.adversary_weight = adversary_weight
        self.erase = erase
        self.kl_schedule = kl_schedule
        self.kl_weight = kl_weight
        self.style_kl_factor = style_kl_factor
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
        self.vocabulary_ = Vocabulary.from_texts(everything, self.vocabulary, self.keep_stop_words)
        sampler = BatchSampler(self.vocabulary_, everything, mixes.to_numpy())
        self.network_ = self._make_network(mixes.shape[1])
        vectors = open_vectors(self.vectors, self.device).lookup(self.vocabulary_.words)
        _initialise_embedding(
            self.network_.embedding.weight.data, torch.tensor(vectors, dtype=torch.float32)
        )
        self.network_.output.bias.data.copy_(torch.tensor(np.log(sampler.frequencies)))
        if self.masked_share:
            self.network_.masked = torch.tensor(sampler.mark_emotional_words(self.masked_share))
        weights = LossWeights(
            self.reconstruction_weight, self.adversary_weight, self.style_kl_factor
        )
        losses = VAELoss(self.network_, sampler, self.adversary, weights)
        wanted = _EPOCHS * len(everything) // self.batch_size
        steps = self.steps or min(max(wanted, _MIN_STEPS), _MAX_STEPS)

        def compute_losses(step: int, rng: np.random.Generator) -> LossTerms:
            kl_weight = self.kl_weight * kl_annealing_factor(self.kl_schedule, step / steps)
            return losses(sampler.draw(self.batch_size, rng, device), kl_weight, self.dropout)

        self.history_ = train(
            compute_losses,
            list(losses.to(device).parameters()),
            steps=steps,
            learning_rate=self.learning_rate,
            seed=seed,
            checkpoint=checkpoint,
            by_muon=self.network_.list_inner_matrices() if self.optimiser == "muon" else [],
        )
        style, content = self._encode(texts)
        if self.erase:
            centre = content.mean(0, dtype=float)
            self.network_.map_content(
                centre, fit_leace(content - centre, mixes.to_numpy(), CONTENT_SIZE)
            )
        # Cubed, so that a label's centre is that of its clear cases, even among mixed texts.
        clear = mixes.to_numpy() ** 3
        centres = (clear / clear.sum(0)).T @ style
        self.network_.centres.copy_(torch.tensor(centres))

    def _make_network(self, labels: int) -> VAENetwork:
        layers = self.encoder_layers, self.decoder_layers
        sizes = len(self.vocabulary_.words), labels, self.hidden, *layers
        masking = self.masked_share > 0
        return VAENetwork(Architecture(*sizes, self.style_per_label, masking))

    def _get_sizes(self) -> tuple[int, int]:
        style, content = self.network_.sizes
        return style, content

    def _batch_by_length(self, texts: list[str]) -> Iterator[tuple[np.ndarray, Tensor]]:
        ids = [self.vocabulary_.encode(text).ids for text in texts]
        lengths = np.array([*map(len, ids)])
        for length in np.unique(lengths):
            same = np.flatnonzero(lengths == length)
            for rows in np.array_split(same, 1 + len(same) * length // _WORDS_AT_ONCE):
                yield rows, torch.tensor([ids[x] for x in rows]).T.to(self.network_.centres.device)

    @torch.no_grad()
    def _encode(self, texts: list[str]) -> Encoding:
        codes = np.zeros((len(texts), sum(self._get_sizes())), np.float32)
        for rows, ids in self._batch_by_length(texts):
            codes[rows] = self.network_.encode(ids)[0].cpu().numpy()
        return Encoding(*np.hsplit(codes, self._get_sizes()[:1]))

    @reporting_gpu_memory()
    def _predict(self, texts: list[str]) -> np.ndarray:
        require_sentences(texts)
        return self._predict_mixes(texts)

    @torch.no_grad()
    def _predict_mixes(self, texts: list[str]) -> np.ndarray:
        style = self.network_.centres.new_tensor(self._encode(texts).style)
        return self.network_.label_logits(style).double().softmax(1).cpu().numpy()

    def _rewrite(self, texts: list[str], target: np.ndarray) -> list[str]:
        centres = self.network_.centres
        wanted = centres.mean(0).lerp(
            centres.new_tensor(target) @ centres, _EXTRAPOLATION * self.strength
        )
        return self._decode(texts, wanted)

    def _reconstruct(self, texts: list[str]) -> list[str]:
        return self._decode(texts, None)

    @torch.no_grad()
    def _decode(self, texts: list[str], style: Tensor | None) -> list[str]:
        decoded = list(texts)
        for rows, ids in self._batch_by_length(texts):
            codes = self.network_.encode(ids)[0]
            if style is not None:
                codes[:, : len(style)] = style
            written = self.network_.generate(codes, (ids == RARE).sum(0), len(ids) + 5)
            for row, words in zip(rows, written.tolist(), strict=True):
                decoded[row] = self.vocabulary_.decode(words, texts[row])
        return decoded

    def _export(self) -> tuple[Metadata, Arrays]:
        """With the network and its vocabulary, so that it needs nothing else."""
        metadata, arrays = super()._export()
        network = {name: x.cpu().numpy() for name, x in self.network_.state_dict().items()}
        return metadata | {"words": self.vocabulary_.words}, arrays | {"network": network}

    @classmethod
    def _restore(cls, metadata: Metadata, arrays: Arrays, device: str, **moved: Any) -> Self:
        settings = _UNSAVED_SETTINGS | metadata["settings"]
        self = super()._restore({**metadata, "settings": settings}, arrays, device)
        self.vocabulary_ = Vocabulary(metadata["words"], self.keep_stop_words)
        with torch.device("meta"):
            network = self._make_network(len(self.labels_))
        weights = {name: torch.tensor(x) for name, x in arrays["network"].items()}
        network.load_state_dict(weights, assign=True)
        self.network_ = network.to(pick_device(device))
        return self


def _initialise_embedding(embedding: Tensor, vectors: Tensor) -> None:
    """The words that have vectors get their principal components. The others stay random."""
    if (known := vectors.any(1)).sum() > 1:
        centred = vectors[known] - vectors[known].mean(0)
        reduced = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:EMBEDDING_SIZE].T
        embedding[known, : reduced.shape[1]] = reduced / reduced.std().clamp(min=1e-9)
