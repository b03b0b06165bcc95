"""EDLMeta's fit and predict for one split, against the tests' plain autograd loop."""

import numpy as np

from benchmarks.common import parser, timed
from emodist import EDLMeta
from emodist.evaluation.metrics import mean_metrics
from emodist.evaluation.splits import make_splits
from emodist.meta.cnn import CNN
from emodist.meta.maml import Recipe
from emodist.meta.sgd import batches
from emodist.meta.tasks import make_tasks, nearest
from emodist.meta.training import Problem
from emodist.text.tokens import tokenize
from tests.oracle import Oracle


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--order", type=int, choices=[1, 2], default=1)
    arguments = options.parse_args()
    texts, truth, vectors = arguments.corpus()
    ((seed, labelled, test),) = make_splits(len(texts), 10, [345])
    model = EDLMeta(vectors, order=arguments.order, device="cpu", random_state=seed)

    def fast() -> np.ndarray:
        return model.fit(texts[labelled], truth[labelled], texts[test]).predict(texts[test])

    def plain() -> np.ndarray:
        # It is given the fast path's decomposition for nothing.
        known, wanted = np.split(model.decomposition_.sentence_factors, [len(labelled)])
        tokens = tokenize(texts)
        oracle = Oracle(tokens, vectors.lookup(tokens.words), pad_to=18)
        start = CNN.random(oracle.inputs[0].T, 6, model.widths, model.filters, seed)
        problem = Problem(start, labelled, truth[labelled], make_tasks(known, 20, seed), seed)
        weights = oracle.meta_train(problem, Recipe(*(getattr(model, n) for n in Recipe._fields)))
        schedule = list(batches(20, 300, epochs=5, batch_size=10, dropout=0.5, seed=seed))
        near = nearest(known, wanted, 20)
        return oracle.adapt_and_predict(
            weights, labelled, truth[labelled], test, near, schedule, model.inner_rate
        )

    results = {"EDLMeta": timed(fast, repeats=5), "plain loop": timed(plain)}
    for name, (seconds, predicted) in results.items():
        print(f"{name:12}{seconds:7.2f} s   KL {mean_metrics(truth[test], predicted)['kl']:.4f}")
    print(f"{results['plain loop'][0] / results['EDLMeta'][0]:.1f} times as fast")


if __name__ == "__main__":
    main()
