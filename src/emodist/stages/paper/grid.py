"""The search over K and R. It sees the first split's labelled rows, and no other text or label."""

from functools import partial

import pandas as pd

from emodist.evaluation.splits import make_folds
from emodist.meta.embeddings import TensorEmbeddings
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run
from emodist.stages.fitting import cores_for, predict_splits
from emodist.stages.meta_estimators import MetaEstimators


def main(params: Params, corpus: str) -> None:
    data, grid = Artifacts(corpus), params["paper"]["grid"]
    first, meta = data.splits()[0], MetaEstimators(params, data)
    folds, texts = make_folds(first, grid["folds"]), data.texts().iloc[first.labelled].tolist()
    scores = []
    for rank in grid["rank"]:
        tensor = TensorEmbeddings.of(
            texts, **params["tensor"] | params["decompose"] | {"rank": rank}
        )
        for k in grid["neighbours"]:
            name, build = f"K = {k}, R = {rank}", partial(meta, features=tensor, neighbours=k)
            predictions = predict_splits(data, name, folds, build, cores_for(params["device"]))
            scores.append(data.scores(name, folds, predictions))
    data.save_table("results/grid", pd.concat(scores))


if __name__ == "__main__":
    run(main)
