"""The GRU autoencoder's training step on Yelp, from a plain loop to ours, one change at a time.

Every row steps by Adam alone.

Run `dvc repro stages/style/dvc.yaml:corpus@yelp` first.
"""

from contextlib import nullcontext
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from benchmarks.common import record, timed
from emodist import StyleVAE
from emodist.hardware import has_bfloat16, mixed_precision
from emodist.style.vae.data import BatchSampler, VAEBatch, Vocabulary
from emodist.style.vae.losses import LossWeights, VAELoss
from emodist.style.vae.network import Architecture, VAENetwork

CPU, STEPS, OURS = torch.device("cpu"), 15, StyleVAE()


def padded(sampler: BatchSampler, rng: np.random.Generator) -> VAEBatch:
    """Sentences of any length, so that the padding gets states and logits too."""
    rows = [
        sampler.make_batch(x, CPU)
        for x in rng.integers(len(sampler.ids), size=(OURS.batch_size, 1))
    ]
    ids, labels, bag_of_words = zip(*rows, strict=True)
    return VAEBatch(
        pad_sequence([x[:, 0] for x in ids]), torch.cat(labels), torch.cat(bag_of_words)
    )


def compute_whole_softmax(output: nn.Linear, states: Tensor, ids: Tensor, _: Tensor) -> Tensor:
    return nn.functional.cross_entropy(output(states).flatten(0, 1), ids.flatten())


def sentences_per_second(
    rows: pd.DataFrame, words: int, bucketed: bool, sampled: bool, bfloat16: bool
) -> float:
    texts, rng = rows["text"].tolist(), np.random.default_rng(0)
    vocabulary = Vocabulary.from_texts(texts, words, keep_stop_words=True)
    sampler = BatchSampler(vocabulary, texts, pd.get_dummies(rows["label"]).to_numpy(float))
    network = VAENetwork(Architecture(len(vocabulary.words), 2, OURS.hidden, 1, 1, False, True))
    weights = LossWeights(OURS.reconstruction_weight, OURS.adversary_weight, OURS.style_kl_factor)
    losses = VAELoss(network, sampler, OURS.adversary, weights)
    optimiser = torch.optim.Adam(losses.parameters(), fused=True)
    deal = (
        partial(sampler.draw, OURS.batch_size, rng, CPU)
        if bucketed
        else partial(padded, sampler, rng)
    )
    batches = [deal() for _ in range(STEPS)]

    def run() -> None:
        for batch in batches:
            with mixed_precision(CPU) if bfloat16 else nullcontext():
                loss = losses(batch, OURS.kl_weight, OURS.dropout)["loss"]
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()

    whole = patch("emodist.style.vae.losses.compute_sampled_softmax", compute_whole_softmax)
    with nullcontext() if sampled else whole:
        return sum(len(batch.labels) for batch in batches) / timed(run, 2)[0]


def main() -> None:
    rows = pd.read_parquet("data/style/yelp/rows.parquet").query("split == 'train'")
    variants = {
        "padded, float32, every word": (10**6, False, False, False),
        "and a capped vocabulary": (OURS.vocabulary, False, False, False),
        "and batches of one length": (OURS.vocabulary, True, False, False),
        "and a sampled softmax": (OURS.vocabulary, True, True, False),
    }
    if has_bfloat16(CPU):
        variants["and bfloat16"] = (OURS.vocabulary, True, True, True)
    rates = {name: sentences_per_second(rows, *how) for name, how in variants.items()}
    plain = next(iter(rates.values()))
    table = ([name, f"{rate:,.0f}", f"{rate / plain:.1f}"] for name, rate in rates.items())
    record("style_step", ["The VAE's training step", "Sentences a second", "Times as many"], table)


if __name__ == "__main__":
    main()
