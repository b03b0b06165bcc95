"""Reconstruction, and the six terms that pull style and content apart."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from emodist.style.training import Terms
from emodist.style.vae.network import CONTENT, Network

# John et al.'s weights, beside a reconstruction loss that is a mean over the words.
LABEL_FROM_STYLE, WORDS_FROM_CONTENT, WORDS_FROM_STYLE = 10, 3, 0.03


class Batch(NamedTuple):
    ids: Tensor  # (length, sentences)
    labels: Tensor  # (sentences, labels): mixes, weighted to balance the labels; 0 if unlabelled
    topics: Tensor  # (sentences, topic words): each one's share of those in the sentence


def kl_share(schedule: str, progress: float) -> float:
    """How much of its weight the KL has, at a `progress` from 0 to 1."""
    phase = {"constant": 1, "linear": progress, "cyclic": 4 * progress % 1}[schedule]
    return min(1, 2 * phase)


def kl_from_prior(mean: Tensor, log_variance: Tensor) -> Tensor:
    """For each dimension, the mean over the sentences."""
    return (mean**2 + log_variance.exp() - log_variance - 1).mean(0) / 2


def dependence(content: Tensor, labels: Tensor) -> Tensor:
    """How far apart the labels' content vectors lie: a maximum mean discrepancy, unbiased.

    It has no weights to outwit, and its kernel sees more than the means.
    """
    weights = labels.sum(1, keepdim=True)
    shares = labels.sum(0) / weights.sum().clamp(min=1e-6)
    contrasts = (labels - weights * shares) / weights.sum().clamp(min=1)
    with torch.autocast(content.device.type, enabled=False):
        content = functional.normalize(content - content.mean(0))
        kernel = (2 * content @ content.T).exp()
        pairs = contrasts @ contrasts.T
        kernel = kernel - kernel.diag().diag_embed()
        kernel = kernel - kernel.sum() / max(1, len(kernel) * (len(kernel) - 1))
        return (kernel * (pairs - pairs.diag().diag_embed())).sum()


class Losses(nn.Module):
    """The heads that only training needs."""

    def __init__(self, network: Network, topics: int, adversary: str, weight: float) -> None:
        super().__init__()
        self.network, self.adversary, self.weight = network, adversary, weight
        self.words_from_content = nn.Linear(CONTENT, topics)
        self.words_from_style = nn.Linear(network.sizes[0], topics)
        self.label_from_content = nn.Linear(CONTENT, network.shape.labels)

    def forward(self, batch: Batch, kl_weight: float, dropout: float) -> Terms:
        network = self.network
        mean, log_variance = network.encode(batch.ids, dropout)
        codes = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        style, content = codes.split(network.sizes, 1)
        logits = network.output(network.states(batch.ids, codes, dropout))
        reconstruction = functional.cross_entropy(logits.flatten(0, 1), batch.ids.flatten())
        kl_style, kl_content = map(
            torch.sum, kl_from_prior(mean, log_variance).split(network.sizes)
        )

        # Each adversary learns from a detached vector, and the encoder faces a frozen adversary.
        heads = {
            "label_from_style": (network.label_logits(style), batch.labels),
            "words_from_content": (self.words_from_content(content), batch.topics),
            "label_from_content": (self.label_from_content(content.detach()), batch.labels),
            "words_from_style": (self.words_from_style(style.detach()), batch.topics),
        }
        terms = {name: functional.cross_entropy(*pair) for name, pair in heads.items()}
        if self.adversary == "kernel":
            leak = dependence(mean[:, -CONTENT:], batch.labels)
        else:
            leak = self._against(self.label_from_content, content, batch.labels)
        loss = (
            reconstruction
            + kl_weight * (kl_style + kl_content)
            + LABEL_FROM_STYLE * terms["label_from_style"]
            + WORDS_FROM_CONTENT * terms["words_from_content"]
            + self.weight * leak
            + WORDS_FROM_STYLE * self._against(self.words_from_style, style, batch.topics)
            + terms["label_from_content"]
            + terms["words_from_style"]
        )
        elbo = -(reconstruction * len(batch.ids) + kl_style + kl_content)
        return terms | {"loss": loss, "elbo": elbo, "kl_style": kl_style, "kl_content": kl_content}

    def _against(self, adversary: nn.Module, vectors: Tensor, truth: Tensor) -> Tensor:
        """The thesis wants the adversary wrong, without limit. John et al. want it unsure."""
        frozen = {name: x.detach() for name, x in adversary.named_parameters()}
        logits = functional_call(adversary, frozen, vectors).float()
        wanted = truth if self.adversary == "subtract" else logits.softmax(1)
        return -functional.cross_entropy(logits, wanted)
