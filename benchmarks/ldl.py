"""The eight label-distribution baselines beside python-ldl's, on the pipeline's CNN features.

Run `dvc repro edl_cnn@semeval` first.
"""

import os
import warnings
from functools import partial

import numpy as np

from benchmarks.common import timed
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
    texts, truth = data.texts().to_numpy(), data.distributions().to_numpy()
    splits = list(zip(data.splits(), data.arrays("features/edl_cnn")["matrix"], strict=True))[:3]

    def ours(method, split, features):
        model = baselines.find(method)(WordTable.of(texts, features).lookup, split.seed)
        return model.fit(texts[split.labelled], truth[split.labelled]).predict(texts[split.test])

    def theirs(method, split, features):
        name, settings, training = PEERS[method]
        model = getattr(algorithms, name)(**settings, random_state=split.seed)
        model.fit(features[split.labelled], truth[split.labelled], **training)
        return model.predict(features[split.test])

    for method in PEERS:
        print(f"{method:10}", end="")
        for side in ours, theirs:
            runs = [(s, *timed(partial(side, method, s, features))) for s, features in splits]
            kl = np.mean([mean_metrics(truth[s.test], found)["kl"] for s, _, found in runs])
            seconds = np.median([seconds for _, seconds, _ in runs])
            print(f"  {side.__name__:6} KL {kl:6.3f} {seconds:6.2f} s", end="", flush=True)
        print()


if __name__ == "__main__":
    main()
