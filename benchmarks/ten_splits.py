"""Meta-training and adaptation of ten splits, as the pipeline does them, on CUDA if present."""

from benchmarks.common import parser, timed
from emodist.evaluation.splits import make_splits
from emodist.hardware import pick_device
from emodist.meta.adaptation import adapt_and_predict
from emodist.meta.cnn import CNN
from emodist.meta.cp import cp_als
from emodist.meta.maml import Recipe
from emodist.meta.sentences import Sentences
from emodist.meta.tasks import make_tasks, nearest
from emodist.meta.tensor import cooccurrences
from emodist.meta.training import Problem, meta_train
from emodist.text.tokens import tokenize

LOSS = {"kl_weight": 0.7, "dropout": 0.5}


def main() -> None:
    texts, truth, vectors = parser(__doc__).parse_args().corpus()
    tokens, device = tokenize(texts), pick_device("auto")
    sentences = Sentences.of(tokens, vectors.lookup(tokens.words), 5, device)
    tensor = cooccurrences(tokens, 5)
    points = cp_als(tensor, rank=5, max_sweeps=200, tolerance=1e-4).sentence_factors
    splits, problems = make_splits(len(texts), 10, range(10)), []
    for seed, rows, _ in splits:
        start = CNN.random(sentences.vectors, 6, (3, 4, 5), 100, seed)
        problems.append(Problem(start, rows, truth[rows], make_tasks(points[rows], 20, seed), seed))

    def train(iterations: int) -> list[CNN]:
        return meta_train(sentences, problems, Recipe(iterations, 5, 0.01, 0.1, 1, **LOSS))

    def adapt(models: list[CNN]) -> None:
        for cnn, (seed, rows, test) in zip(models, splits, strict=False):
            inputs = (rows, truth[rows], test, nearest(points[rows], points[test], 20))
            adapt_and_predict(
                cnn,
                sentences,
                *inputs,
                epochs=5,
                batch_size=10,
                learning_rate=0.01,
                **LOSS,
                seed=seed,
            )

    adapt(train(2)[:1])  # loads the device's kernels
    training, models = timed(lambda: train(1000))
    adapting, _ = timed(lambda: adapt(models))
    print(
        f"{device}: train {training:.2f} s + adapt {adapting:.2f} s = {training + adapting:.2f} s"
    )


if __name__ == "__main__":
    main()
