"""The autoencoder. The sentences of a batch are of one length, so nothing is ever padded."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from emodist.style.erasure import CONTENT_SIZE
from emodist.style.vae.data import END, RARE

STYLE_SIZE, EMBEDDING_SIZE = 8, 100
_STYLE_HIDDEN = 48


class Architecture(NamedTuple):
    words: int
    labels: int
    hidden: int
    encoder_layers: int
    decoder_layers: int
    style_per_label: bool
    masking: bool


class GRU(nn.GRU):
    """In float32 on CUDA. There, autocast gives a GRU float16 whatever it was asked for, and small
    gradients would underflow."""

    def forward(self, inputs: Any, state: Any = None) -> Any:
        if not inputs.is_cuda:
            return super().forward(inputs, state)
        with torch.autocast("cuda", enabled=False):
            return super().forward(inputs.float(), state)

    def summarise(self, inputs: Tensor) -> Tensor:
        """The last states of the top layer, in both directions."""
        return torch.cat([*self(inputs)[1][-2:]], 1)


class VAENetwork(nn.Module):
    """A code is a style vector followed by a content vector.

    With masking, the encoder gives only the content, and a small second one gives the style.
    """

    centres: Tensor  # (labels, style): each label's mean style vector
    masked: Tensor  # (words,): which of them the content's encoder does not see

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.shape, hidden = shape, shape.hidden
        self.sizes = [
            STYLE_SIZE * shape.labels if shape.style_per_label else STYLE_SIZE,
            CONTENT_SIZE,
        ]
        code = sum(self.sizes)
        self.embedding = nn.Embedding(shape.words, EMBEDDING_SIZE)
        self.encoder = GRU(EMBEDDING_SIZE, hidden, shape.encoder_layers, bidirectional=True)
        self.posterior = _make_posterior(2 * hidden, CONTENT_SIZE if shape.masking else code)
        self.start = nn.Linear(code, hidden)
        self.decoder = GRU(EMBEDDING_SIZE + code, hidden, shape.decoder_layers)
        self.output = nn.Linear(hidden, shape.words)
        self.label_head = nn.Linear(STYLE_SIZE, shape.labels)
        self.register_buffer("centres", torch.zeros(shape.labels, self.sizes[0]))
        if shape.masking:
            self.style_encoder = GRU(
                EMBEDDING_SIZE, _STYLE_HIDDEN, shape.encoder_layers, bidirectional=True
            )
            self.style_posterior = _make_posterior(2 * _STYLE_HIDDEN, self.sizes[0])
            self.register_buffer("masked", torch.zeros(shape.words, dtype=torch.bool))

    def encode(self, ids: Tensor, dropout: float = 0) -> tuple[Tensor, Tensor]:
        """From (length, sentences) to the codes' means and log variances."""
        words, parts = nn.functional.dropout(self.embedding(ids), dropout), []
        if self.shape.masking:
            parts.append(self.style_posterior(self.style_encoder.summarise(words)))
            words = words.masked_fill(self.masked[ids, None], 0)
        parts.append(self.posterior(self.encoder.summarise(words)))
        mean, log_variance = torch.cat([x.float().unflatten(1, (2, -1)) for x in parts], 2).unbind(
            1
        )
        return mean, log_variance

    def list_inner_matrices(self) -> list[Tensor]:
        """Those that neither read nor write a word's id, on the way from the content's encoder."""
        layers = self.encoder, self.posterior, self.start, self.decoder
        return [x for layer in layers for x in layer.parameters() if x.ndim == 2]

    @torch.no_grad()
    def map_content(self, centre: np.ndarray, matrix: np.ndarray) -> None:
        """The content becomes `centre + (content - centre) @ matrix`, for the decoder too."""
        means = self.posterior.out_features // 2
        rows = slice(means - CONTENT_SIZE, means)
        weight, bias = self.posterior.weight[rows], self.posterior.bias[rows]
        middle, mapping = weight.new_tensor(centre), weight.new_tensor(matrix)
        weight.copy_(mapping.T @ weight)
        bias.copy_(middle + (bias - middle) @ mapping)

    def label_logits(self, style: Tensor) -> Tensor:
        """With a style vector for each label, a label reads only its own."""
        blocks = style.unflatten(1, (-1, STYLE_SIZE))
        return (blocks * self.label_head.weight).sum(2) + self.label_head.bias

    def states(self, ids: Tensor, codes: Tensor, dropout: float = 0) -> Tensor:
        """The decoder's state before each of `ids`, given those before it."""
        before = nn.functional.dropout(self.embedding(ids.roll(1, 0)), dropout)  # END starts it
        inputs = torch.cat([before, codes.expand(len(ids), -1, -1)], 2)
        return self.decoder(inputs, self._first_state(codes))[0]

    def generate(self, codes: Tensor, rare: Tensor, limit: int) -> Tensor:
        """Greedily: (sentences, length). Each has room for its number of `rare` words alone."""
        state, written = self._first_state(codes), [torch.full_like(rare, END)]
        ended = torch.zeros_like(rare, dtype=torch.bool)
        while len(written) <= limit and not ended.all():
            inputs = torch.cat([self.embedding(written[-1]), codes], 1)
            top, state = self.decoder(inputs[None], state)
            logits = self.output(top[0])
            logits[:, RARE].masked_fill_(rare == 0, -torch.inf)
            if len(written) == 1:  # a sentence has a word
                logits[:, END] = -torch.inf
            written.append(logits.argmax(1).masked_fill(ended, END))
            ended, rare = written[-1] == END, rare - (written[-1] == RARE).long()
        return torch.stack(written[1:], 1)

    def _first_state(self, codes: Tensor) -> Tensor:
        return self.start(codes).float().tanh().repeat(self.shape.decoder_layers, 1, 1)


def _make_posterior(inputs: int, size: int) -> nn.Linear:
    """It gives `size` means, and then their log variances."""
    layer = nn.Linear(inputs, 2 * size)
    nn.init.constant_(layer.bias[size:], -5)  # the prior's noise would drown the young means
    return layer
