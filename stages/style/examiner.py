"""The judge, probes and language model that params.yaml asks for."""

import numpy as np

from emodist.hardware import pick_device
from emodist.stages.common import Params
from emodist.style.pretrained import LanguageModel
from emodist.style.study import Examiner
from emodist.style.training import fast_precision
from emodist.text.encoder import SentenceEncoder
from stages.style.files import read_rows


def examiner(params: Params, corpus: str) -> Examiner:
    settings, device = dict(params["evaluate"]), pick_device("auto")
    encoder = SentenceEncoder(settings.pop("judge"))

    def features(texts: list[str]) -> np.ndarray:
        with fast_precision(device):
            return encoder.encode(texts)

    language_model = LanguageModel(settings.pop("language_model"), device)
    return Examiner(read_rows(corpus), features, language_model, **settings)
