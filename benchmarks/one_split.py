"""EDLMeta's fit and predict for one split, against the tests' plain autograd loop."""

import numpy as np

from benchmarks.common import Corpus, format_seconds, load_oracle, record, semeval, synthetic, timed
from emodist import EDLMeta
from emodist.evaluation.metrics import mean_metrics
from emodist.evaluation.splits import make_splits
from emodist.meta.adaptation import draw_batches
from emodist.meta.maml import MAMLSettings, Problem
from emodist.meta.tasks import find_neighbours, make_tasks
from emodist.text.tokens import tokenize

Oracle = load_oracle()


def measure(title: str, corpus: Corpus, order: int) -> list[object]:
    texts, truth, vectors = corpus
    ((seed, labelled, test),) = make_splits(len(texts), 10, [345])
    model = EDLMeta(vectors, order=order, device="cpu", random_state=seed)

    def fast() -> np.ndarray:
        return model.fit(texts[labelled], truth[labelled], texts[test]).predict(texts[test])

    def plain() -> np.ndarray:
        # It is given the fast path's decomposition for nothing.
        known, wanted = np.split(model.decomposition_.sentence_factors, [len(labelled)])
        tokens = tokenize(texts)
        oracle = Oracle(tokens, vectors.lookup(tokens.words), pad_to=18)
        problem = Problem(labelled, truth[labelled], make_tasks(known, 20, seed), seed)
        settings = MAMLSettings(*(getattr(model, name) for name in MAMLSettings._fields))
        weights = oracle.meta_train(problem, settings)
        schedule = list(draw_batches(20, 300, epochs=5, batch_size=10, dropout=0.5, seed=seed))
        near = find_neighbours(known, wanted, 20)
        return oracle.adapt_and_predict(
            weights, labelled, truth[labelled], test, near, schedule, model.inner_rate
        )

    runs = timed(fast, repeats=5), timed(plain)
    cells = [f"{format_seconds(x)}, KL {mean_metrics(truth[test], y)['kl']:.3f}" for x, y in runs]
    return [title, order, *cells, round(runs[1][0] / runs[0][0])]


if __name__ == "__main__":
    jobs = [("SemEval", semeval(), 1), ("SemEval", semeval(), 2), ("synthetic", synthetic(1250), 1)]
    header = ["Texts", "Order", "emodist", "The plain loop", "Times as fast"]
    record("one_split", header, (measure(*job) for job in jobs))
