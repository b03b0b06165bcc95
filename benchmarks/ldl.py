"""The eight label-distribution baselines beside python-ldl's, on the pipeline's CNN features.

Run `dvc repro edl_cnn@semeval` first.
"""

import os
import warnings
from functools import partial

import numpy as np

from benchmarks.common import format_seconds, record, timed
from emodist import baselines
from emodist.evaluation.metrics import mean_metrics
from emodist.stages.artifacts import Artifacts
from emodist.text.vectors import WordTable

# python-ldl's class, and the settings of its constructor and its `fit` that match ours.
PEERS = {
    "pt_bayes": ("PT_Bayes", {}, {}),
    "pt_svm": ("PT_SVM", {}, {}),
    "aa_knn": ("AA_KNN", {"k": 4}, {}),
    "aa_bp": ("AA_BP", {}, {}),
    "sa_ldsvr": ("LDSVR", {}, {}),
    "sa_iis": ("SA_IIS", {}, {"max_iterations": 10}),
    "sa_bfgs": ("SA_BFGS", {}, {}),
    "sa_cpnn": ("CPNN", {"n_hidden": 50}, {"epochs": 100}),
}


def main() -> None:
    os.environ["KERAS_BACKEND"] = "torch"
    warnings.simplefilter("ignore")
    from pyldl import algorithms

    data = Artifacts("semeval")
    texts, truth = data.load_texts().to_numpy(), data.load_distributions().to_numpy()
    splits = list(
        zip(data.load_splits(), data.load_arrays("features/edl_cnn")["matrix"], strict=True)
    )[:3]

    def ours(method, split, features):
        model = baselines.import_method(method)(
            WordTable.from_words(texts, features).lookup, split.seed
        )
        return model.fit(texts[split.labelled], truth[split.labelled]).predict(texts[split.test])

    def theirs(method, split, features):
        name, settings, training = PEERS[method]
        model = getattr(algorithms, name)(**settings, random_state=split.seed)
        model.fit(features[split.labelled], truth[split.labelled], **training)
        return model.predict(features[split.test])

    def measure(side, method):
        runs = [(s, *timed(partial(side, method, s, features))) for s, features in splits]
        kl = np.mean([mean_metrics(truth[s.test], predicted)["kl"] for s, _, predicted in runs])
        return f"{kl:.3f}", format_seconds(np.median([seconds for _, seconds, _ in runs]))

    rows = ([f"`{x}`", *measure(ours, x), *measure(theirs, x)] for x in PEERS)
    record("ldl", ["Method", "KL", "Time", "`python-ldl`'s KL", "Time"], rows)


if __name__ == "__main__":
    main()
