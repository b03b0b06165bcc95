"""The autoencoder. The sentences of a batch are of one length, so nothing is ever padded."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from emodist.style.vae.data import END, RARE

STYLE_SIZE, CONTENT_SIZE, EMBEDDING_SIZE = 8, 128, 100


class Architecture(NamedTuple):
    words: int
    labels: int
    hidden: int
    encoder_layers: int
    decoder_layers: int
    style_per_label: bool


class GRU(nn.GRU):
    """In float32 on CUDA. There, autocast gives a GRU float16 whatever it was asked for, and small
    gradients would underflow."""

    def forward(self, inputs: Any, state: Any = None) -> Any:
        if not inputs.is_cuda:
            return super().forward(inputs, state)
        with torch.autocast("cuda", enabled=False):
            return super().forward(inputs.float(), state)


class VAENetwork(nn.Module):
    """A code is a style vector followed by a content vector."""

    centres: Tensor  # (labels, style): each label's mean style vector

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
        self.posterior = nn.Linear(2 * hidden, 2 * code)
        self.start = nn.Linear(code, hidden)
        self.decoder = GRU(EMBEDDING_SIZE + code, hidden, shape.decoder_layers)
        self.output = nn.Linear(hidden, shape.words)
        self.label_head = nn.Linear(STYLE_SIZE, shape.labels)
        self.register_buffer("centres", torch.zeros(shape.labels, self.sizes[0]))
        # Noise as wide as the prior would drown the means before they have grown.
        nn.init.constant_(self.posterior.bias[code:], -5)

    def encode(self, ids: Tensor, dropout: float = 0) -> tuple[Tensor, Tensor]:
        """From (length, sentences) to the codes' means and log variances."""
        _, last = self.encoder(nn.functional.dropout(self.embedding(ids), dropout))
        mean, log_variance = self.posterior(torch.cat([last[-2], last[-1]], 1)).float().chunk(2, 1)
        return mean, log_variance

    @torch.no_grad()
    def map_content(self, centre: np.ndarray, matrix: np.ndarray) -> None:
        """The content becomes `centre + (content - centre) @ matrix`, for the decoder too."""
        rows = slice(self.sizes[0], sum(self.sizes))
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
