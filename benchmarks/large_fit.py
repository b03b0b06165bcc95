"""EmotionModel on 50,000 labelled rows: the head's time beside the encoder's, and peak memory.

The encoder is timed on 1,250 CNN posts. Their vectors, repeated with noise, make the 50,000.
"""

import resource

import numpy as np

from benchmarks import corpora
from benchmarks.common import format_seconds, record, timed
from emodist import EmotionModel
from emodist.text.vectors import WordTable
from emodist.transfer.backbone import Backbone

ROWS = 50_000


def main() -> None:
    texts, scores = corpora.read("cnn")
    backbone, rng = Backbone.from_name("small", "auto"), np.random.default_rng(0)
    backbone.embed(["loads the encoder"])
    encoding, vectors = timed(lambda: backbone.embed(list(texts)))
    rows = rng.integers(len(texts), size=ROWS)
    many = [f"{texts[row]} {number}" for number, row in enumerate(rows)]
    noisy = vectors[rows] + rng.normal(0, 0.005, (ROWS, vectors.shape[1])).astype(np.float32)
    model = EmotionModel(features=WordTable.from_words(many, noisy).lookup)
    rest, _ = timed(lambda: model.fit(many, scores.iloc[rows]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    times = map(format_seconds, [encoding * ROWS / len(texts), rest])
    header = ["Labelled posts", "The encoder, extrapolated", "The head", "Peak memory"]
    record("large_fit", header, [[f"{ROWS:,}", *times, f"{peak:.1f} GB"]])


if __name__ == "__main__":
    main()
