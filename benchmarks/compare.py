"""How often `compare`'s intervals hold the truth, and how wide they are beside the ratings' alone.

Every text of these corpora is rated, so the truth is known. Each draw hides all ratings but a
sample's, and runs `compare`'s own sampling, cross-fitting and estimates on embeddings made once.
"""

import argparse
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

TITLES = {"news": "BBC, CNN", "tweets": "tweets with, without a hashtag"}
DESIGNS = [
    (10, False),
    (30, False),
    (60, False),
    (150, False),
    (60, True),
]  # a group's size; unsure
EMOTIONS = {"num_loves": "love", "num_wows": "surprise", "num_hahas": "amusement"}
EMOTIONS |= {"num_sads": "sadness", "num_angrys": "anger"}
METHODS = "compare", "ratings", "t", "model"


class Pile(NamedTuple):
    encoder: str
    scores: pd.DataFrame  # by text
    groups: np.ndarray  # 0 or 1
    embeddings: np.ndarray
    doubt: np.ndarray

    @classmethod
    def read(cls, name, encoder):
        if name == "news":
            outlets = [read_ratings(x).rename(columns=EMOTIONS) for x in ("bbcnews", "cnn")]
            scores, groups = pd.concat(outlets), np.repeat([0, 1], [*map(len, outlets)])
        else:
            scores = read_ratings(name)
            groups = np.array(["#" not in text for text in scores.index], int)
        prior = EmotionModel.pretrained(encoder, "cpu", list(scores.columns))
        kept = prior.backbone_.is_readable(list(scores.index)) & ~scores.index.duplicated()
        texts = list(scores.index[kept])
        embeddings = prior.backbone_.embed(texts)
        doubt = measure_doubt(prior.set_params(features=look_up(texts, embeddings)))(texts)
        return cls(encoder, scores[kept], groups[kept], embeddings, doubt)

    @property
    def shares(self):
        return self.scores.div(self.scores.sum(axis=1), axis=0).fillna(0).to_numpy()


def look_up(texts, values):
    rows = {text: row for row, text in enumerate(texts)}
    return lambda texts: values[[rows[text] for text in texts]]


def find_intervals(samples):
    """(low and high, two means and their difference, labels)"""
    means = estimate_means(samples)
    difference = find_difference_interval(means.take([0]), means.take([1]))
    return np.concatenate([means.find_interval(), difference], axis=1)


def find_t_intervals(first, second):
    tests = stats.ttest_1samp(first, 0), stats.ttest_1samp(second, 0)
    tests += (stats.ttest_ind(first, second, equal_var=False),)
    intervals = np.array([test.confidence_interval() for test in tests]).swapaxes(0, 1)
    means = [first.mean(axis=0), second.mean(axis=0), first.mean(axis=0) - second.mean(axis=0)]
    return np.where(np.isnan(intervals), means, intervals)  # where no rating differs


def simulate(pile, size, unsure, seeds):
    """(draws, methods, ...) of `find_intervals`"""
    texts, shares, results = pile.scores.index.to_numpy(), pile.shares, []
    model = EmotionModel(pile.encoder, features=look_up(texts, pile.embeddings), device="cpu")
    known = PriorFeatures.compute(pile.embeddings, model.make_backbone().prior, [*pile.scores])
    source = stream_from_frame("pile", pd.DataFrame({"text": texts, "group": pile.groups}))
    sizes = look_up(texts, pile.doubt) if unsure else None
    members = [np.flatnonzero(pile.groups == group) for group in (0, 1)]
    for seed in seeds:
        drawn = draw_sample(source, "text", Strata("group"), 2 * size, seed, measure_sizes=sizes)
        rows, weights = drawn.index.to_numpy() - 1, 1 / drawn[PROBABILITY].to_numpy()
        is_random = np.ones(len(rows), bool)
        held_out = cross_fit(model, [*texts[rows]], pile.scores.iloc[rows], is_random, "share")
        # The mix alone, without the uncertainty that would take most of the time.
        head = model.head_
        regression = SoftmaxRegression(head.offsets, head.trust, head.weights * head.scale[:, None])
        logits = regression.logits(known.features, known.logits) - head.centre @ regression.weights
        predicted = softmax(logits, axis=1)
        predicted[rows] = held_out

        samples = [
            Sample(
                shares[rows[own]],
                held_out[own],
                weights[own],
                predicted[x].mean(axis=0),
                size / len(x),
            )
            for x, own in zip(members, pile.groups[rows] == [[0], [1]], strict=True)
        ]
        # The ratings alone are always those of a simple random sample.
        rng = np.random.default_rng(seed)
        plain = [shares[rng.choice(x, size, replace=False)] for x in members]
        plain = plain if unsure else [sample.ratings for sample in samples]
        alone = [Sample(y, 0 * y, np.ones(size), 0 * y[0], 0) for y in plain]
        results.append(
            [
                find_intervals(samples),
                find_intervals(alone),
                find_t_intervals(*plain),
                find_t_intervals(*(predicted[x] for x in members)),
            ]
        )
    return np.array(results)


def measure(name, options):
    pile = Pile.read(name, options.encoder)
    first, second = (pile.shares[pile.groups == group].mean(axis=0) for group in (0, 1))
    truth = np.array([first, second, first - second])
    for size, unsure in DESIGNS:
        parts = np.array_split(np.arange(options.draws), options.jobs)
        jobs = (delayed(simulate)(pile, size, unsure, seeds.tolist()) for seeds in parts)
        low, high = np.moveaxis(np.concatenate(Parallel(options.jobs)(jobs)), 2, 0)
        held = dict(zip(METHODS, ((low <= truth) & (truth <= high)).mean(axis=0), strict=True))
        width = dict(zip(METHODS, (high - low).mean(axis=0), strict=True))
        yield [
            TITLES[name],
            f"{size}{', `--unsure`' * unsure}",
            *(f"{x.mean():.3f} ({x.min():.3f})" for x in np.split(held["compare"], [2])),
            *(f"{(width['compare'] / width[x]).mean():.2f}" for x in ("ratings", "t")),
            f"{held['t'].mean():.3f} ({held['t'].min():.3f})",
            f"{held['model'].mean():.2f}",
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default="small")
    parser.add_argument("--draws", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    header = ["Groups", "Ratings a group", "Means held (worst)", "Differences held (worst)"]
    header += ["Width / ratings alone", "Width / t interval", "t interval held (worst)"]
    header += ["Model alone held"]
    record("compare", header, (row for name in TITLES for row in measure(name, options)))
