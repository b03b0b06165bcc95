"""The CNN baseline, on the same word vectors as EDL-Meta."""

from emodist.baselines.edl_cnn import EDLCNN
from emodist.text.vectors import WordTable
from stages.artifacts import Artifacts
from stages.common import Params, run
from stages.fitting import predict_splits


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    vectors = WordTable.of(**data.arrays("vectors"))
    settings = {**params["cnn"], **params["edl_cnn"], "device": params["device"]}
    predict_splits(data, "edl_cnn", lambda seed: EDLCNN(vectors, **settings, random_state=seed))


if __name__ == "__main__":
    run(main)
