"""Meta-train a CNN for each split."""

import numpy as np

from emodist.hardware import pick_device
from emodist.meta.cnn import CNN
from emodist.meta.maml import Recipe
from emodist.meta.sentences import Sentences
from emodist.meta.tasks import Tasks
from emodist.meta.training import Problem, meta_train
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run
from emodist.stages.spread import Progress, over_splits
from emodist.text.tokens import tokenize


def main(params: Params, corpus: str) -> None:
    data, cnn = Artifacts(corpus), params["cnn"]
    tokens, vectors = tokenize(data.texts()), data.arrays("vectors")["matrix"]
    truth, tasks, splits = data.distributions().to_numpy(), data.arrays("tasks"), data.splits()
    recipe = Recipe(**params["meta_train"], kl_weight=cnn["kl_weight"], dropout=cnn["dropout"])

    def train(wanted: range, progress: Progress) -> list[dict[str, np.ndarray]]:
        sentences = Sentences.of(tokens, vectors, max(cnn["widths"]), pick_device(params["device"]))
        problems = [
            Problem(
                CNN.random(sentences.vectors, truth.shape[1], cnn["widths"], cnn["filters"], seed),
                labelled,
                truth[labelled],
                Tasks(tasks["support"][i], tasks["query"][i]),
                seed,
            )
            for i, (seed, labelled, _) in enumerate(splits)
            if i in wanted
        ]
        return [model.arrays() for model in meta_train(sentences, problems, recipe, progress)]

    steps = recipe.iterations * len(splits)
    data.save_learners("meta_learners", over_splits("Meta-training", train, len(splits), steps))


if __name__ == "__main__":
    run(main)
