"""Reconstruction, and the six terms that pull style and content apart."""

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from emodist.style.training import LossTerms
from emodist.style.vae.data import VAEBatch
from emodist.style.vae.network import CONTENT_SIZE, VAENetwork

# John et al.'s weights, beside a reconstruction loss that is a mean over the words.
LABEL_FROM_STYLE, WORDS_FROM_CONTENT, WORDS_FROM_STYLE = 10, 3, 0.03


def compute_kl_from_prior(mean: Tensor, log_variance: Tensor) -> Tensor:
    """For each dimension, the mean over the sentences."""
    return (mean**2 + log_variance.exp() - log_variance - 1).mean(0) / 2


def compute_mmd(content: Tensor, labels: Tensor) -> Tensor:
    """The maximum mean discrepancy between the labels' content vectors, unbiased.

    Unlike an adversary, it has no weights that the encoder could outwit.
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


class VAELoss(nn.Module):
    """The ELBO, and John et al.'s multi-task and adversarial losses, with the heads they need."""

    def __init__(self, network: VAENetwork, bag_size: int, adversary: str, weight: float) -> None:
        super().__init__()
        self.network, self.adversary, self.weight = network, adversary, weight
        self.words_from_content = nn.Linear(CONTENT_SIZE, bag_size)
        self.words_from_style = nn.Linear(network.sizes[0], bag_size)
        self.label_from_content = nn.Linear(CONTENT_SIZE, network.shape.labels)

    def forward(self, batch: VAEBatch, kl_weight: float, dropout: float) -> LossTerms:
        network = self.network
        mean, log_variance = network.encode(batch.ids, dropout)
        codes = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        style, content = codes.split(network.sizes, 1)
        logits = network.output(network.states(batch.ids, codes, dropout))
        reconstruction = functional.cross_entropy(logits.flatten(0, 1), batch.ids.flatten())
        kl_style, kl_content = map(
            torch.sum, compute_kl_from_prior(mean, log_variance).split(network.sizes)
        )

        # Each adversary learns from a detached vector, and the encoder faces a frozen adversary.
        heads = {
            "label_from_style": (network.label_logits(style), batch.labels),
            "words_from_content": (self.words_from_content(content), batch.bag_of_words),
            "label_from_content": (self.label_from_content(content.detach()), batch.labels),
            "words_from_style": (self.words_from_style(style.detach()), batch.bag_of_words),
        }
        terms = {name: functional.cross_entropy(*pair) for name, pair in heads.items()}
        if self.adversary == "kernel":
            leak = compute_mmd(mean[:, -CONTENT_SIZE:], batch.labels)
        else:
            leak = self._compute_adversarial_loss(self.label_from_content, content, batch.labels)
        loss = (
            reconstruction
            + kl_weight * (kl_style + kl_content)
            + LABEL_FROM_STYLE * terms["label_from_style"]
            + WORDS_FROM_CONTENT * terms["words_from_content"]
            + self.weight * leak
            + WORDS_FROM_STYLE
            * self._compute_adversarial_loss(self.words_from_style, style, batch.bag_of_words)
            + terms["label_from_content"]
            + terms["words_from_style"]
        )
        elbo = -(reconstruction * len(batch.ids) + kl_style + kl_content)
        return terms | {"loss": loss, "elbo": elbo, "kl_style": kl_style, "kl_content": kl_content}

    def _compute_adversarial_loss(
        self, adversary: nn.Module, vectors: Tensor, truth: Tensor
    ) -> Tensor:
        """The thesis maximises the adversary's cross-entropy, and John et al. its entropy."""
        frozen = {name: x.detach() for name, x in adversary.named_parameters()}
        logits = functional_call(adversary, frozen, vectors).float()
        wanted = truth if self.adversary == "subtract" else logits.softmax(1)
        return -functional.cross_entropy(logits, wanted)
