"""Meta-train a CNN for each split."""

import numpy as np

from emodist.meta.maml import MAMLSettings, Problem, meta_train
from emodist.meta.tasks import Tasks
from emodist.stages.artifacts import Artifacts
from emodist.stages.parallel import Progress, run_batched
from emodist.stages.params import Params, run_stage
from emodist.text.tokens import tokenize


def main(params: Params, corpus: str) -> None:
    data, device = Artifacts(corpus), params.device
    settings = MAMLSettings(**dict(params.cnn), **dict(params.meta_train))
    tokens, vectors = tokenize(data.load_texts()), data.load_arrays("vectors")["matrix"]
    truth, tasks = data.load_distributions().to_numpy(), data.load_arrays("tasks")
    problems = [
        Problem(labelled, truth[labelled], Tasks(tasks["support"][i], tasks["query"][i]), seed)
        for i, (seed, labelled, _) in enumerate(data.load_splits())
    ]

    def train(splits: range, progress: Progress) -> list[dict[str, np.ndarray]]:
        cnns = meta_train(
            tokens, vectors, [problems[i] for i in splits], settings, device, progress
        )
        return [cnn.to_arrays() for cnn in cnns]

    steps = settings.iterations * len(problems)
    learners = run_batched("Meta-training", train, len(problems), steps, device)
    data.save_learners("meta_learners", learners)


if __name__ == "__main__":
    run_stage(main)
