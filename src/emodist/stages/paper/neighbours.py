"""The paper's Table 3: EDL-Meta with another kind of neighbour, and those neighbours' mean."""

import numpy as np
import pandas as pd

from emodist.evaluation.splits import Split
from emodist.meta.embeddings import TensorEmbeddings, by_cosine, random_directions
from emodist.meta.tasks import nearest
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run
from emodist.stages.fitting import cores_for, predict_splits
from emodist.stages.meta_estimators import MetaEstimators
from emodist.text.vectors import WordTable


def main(params: Params, corpus: str, kind: str) -> None:
    data = Artifacts(corpus)
    texts, truth, splits = data.texts().to_numpy(), data.distributions().to_numpy(), data.splits()

    def embed(split: Split) -> np.ndarray:
        if kind == "random":
            return random_directions(len(texts), split.seed)
        if kind == "labelled_tensor":
            settings = params["tensor"] | params["decompose"]
            return TensorEmbeddings.of(list(texts[split.labelled]), **settings)(list(texts))
        return by_cosine(data.arrays(f"features/{kind}")["matrix"])

    points, meta = {split.seed: embed(split) for split in splits}, MetaEstimators(params, data)
    predictions = predict_splits(
        data,
        f"{kind} neighbours",
        splits,
        lambda split: meta(split, features=WordTable.of(list(texts), points[split.seed]).lookup),
        cores_for(params["device"]),
    )
    k = params["tasks"]["neighbours"]
    means = [
        truth[labelled][nearest(points[seed][labelled], points[seed][test], k)].mean(axis=1)
        for seed, labelled, test in splits
    ]
    found = {f"meta_with_{kind}": predictions, f"mean_of_{kind}": means}
    scores = [data.scores(name, splits, each) for name, each in found.items()]
    data.save_table(f"results/neighbours/{kind}", pd.concat(scores))


if __name__ == "__main__":
    run(main)
