"""The paper's Table 3: EDL-Meta with another kind of neighbour, and those neighbours' mean."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from emodist.evaluation.splits import Split
from emodist.meta.cp import TensorEmbeddings
from emodist.meta.model import EDLMeta
from emodist.meta.tasks import find_neighbours
from emodist.seeds import Stream
from emodist.stages.artifacts import Artifacts
from emodist.stages.methods import PipelineMethod
from emodist.stages.params import Params, run_stage
from emodist.text.vectors import WordTable


def main(params: Params, corpus: str, kind: str) -> None:
    data, k = Artifacts(corpus), params.tasks.neighbours
    texts, splits = data.load_texts().tolist(), data.load_splits()

    def embed(split: Split) -> np.ndarray:
        if kind == "labelled_tensor":
            settings = dict(params.tensor) | dict(params.decompose)
            labelled = [texts[row] for row in split.labelled]
            return TensorEmbeddings.from_corpus(labelled, **settings)(texts)
        # At unit length, the nearest vectors are those with the highest cosine.
        if kind == "random":
            return normalize(Stream.DIRECTIONS.generator(split.seed).normal(size=(len(texts), 64)))
        return normalize(data.load_arrays(f"features/{kind}")["matrix"])

    points, truth = {x.seed: embed(x) for x in splits}, data.load_distributions().to_numpy()
    predictions = PipelineMethod(params, data, "edl_meta", EDLMeta).fit_predict(
        splits, lambda split: {"features": WordTable.from_words(texts, points[split.seed]).lookup}
    )
    means = [
        truth[labelled][find_neighbours(points[seed][labelled], points[seed][test], k)].mean(axis=1)
        for seed, labelled, test in splits
    ]
    variants = {f"meta_with_{kind}": predictions, f"mean_of_{kind}": means}
    scores = [data.score_predictions(name, splits, each) for name, each in variants.items()]
    data.save_table(f"results/neighbours/{kind}", pd.concat(scores))


if __name__ == "__main__":
    run_stage(main)
