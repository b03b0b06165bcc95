"""Meta-train a CNN for each split."""

from tqdm import tqdm

from emodist.hardware import pick_device
from emodist.meta.cnn import CNN
from emodist.meta.maml import Recipe
from emodist.meta.sentences import Sentences
from emodist.meta.tasks import Tasks
from emodist.meta.training import Problem, meta_train
from emodist.stages.artifacts import Artifacts
from emodist.stages.common import Params, run
from emodist.text.tokens import tokenize


def main(params: Params, corpus: str) -> None:
    data, cnn, device = Artifacts(corpus), params["cnn"], pick_device(params["device"])
    tokens, vectors = tokenize(data.texts()), data.arrays("vectors")["matrix"]
    sentences = Sentences.of(tokens, vectors, max(cnn["widths"]), device)
    truth, tasks = data.distributions().to_numpy(), data.arrays("tasks")
    problems = [
        Problem(
            CNN.random(sentences.vectors, truth.shape[1], cnn["widths"], cnn["filters"], seed),
            labelled,
            truth[labelled],
            Tasks(tasks["support"][i], tasks["query"][i]),
            seed,
        )
        for i, (seed, labelled, _) in enumerate(data.splits())
    ]
    recipe = Recipe(**params["meta_train"], kl_weight=cnn["kl_weight"], dropout=cnn["dropout"])
    total = recipe.iterations * len(problems)
    with tqdm(desc=f"Meta-training on {device}", total=total, mininterval=1) as bar:
        trained = [model.arrays() for model in meta_train(sentences, problems, recipe, bar.update)]
    data.save_learners("meta_learners", trained)


if __name__ == "__main__":
    run(main)
