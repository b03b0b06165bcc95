"""What the prior expects of a user's labels, going by their names."""

import numpy as np

from emodist.corpus.emotion_words import meaning
from emodist.transfer.emotions import FAMILIES, SIX


def hints(labels: list[str], names: list[str], heads: np.ndarray) -> np.ndarray:
    """Two guesses (rows, labels, 2) at each label's logit, from the prior's `heads` and `names`.

    The first is from its family among the six, the second from a head for that very emotion. Each
    is 0 where the prior has nothing to say.
    """
    found = np.zeros((len(heads), len(labels), 2))
    for column, name in enumerate(map(meaning, labels)):
        if families := [i for i, family in enumerate(SIX) if name in FAMILIES[family].split()]:
            found[:, column, 0] = np.log(len(SIX) * heads[:, families].mean(axis=1) + 1e-3)
        if name not in SIX and f"goemotions:{name}" in names:
            found[:, column, 1] = np.log(heads[:, names.index(f"goemotions:{name}")] + 1e-4)
    return found
