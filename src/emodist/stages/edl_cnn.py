"""The CNN baseline. Its weights and its features are kept for the methods that build on them."""

from tqdm import tqdm

from emodist.baselines.edl_cnn import EDLCNN
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run
from emodist.text.vectors import WordTable


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    texts, truth = data.texts(), data.distributions()
    vectors = WordTable.of(**data.arrays("vectors"))
    settings = params["cnn"] | params["edl_cnn"] | {"device": params["device"]}
    learners, features, predictions = [], [], []
    for split in tqdm(data.splits(), "edl_cnn", unit="split", delay=1):
        model = EDLCNN(vectors, **settings, random_state=split.seed)
        model.fit(texts.iloc[split.labelled], truth.iloc[split.labelled])
        learners.append(model.cnn_.arrays())
        features.append(model.transform(texts.tolist()))
        predictions.append(model.from_features(features[-1][split.test]))
    data.save_learners("cnn_learners", learners)
    data.save_arrays("features/edl_cnn", matrix=features)
    data.save_predictions("edl_cnn", predictions)


if __name__ == "__main__":
    run(main)
