"""The CNN baseline. Its weights and its features are kept for the methods that build on them."""

from functools import partial

import numpy as np

from emodist.baselines.edl_cnn import EDLCNN
from emodist.evaluation.splits import Split
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run
from emodist.stages.spread import spread
from emodist.text.vectors import WordTable


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    texts, truth = data.texts(), data.distributions()
    vectors = WordTable.of(**data.arrays("vectors"))
    settings = params["cnn"] | params["edl_cnn"] | {"device": params["device"]}

    def fit(split: Split) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
        model = EDLCNN(vectors, **settings, random_state=split.seed)
        model.fit(texts.iloc[split.labelled], truth.iloc[split.labelled])
        features = model.transform(texts.tolist())
        return model.cnn_.arrays(), features, model.from_features(features[split.test])

    jobs = [partial(fit, split) for split in data.splits()]
    learners, features, predictions = zip(*spread("edl_cnn", jobs, len(jobs)), strict=True)
    data.save_learners("cnn_learners", learners)
    data.save_arrays("features/edl_cnn", matrix=features)
    data.save_predictions("edl_cnn", predictions)


if __name__ == "__main__":
    run(main)
