"""What 8 bits change: KL with 125 labels, and the shares, against float32 and between batches.

Arguments are `preset:corpus`, such as `small:semeval`.
"""

import sys
import warnings

import numpy as np

from benchmarks import corpora
from emodist import EmotionModel
from emodist.text.encoder import SentenceEncoder
from emodist.text.vectors import WordTable
from emodist.transfer.backbone import Backbone


def measure(preset: str, corpus: str) -> str:
    (texts, scores), backbone = corpora.read(corpus), Backbone.named(preset, "cpu")
    exact = SentenceEncoder(backbone.name, backbone.prior.about["revision"], "cpu")
    exact.merge(backbone.prior.arrays)
    kl, shares = [], []
    for encode in exact.encode, backbone.embed:
        features = WordTable.of(texts, encode(list(texts))).lookup
        model = EmotionModel(preset, features=features, device="cpu")
        found = [
            model.fit(texts[a], scores.iloc[a]).score(texts[b], scores.iloc[b])
            for _, a, b in corpora.splits(125)
        ]
        kl.append(-np.mean(found))
        shares.append(model.predict(texts))
    moved, some = np.abs(shares[0] - shares[1]).max(axis=1), np.flatnonzero(shares[1].any(axis=1))
    alone = [model.set_params(features=None).predict([text])[0] for text in texts[some[:50]]]
    return (
        f"KL {kl[0]:.4f} in float32 and {kl[1]:.4f} in 8 bits; a text's largest change of share is "
        f"{moved.mean():.3f} on average, {moved.max():.3f} at most, and "
        f"{np.abs(alone - shares[1][some[:50]]).max():.0e} with its batch"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for job in sys.argv[1:] or ["small:semeval"]:
        print(job, measure(*job.split(":")), flush=True)
