"""The CNN baseline. Its weights and its features are kept for the methods that build on them."""

from functools import partial

import numpy as np

from emodist.baselines.edl_cnn import EDLCNN
from emodist.evaluation.cross_validation import run_jobs
from emodist.evaluation.splits import Split
from emodist.stages.artifacts import Artifacts
from emodist.stages.methods import PipelineMethod
from emodist.stages.parallel import open_pool
from emodist.stages.params import Params, run_stage


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    texts, truth = data.load_texts(), data.load_distributions()
    method = PipelineMethod(params, data, "edl_cnn", EDLCNN)

    def fit(model: EDLCNN, split: Split) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
        model.fit(texts.iloc[split.labelled], truth.iloc[split.labelled])
        features = model.transform(texts.tolist())
        return model.cnn_.to_arrays(), features, model.predict_from_features(features[split.test])

    jobs = [partial(fit, method.make(split), split) for split in data.load_splits()]
    with open_pool() as pool:
        learners, features, predictions = zip(
            *run_jobs("edl_cnn", jobs, len(jobs), pool), strict=True
        )
    data.save_learners("cnn_learners", learners)
    data.save_arrays("features/edl_cnn", matrix=features)
    data.save_predictions("edl_cnn", predictions)


if __name__ == "__main__":
    run_stage(main)
