"""The GRU autoencoder's training step on Yelp, from a plain loop to ours, one change at a time.

Run `dvc repro stages/style/dvc.yaml:corpus@yelp` first.
"""

from contextlib import nullcontext
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch.nn.utils.rnn import pad_sequence

from benchmarks.common import timed
from emodist import StyleVAE
from emodist.style.training import fast_precision, has_bfloat16
from emodist.style.vae.lessons import Lessons
from emodist.style.vae.losses import Batch, Losses
from emodist.style.vae.network import Network, Shape
from emodist.style.vae.vocabulary import Vocabulary

CPU, STEPS, OURS = torch.device("cpu"), 30, StyleVAE()


def padded(lessons: Lessons, rng: np.random.Generator) -> Batch:
    """Sentences of any length, so that the padding gets states and logits too."""
    rows = [
        lessons.batch(x, CPU) for x in rng.integers(len(lessons.ids), size=(OURS.batch_size, 1))
    ]
    ids, labels, topics = zip(*rows, strict=True)
    return Batch(pad_sequence([x[:, 0] for x in ids]), torch.cat(labels), torch.cat(topics))


def sentences_per_second(rows: pd.DataFrame, words: int, bucketed: bool, bfloat16: bool) -> float:
    texts, rng = rows["text"].tolist(), np.random.default_rng(0)
    vocabulary = Vocabulary.of(texts, words, keep_stop_words=True)
    lessons = Lessons(vocabulary, texts, pd.get_dummies(rows["label"]).to_numpy(float))
    network = Network(Shape(len(vocabulary.words), 2, OURS.hidden, 1, 1, False))
    losses = Losses(network, lessons.topics, OURS.adversary, OURS.adversary_weight)
    optimiser = torch.optim.Adam(losses.parameters(), fused=True)
    deal = (
        partial(lessons.deal, OURS.batch_size, rng, CPU)
        if bucketed
        else partial(padded, lessons, rng)
    )
    batches = [deal() for _ in range(STEPS)]

    def run() -> None:
        for batch in batches:
            with fast_precision(CPU) if bfloat16 else nullcontext():
                loss = losses(batch, OURS.kl_weight, OURS.dropout)["loss"]
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()

    return sum(len(batch.labels) for batch in batches) / timed(run, 2)[0]


def main() -> None:
    rows = pd.read_parquet("data/style/yelp/rows.parquet").query("split == 'train'")
    variants = {
        "padded, float32, every word": (10**6, False, False),
        "+ a capped vocabulary": (OURS.vocabulary, False, False),
        "+ batches of one length": (OURS.vocabulary, True, False),
    }
    if has_bfloat16(CPU):
        variants["+ bfloat16"] = (OURS.vocabulary, True, True)
    rates = {name: sentences_per_second(rows, *how) for name, how in variants.items()}
    for name, rate in rates.items():
        print(f"{name:30}{rate:7.0f} sentences/s{rate / next(iter(rates.values())):6.1f} times")


if __name__ == "__main__":
    main()
