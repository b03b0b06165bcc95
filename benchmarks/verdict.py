"""How often the verdicts are wrong, and how often they find a real gain, over simulated studies.

Without arguments it records the docs' tables. With a corpus, such as `bbcnews`, it only prints.
"""

import sys
import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import Ridge

from benchmarks import corpora
from benchmarks.common import record, semeval
from emodist import EDLMeta, EmotionModel
from emodist.baselines.mean import Mean
from emodist.corpus.repeats import group_near_duplicates
from emodist.evaluation.comparisons import compare_scores, score_splits
from emodist.evaluation.cross_validation import CrossValidation, compare_methods, predict_splits
from emodist.evaluation.intervals import estimate_difference
from emodist.evaluation.splits import Split, make_folds, make_splits
from emodist.text.vectors import WordTable
from emodist.transfer.backbone import Backbone

# Texts, copies of each, draws with shuffled ratings, and draws with the true ones.
STUDIES = [(15, 1, 500, 50), (60, 1, 500, 50), (250, 1, 300, 20), (1000, 1, 100, 0)]
STUDIES += [(12, 3, 500, 50), (60, 3, 300, 20)]


def disguise(text: str, rng: np.random.Generator) -> str:
    """A near-duplicate."""
    words, at = text.split(), rng.integers(len(text))
    words[rng.integers(len(words))] = "really"
    copies = [
        f"RT @user{at}: {text}",
        f"{text.upper()}!! https://t.co/{at}",
        f"{text[: len(text) * 4 // 5]}…",
        text[:at] + text[at + 1 :],
        " ".join(words),
    ]
    return copies[rng.integers(len(copies))]


def simulate_verdicts(corpus: str) -> Iterator[list[str]]:
    rng, (texts, scores) = np.random.default_rng(0), corpora.read(corpus)
    backbone = Backbone.from_name("small", "auto")
    copies = np.array([[x, disguise(x, rng), disguise(x, rng)] for x in texts], object)
    usable = np.flatnonzero(backbone.is_readable([*copies.flat]).reshape(-1, 3).all(axis=1))
    features = WordTable.from_words(copies.ravel(), backbone.embed([*copies.flat])).lookup

    def judge(count: int, each: int, shuffled: bool) -> tuple[bool, bool]:
        """Whether `evaluate` says that the model is better, and that more labels should help."""
        rows, seed = rng.choice(usable, count, replace=False), int(rng.integers(2**32))
        drawn = [*copies[rows, :each].flat]
        rated = scores.iloc[(rng.permutation(rows) if shuffled else rows).repeat(each)]
        model = EmotionModel(features=features, random_state=seed).fit_unchecked(drawn, rated)
        if not model.validation_["beats_mean"]:  # then it never advises more labels
            return False, False
        methods, known = {"transfer": model, "mean": Mean()}, {"transfer": model.out_of_fold_}
        study = compare_methods(CrossValidation(drawn, rated, seed), methods, known)
        return True, "should help" in study.findings[-1]

    for count, each, *draws in STUDIES:
        row = [corpora.TITLES.get(corpus, corpus), f"{count:,}" + f", {each} times" * (each > 1)]
        for shuffled, total in zip((True, False), draws, strict=True):
            claims = np.sum([judge(count, each, shuffled) for _ in range(total)], axis=0)
            row += [f"{x} of {total}" for x in claims] if total else ["", ""]
        yield row


def simulate_equal_methods(draws: int = 1000) -> Iterator[list[str]]:
    """Two ridge regressions, each on its own half of the features, are equally good by symmetry."""
    rng = np.random.default_rng(0)

    def claims_gain(splits: list[Split], rows: int, signal: float) -> bool:
        features = rng.normal(size=(2, rows, 10))
        truth = signal * features.sum(axis=(0, 2)) + rng.normal(size=rows)
        first, second = (
            np.concatenate([Ridge(10).fit(x[a], truth[a]).predict(x[b]) for _, a, b in splits])
            for x in features
        )
        tested = np.concatenate([split.test for split in splits])
        numbers = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
        gaps = (first - truth[tested]) ** 2 - (second - truth[tested]) ** 2
        return estimate_difference(gaps, tested, numbers).high < 0

    designs = {
        f"5 folds of {n:,} rows": (make_folds(Split(0, np.arange(n), np.arange(0)), 5), n)
        for n in (15, 60, 1000)
    }
    for labelled in 12, 125, 1125:
        splits = make_splits(1250, labelled / 12.5, corpora.SEEDS)
        designs[f"10 splits, {labelled:,} of 1,250 rows labelled"] = splits, 1250
    for title, design in designs.items():
        claims = (sum(claims_gain(*design, signal) for _ in range(draws)) for signal in (0, 0.3))
        yield [title, *(f"{count / draws:.1%}" for count in claims)]


def compare_at_12_labels() -> Iterator[list[str]]:
    (texts, truth), vectors = corpora.read("semeval"), semeval().vectors
    features = WordTable.from_words(texts, Backbone.from_name("small", "auto").embed([*texts]))
    methods = {
        "transfer": lambda split: EmotionModel(features=features.lookup, random_state=split.seed),
        "edl_meta": lambda split: EDLMeta(vectors, random_state=split.seed),
    }
    splits, groups = corpora.splits(12), group_near_duplicates(texts)
    ours, theirs = (
        score_splits(
            x, truth.to_numpy(), groups, splits, predict_splits(x, y, texts, truth, splits)
        )
        for x, y in methods.items()
    )
    difference, low, high, _ = compare_scores(ours, theirs, "kl")
    gap = f"{difference:+.3f} ({low:+.3f} to {high:+.3f})".replace("-", "\u2212")
    yield ["12", f"{ours['kl'].mean():.3f}", f"{theirs['kl'].mean():.3f}", gap]


def main() -> None:
    warnings.simplefilter("ignore")
    for corpus in sys.argv[1:]:
        for row in simulate_verdicts(corpus):
            print(*row, sep=" | ", flush=True)
    if not sys.argv[1:]:
        claims = [f"{x}: {y}" for x in ("Shuffled", "True") for y in ("better", "more would help")]
        rows = (row for corpus in ("semeval", "cnn", "eng") for row in simulate_verdicts(corpus))
        record("verdicts", ["Corpus", "Texts", *claims], rows)
        header = ["Design", "With nothing to learn", "With something to learn"]
        record("equal_methods", header, simulate_equal_methods())
        header = ["Labels", "`transfer`", "`edl_meta`", "KL difference"]
        record("twelve_labels", header, compare_at_12_labels())


if __name__ == "__main__":
    main()
