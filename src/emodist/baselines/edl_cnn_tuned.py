"""The control that the paper lacks: EDL-CNN, trained for as long as cross-validation advises."""

from copy import copy

import numpy as np
import torch

from emodist.baselines.edl_cnn import EDLCNN, CNNTrainer
from emodist.errors import InputError
from emodist.estimator import DistributionEstimator
from emodist.evaluation.metrics import mean_metrics
from emodist.hardware import reporting_gpu_memory
from emodist.seeds import Stream, resolve_seed
from emodist.settings import Device, RandomState, check_settings
from emodist.text.vector_sources import open_vectors

FOLDS = 5
STRIDE, PATIENCE, MAX_EPOCHS = 10, 100, 1000  # in epochs


class TunedCNN(DistributionEstimator):
    """`cnn` gives every setting but the epochs and the seed. Without one, `device` counts.

    After `fit`: `losses_`, the held-out KL at each number of epochs tried, and `cnn_`, refitted on
    all the labelled rows with the best of them.
    """

    def __init__(
        self, cnn: EDLCNN | None = None, random_state: RandomState = 0, device: Device = "auto"
    ) -> None:
        self.cnn = cnn
        self.random_state = random_state
        self.device = device

    @reporting_gpu_memory()
    @torch.inference_mode()
    def _fit(self, texts: list[str], distributions: np.ndarray, unlabelled: list[str]) -> None:
        if len(texts) < 2:
            raise InputError("Cross-validation needs at least 2 labelled texts.")
        cnn, seed = copy(self.cnn or EDLCNN(device=self.device)), resolve_seed(self.random_state)
        check_settings(cnn)
        vectors = open_vectors(cnn.vectors, cnn.device)
        cnn.set_params(vectors=vectors, epochs=MAX_EPOCHS, random_state=seed)

        # The folds train side by side, so they are of one size. Each order ends in its own fold.
        folds, shuffled = (
            min(FOLDS, len(texts)),
            Stream.FOLDS.generator(seed).permutation(len(texts)),
        )
        held = len(texts) // folds
        orders = np.stack([np.roll(shuffled, fold * held) for fold in range(folds)])
        trainer = CNNTrainer(cnn, texts, distributions, orders, len(texts) - held)
        truth = distributions[orders[:, -held:].ravel()]

        self.losses_: dict[int, float] = {}
        for epochs in range(STRIDE, MAX_EPOCHS + 1, STRIDE):
            trainer.advance(STRIDE)
            self.losses_[epochs] = mean_metrics(truth, np.vstack(trainer.predict_held_out()))["kl"]
            best = min(self.losses_, key=self.losses_.__getitem__)
            if epochs - best >= PATIENCE:
                break
        self.cnn_ = cnn.set_params(epochs=best).fit(texts, distributions)

    def _predict(self, texts: list[str]) -> np.ndarray:
        return self.cnn_.predict(texts)


ESTIMATOR = TunedCNN
