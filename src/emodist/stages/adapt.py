"""Adapt each split's meta-learner to each test sentence's neighbours, and predict."""

import numpy as np

from emodist.hardware import pick_device
from emodist.meta.adaptation import adapt_and_predict
from emodist.meta.cnn import CNN
from emodist.meta.sentences import Sentences
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run
from emodist.stages.spread import Progress, over_splits
from emodist.text.tokens import tokenize


def adapted(params: Params, data: Artifacts, learners: str, **changes: int) -> list[np.ndarray]:
    """Each split's predictions from the CNNs saved as `learners`."""
    cnn = params["cnn"]
    tokens, vectors = tokenize(data.texts()), data.arrays("vectors")["matrix"]
    truth, splits = data.distributions().to_numpy(), data.splits()
    saved, neighbours = data.learners(learners), data.arrays("neighbours")["neighbours"]

    def adapt(wanted: range, progress: Progress) -> list[np.ndarray]:
        device = pick_device(params["device"])
        sentences = Sentences.of(tokens, vectors, max(cnn["widths"]), device)
        return [
            adapt_and_predict(
                CNN.from_arrays(saved[i], device),
                sentences,
                labelled,
                truth[labelled],
                test,
                neighbours[i],
                **params["adapt"] | changes,
                learning_rate=params["meta_train"]["inner_rate"],
                kl_weight=cnn["kl_weight"],
                dropout=cnn["dropout"],
                seed=seed,
                progress=progress,
            )
            for i, (seed, labelled, test) in enumerate(splits)
            if i in wanted
        ]

    return over_splits("Adapting", adapt, len(splits), sum(len(split.test) for split in splits))


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    data.save_predictions("edl_meta", adapted(params, data, "meta_learners"))


if __name__ == "__main__":
    run(main)
