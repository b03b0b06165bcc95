"""Adapt each split's meta-learner to each test sentence's neighbours, and predict."""

import numpy as np

from emodist.hardware import pick_device
from emodist.meta.adaptation import adapt_and_predict
from emodist.meta.cnn import CNN
from emodist.stages.artifacts import Artifacts
from emodist.stages.parallel import Progress, run_batched
from emodist.stages.params import Params, run_stage
from emodist.text.tokens import tokenize


def adapt_learners(params: Params, data: Artifacts, name: str, **changes: int) -> list[np.ndarray]:
    """Each split's predictions from the CNNs that are saved under `name`."""
    tokens, vectors = tokenize(data.load_texts()), data.load_arrays("vectors")["matrix"]
    truth, splits = data.load_distributions().to_numpy(), data.load_splits()
    learners, neighbours = data.load_learners(name), data.load_arrays("neighbours")["neighbours"]

    def adapt(wanted: range, progress: Progress) -> list[np.ndarray]:
        return [
            adapt_and_predict(
                CNN.from_arrays(learners[i], pick_device(params.device)),
                tokens,
                vectors,
                labelled,
                truth[labelled],
                test,
                neighbours[i],
                **dict(params.adapt) | changes,
                inner_rate=params.meta_train.inner_rate,
                kl_weight=params.cnn.kl_weight,
                dropout=params.cnn.dropout,
                seed=seed,
                progress=progress,
            )
            for i, (seed, labelled, test) in enumerate(splits)
            if i in wanted
        ]

    steps = sum(len(split.test) for split in splits)
    return run_batched("Adapting", adapt, len(splits), steps, params.device)


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    data.save_predictions("edl_meta", adapt_learners(params, data, "meta_learners"))


if __name__ == "__main__":
    run_stage(main)
