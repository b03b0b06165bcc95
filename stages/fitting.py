"""Run an estimator on every split."""

from collections.abc import Callable

from tqdm import tqdm

from emodist.estimator import DistributionEstimator
from stages.artifacts import Artifacts


def predict_splits(
    data: Artifacts, method: str, for_seed: Callable[[int], DistributionEstimator]
) -> None:
    texts, truth = data.texts().to_numpy(), data.distributions().to_numpy()
    predictions = [
        for_seed(seed).fit(texts[labelled], truth[labelled], texts[test]).predict(texts[test])
        for seed, labelled, test in tqdm(data.splits(), method, unit="split", delay=1)
    ]
    data.save_predictions(method, predictions)
