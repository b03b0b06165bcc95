"""SciPy's functions of these names, which scoring would otherwise wait for SciPy to import."""

import numpy as np


def softmax(logits: np.ndarray, axis: int | None = None) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=axis, keepdims=True))
    return odds / odds.sum(axis=axis, keepdims=True)


def expit(logits: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):  # 1 / inf is the right answer
        return 1 / (1 + np.exp(-logits))


def entr(shares: np.ndarray) -> np.ndarray:
    return -shares * np.log(np.where(shares > 0, shares, 1))
