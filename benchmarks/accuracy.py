"""EmotionModel's KL by number of labels, and how well it suggests rows and knows its errors.

Without arguments it records the docs' tables. Arguments such as `small:bbcnews` are only printed.
"""

import sys
import warnings

import numpy as np

from benchmarks import corpora
from benchmarks.common import record
from emodist import EmotionModel
from emodist.baselines.mean import Mean
from emodist.corpus.scores import as_distributions
from emodist.evaluation.metrics import row_metrics
from emodist.text.vectors import WordTable
from emodist.transfer.backbone import Backbone

JOBS = [(preset, "semeval") for preset in ("small", "large", "multilingual", "fast")]
JOBS += [("small", "cnn"), ("small", "eng"), ("multilingual", "esp")]
TABLES = {
    "accuracy": ["No labels", "12", "25", "125", "The mean, 125"],
    "active_learning": [
        "Surest fifth",
        "Least sure fifth",
        "25 random",
        "25 suggested",
        "40 random",
    ],
}


def measure(preset: str, corpus: str) -> dict[str, float]:
    texts, scores = corpora.read(corpus)
    features = WordTable.from_words(
        texts, Backbone.from_name(preset, "auto").embed(list(texts))
    ).lookup
    truth = as_distributions(scores)[1]

    def fitted(rows, seed):
        model = EmotionModel(preset, features=features, random_state=seed)
        return model.fit_unchecked(texts[rows], scores.iloc[rows])

    def kl(model, rows):
        return -model.score(texts[rows], scores.iloc[rows])

    figures = {}
    prior = EmotionModel.pretrained(preset).set_params(features=features)
    if list(scores) == prior.labels_:
        figures["No labels"] = kl(prior, slice(None))
    for count in 12, 25, 125:
        figures[str(count)] = np.mean([kl(fitted(a, s), b) for s, a, b in corpora.splits(count)])
    means = ((Mean().fit(texts[a], scores.iloc[a]), b) for _, a, b in corpora.splits(125))
    figures["The mean, 125"] = np.mean([kl(model, test) for model, test in means])

    fifths = []
    for seed, labelled, test in corpora.splits(125):
        mix, _, uncertainty = fitted(labelled, seed).predict_details(texts[test])
        errors = row_metrics(truth[test], mix)["kl"][np.argsort(uncertainty)][
            np.sort(uncertainty) > 0
        ]
        fifths.append([part.mean() for part in np.array_split(errors, 5)])
    figures["Surest fifth"], *_, figures["Least sure fifth"] = np.mean(fifths, axis=0)

    chosen = []
    for seed, pool, test in corpora.splits(625):  # rows are picked in one half, tested on the other
        picked = pool[EmotionModel(preset, features=features).suggest(texts[pool], 25)]
        chosen.append([kl(fitted(rows, seed), test) for rows in (picked, pool[:25], pool[:40])])
    figures["25 suggested"], figures["25 random"], figures["40 random"] = np.mean(chosen, axis=0)
    return figures


def main() -> None:
    warnings.simplefilter("ignore")
    for job in sys.argv[1:]:
        print(job, {name: round(float(x), 4) for name, x in measure(*job.split(":")).items()})
    if not sys.argv[1:]:
        results = {job: measure(*job) for job in JOBS}
        for name, columns in TABLES.items():
            rows = (
                [corpora.TITLES[corpus], f"`{preset}`"]
                + [f"{figures[x]:.3f}" if x in figures else "" for x in columns]
                for (preset, corpus), figures in results.items()
            )
            record(name, ["Corpus", "Encoder", *columns], rows)


if __name__ == "__main__":
    main()
