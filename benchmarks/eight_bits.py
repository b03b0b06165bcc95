"""What 8 bits change: KL with 125 labels, and the shares, against float32 and between batches."""

import warnings

import numpy as np

from benchmarks import corpora
from benchmarks.common import record
from emodist import EmotionModel
from emodist.text.cleaning import clean_text
from emodist.text.torch_bert import TorchBert
from emodist.text.vectors import WordTable
from emodist.transfer.backbone import Backbone


def measure(preset: str, corpus: str) -> list[str]:
    (texts, scores), backbone = corpora.read(corpus), Backbone.from_name(preset, "cpu")
    prior = backbone.prior
    encoder = TorchBert(prior.record, prior.arrays, "cpu")
    exact = prior.project(encoder.encode([*map(clean_text, texts)]))
    kl, shares = [], []
    for embeddings in exact, backbone.embed(list(texts)):
        features = WordTable.from_words(texts, embeddings).lookup
        model = EmotionModel(preset, features=features, device="cpu")
        scored = [
            model.fit_unchecked(texts[a], scores.iloc[a]).score(texts[b], scores.iloc[b])
            for _, a, b in corpora.splits(125)
        ]
        kl.append(-np.mean(scored))
        shares.append(model.predict(texts))
    moved, some = np.abs(shares[0] - shares[1]).max(axis=1), np.flatnonzero(shares[1].any(axis=1))
    alone = [model.set_params(features=None).predict([text])[0] for text in texts[some[:50]]]
    with_batch = np.abs(alone - shares[1][some[:50]]).max()
    changes = f"{moved.mean():.3f}", f"{moved.max():.3f}", f"{with_batch:.0e}"
    return [f"`{preset}`, {corpora.TITLES[corpus]}", *(f"{x:.4f}" for x in kl), *changes]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header = ["", "KL, float32", "KL, 8 bits", "Change of share: mean", "Most", "With the batch"]
    record("eight_bits", header, [measure("small", "semeval"), measure("multilingual", "esp")])
