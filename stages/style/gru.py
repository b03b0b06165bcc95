"""The GRU autoencoder, on a corpus's own word vectors."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from emodist.style.vae.model import StyleVAE
from emodist.text.vectors import WordTable
from stages.style.files import folder
from stages.style.fitting import fit


def fit_gru(settings: Mapping[str, Any], corpus: str, name: str) -> None:
    with np.load(folder(corpus) / "vectors.npz") as saved:
        vectors = WordTable.of(saved["words"].tolist(), saved["matrix"])
    fit(StyleVAE(vectors), settings, corpus, name)
