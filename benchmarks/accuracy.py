"""EmotionModel's KL by number of labels, and how well it suggests rows and knows its errors.

Arguments are `preset:corpus`, such as `small:semeval`.
"""

import sys
import warnings

import numpy as np

from benchmarks import corpora
from emodist import EmotionModel
from emodist.baselines.mean import Mean
from emodist.corpus.scores import as_distributions
from emodist.evaluation.metrics import row_metrics
from emodist.text.vectors import WordTable
from emodist.transfer.backbone import Backbone


def measure(preset: str, corpus: str) -> dict[str, float]:
    texts, scores = corpora.read(corpus)
    features = WordTable.of(texts, Backbone.named(preset, "auto").embed(list(texts))).lookup
    truth = as_distributions(scores)[1]

    def fitted(rows, seed):
        model = EmotionModel(preset, features=features, random_state=seed)
        return model.fit(texts[rows], scores.iloc[rows])

    def kl(model, rows):
        return -model.score(texts[rows], scores.iloc[rows])

    found = {}
    prior = EmotionModel.pretrained(preset).set_params(features=features)
    if list(scores) == prior.labels_:
        found["0"] = kl(prior, slice(None))
    for count in 12, 25, 125:
        found[str(count)] = np.mean([kl(fitted(a, s), b) for s, a, b in corpora.splits(count)])
    means = ((Mean().fit(texts[a], scores.iloc[a]), b) for _, a, b in corpora.splits(125))
    found["mean at 125"] = np.mean([kl(model, test) for model, test in means])

    fifths = []
    for seed, labelled, test in corpora.splits(125):
        mix, _, uncertainty = fitted(labelled, seed).predict_details(texts[test])
        errors = row_metrics(truth[test], mix)["kl"][np.argsort(uncertainty)][
            np.sort(uncertainty) > 0
        ]
        fifths.append([part.mean() for part in np.array_split(errors, 5)])
    found["surest fifth"], *_, found["least sure"] = np.mean(fifths, axis=0)

    chosen = []
    for seed, pool, test in corpora.splits(625):  # rows are picked in one half, tested on the other
        picked = pool[EmotionModel(preset, features=features).suggest(texts[pool], 25)]
        chosen.append([kl(fitted(rows, seed), test) for rows in (picked, pool[:25], pool[:40])])
    found["25 suggested"], found["25 random"], found["40 random"] = np.mean(chosen, axis=0)
    return found


def main() -> None:
    warnings.simplefilter("ignore")
    for job in sys.argv[1:] or ["small:semeval"]:
        figures = measure(*job.split(":"))
        print(
            job, " | ".join(f"{name}: {value:.4f}" for name, value in figures.items()), flush=True
        )


if __name__ == "__main__":
    main()
