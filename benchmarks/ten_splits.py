"""Meta-training and adaptation of ten splits, as the pipeline does them, on CUDA if present."""

from benchmarks.common import format_seconds, record, synthetic, timed
from emodist.evaluation.splits import make_splits
from emodist.hardware import pick_device
from emodist.meta.adaptation import adapt_and_predict
from emodist.meta.cnn import CNN
from emodist.meta.cp import cp_als
from emodist.meta.maml import MAMLSettings, Problem, meta_train
from emodist.meta.tasks import find_neighbours, make_tasks
from emodist.meta.tensor import count_cooccurrences
from emodist.text.tokens import tokenize

SHARED = {"kl_weight": 0.7, "dropout": 0.5, "inner_rate": 0.01}
TRAINING = {"widths": (3, 4, 5), "filters": 100, "tasks_per_iteration": 5, "outer_rate": 0.1}


def main() -> None:
    texts, truth, vectors = synthetic(1250)
    tokens, splits = tokenize(texts), make_splits(len(texts), 10, range(10))
    corpus = tokens, vectors.lookup(tokens.words)
    tensor = count_cooccurrences(tokens, 5)
    points = cp_als(tensor, rank=5, max_sweeps=200, tolerance=1e-4).sentence_factors
    problems = [Problem(x, truth[x], make_tasks(points[x], 20, s), s) for s, x, _ in splits]

    def train(iterations: int) -> list[CNN]:
        settings = MAMLSettings(**SHARED, **TRAINING, iterations=iterations, order=1)
        return meta_train(*corpus, problems, settings, "auto")

    def adapt(models: list[CNN]) -> None:
        for cnn, (seed, rows, test) in zip(models, splits, strict=False):
            inputs = (rows, truth[rows], test, find_neighbours(points[rows], points[test], 20))
            adapt_and_predict(cnn, *corpus, *inputs, epochs=5, batch_size=10, **SHARED, seed=seed)

    adapt(train(2)[:1])  # loads the device's kernels
    training, models = timed(lambda: train(1000))
    adapting, _ = timed(lambda: adapt(models))
    row = [pick_device("auto"), *map(format_seconds, [training, adapting, training + adapting])]
    record("ten_splits", ["Device", "Meta-training", "Adaptation", "Both"], [row])


if __name__ == "__main__":
    main()
