"""How often `compare`'s intervals hold the truth, and how wide they are beside the ratings' alone.

Every text of these corpora is rated, so the truth is known. Each draw hides all ratings but a
sample's, and runs `compare`'s own cross-fitting and estimates, on embeddings that are made once.
"""

import argparse
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats
from scipy.special import softmax

from benchmarks.common import record
from benchmarks.corpora import read_ratings
from emodist import EmotionModel
from emodist.analysis.ppi import Sample, estimate_means, find_difference_interval
from emodist.analysis.predictions import cross_fit, measure_doubt
from emodist.analysis.sampling import PROBABILITY, draw_sample
from emodist.analysis.strata import Strata
from emodist.corpus.tables import stream_from_frame
from emodist.transfer.prior import PriorFeatures
from emodist.transfer.regression import SoftmaxRegression
from emodist.transfer.score_head import guess_scores

SIZES = [(size, False) for size in (10, 30, 60, 150)]  # of a group's sample; and `--unsure`
STUDIES = [
    ("BBC and CNN", "news", None, [*SIZES, (60, True)]),
    ("tweets", "tweets", None, SIZES[1:]),
    ("tweets, fear alone", "tweets", ["fear"], [(60, False), (60, True)]),
]
EMOTIONS = {"num_loves": "love", "num_wows": "surprise", "num_hahas": "amusement"}
EMOTIONS |= {"num_sads": "sadness", "num_angrys": "anger"}
METHODS = "compare", "ratings", "t", "model"


class Pile(NamedTuple):
    encoder: str
    scores: pd.DataFrame  # by text
    groups: np.ndarray  # 0 or 1
    embeddings: np.ndarray

    @property
    def measure(self):
        return "share" if self.scores.shape[1] > 1 else "score"

    @property
    def values(self):
        totals = self.scores.sum(axis=1) if self.measure == "share" else 1
        return self.scores.div(totals, axis=0).fillna(0).to_numpy()

    def look_up(self, values):
        return lambda texts: values[self.scores.index.get_indexer(texts)]


@cache
def read_pile(name, encoder):
    if name == "news":
        outlets = [read_ratings(x).rename(columns=EMOTIONS) for x in ("bbcnews", "cnn")]
        scores, groups = pd.concat(outlets), np.repeat([0, 1], [*map(len, outlets)])
    else:
        scores = read_ratings(name)
        groups = np.array(["#" not in text for text in scores.index], int)
    backbone = EmotionModel(encoder, device="cpu").make_backbone()
    kept = backbone.is_readable(list(scores.index)) & ~scores.index.duplicated()
    return Pile(encoder, scores[kept], groups[kept], backbone.embed(list(scores.index[kept])))


def predict_pile(model, known):
    """As `predict`, but without the language and the uncertainty, which take most of its time."""
    if not (head := model.head_):
        guesses = guess_scores(known.features, model.backbone_.prior, model.labels_)
        return model.score_head_.predict(known.features, guesses)
    regression = SoftmaxRegression(head.offsets, head.trust, head.weights * head.scale[:, None])
    logits = regression.logits(known.features, known.logits) - head.centre @ regression.weights
    return softmax(logits, axis=1)


def find_intervals(samples):
    """(low and high, two means and their difference, labels)"""
    means = estimate_means(samples)
    difference = find_difference_interval(means.take([0]), means.take([1]))
    return np.concatenate([means.find_interval(), difference], axis=1)


def find_t_intervals(first, second):
    """Likewise. For the difference, the degrees of freedom are pooled."""
    means = np.array([x.mean(axis=0) for x in (first, second)])
    errors = np.array([x.std(axis=0, ddof=1) / len(x) ** 0.5 for x in (first, second)])
    freedom = np.array([[len(first) - 1], [len(second) - 1], [len(first) + len(second) - 2]])
    margins = stats.t.ppf(0.975, freedom) * np.vstack([errors, np.hypot(*errors)])
    return np.vstack([means, means[0] - means[1]]) + np.array([-margins, margins])


def simulate(pile, size, doubt, seeds):
    """For each draw and each of `METHODS`, its intervals."""
    texts, values, results = pile.scores.index.to_numpy(), pile.values, []
    model = EmotionModel(pile.encoder, features=pile.look_up(pile.embeddings), device="cpu")
    known = PriorFeatures.compute(pile.embeddings, model.make_backbone().prior, [*pile.scores])
    cells = pd.DataFrame({"text": texts, "group": pile.groups.astype(str)}, dtype=object)
    source = stream_from_frame("pile", cells)
    members = [np.flatnonzero(pile.groups == group) for group in (0, 1)]
    for seed in seeds:
        rng = np.random.default_rng(seed)
        plain = [rng.choice(x, size, replace=False) for x in members]
        rows, weights = np.concatenate(plain), np.ones(2 * size)
        if doubt is not None:
            sizes = pile.look_up(doubt)
            drawn = draw_sample(source, "text", Strata("group"), 2 * size, seed, (), sizes)
            rows, weights = drawn.index.to_numpy() - 1, 1 / drawn[PROBABILITY].to_numpy()
        rated, is_random = pile.scores.iloc[rows], np.ones(len(rows), bool)
        held_out = cross_fit(model, [*texts[rows]], rated, is_random, pile.measure)
        predicted = predict_pile(model, known)
        predicted[rows] = held_out

        samples = [
            Sample(values[rows[x]], held_out[x], weights[x], predicted[y].mean(0), size / len(y))
            for x, y in zip(pile.groups[rows] == [[0], [1]], members, strict=True)
        ]
        # The ratings alone are always those of a simple random sample.
        ratings = [values[x] for x in plain]
        alone = [Sample(y, 0 * y, np.ones(size), 0 * y[0], 0) for y in ratings]
        naive = find_t_intervals(*ratings), find_t_intervals(*(predicted[x] for x in members))
        results.append([find_intervals(samples), find_intervals(alone), *naive])
    return np.array(results)


def measure(title, name, labels, designs, options):
    pile = read_pile(name, options.encoder)
    pile = pile._replace(scores=pile.scores[labels or pile.scores.columns])
    first, second = (pile.values[pile.groups == group].mean(axis=0) for group in (0, 1))
    truth = np.array([first, second, first - second])
    for size, unsure in designs:
        doubt = None
        if unsure:
            prior = EmotionModel.pretrained(pile.encoder, "cpu", list(pile.scores))
            prior.set_params(features=pile.look_up(pile.embeddings))
            doubt = measure_doubt(prior)(list(pile.scores.index))
        parts = np.array_split(np.arange(options.draws), options.jobs)
        jobs = (delayed(simulate)(pile, size, doubt, seeds.tolist()) for seeds in parts)
        low, high = np.moveaxis(np.concatenate(Parallel(options.jobs)(jobs)), 2, 0)
        held = dict(zip(METHODS, ((low <= truth) & (truth <= high)).mean(axis=0), strict=True))
        width = dict(zip(METHODS, (high - low).mean(axis=0), strict=True))
        coverages = *np.split(held["compare"], [2]), held["t"]
        means, gaps, plain = (f"{x.mean():.3f} ({x.min():.3f})" for x in coverages)
        ratios = (f"{(width['compare'] / width[x]).mean():.2f}" for x in ("ratings", "t"))
        sample = f"{size}{', `--unsure`' * unsure}"
        yield title, sample, means, gaps, *ratios, plain, f"{held['model'].mean():.2f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default="small")
    parser.add_argument("--draws", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    header = ["Texts", "Ratings a group", "Means held", "Differences held"]
    header += ["Width / ratings alone", "Width / t interval", "t interval held", "Model alone held"]
    record("compare", header, (row for study in STUDIES for row in measure(*study, options)))
