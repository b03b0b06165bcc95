"""Predictions as the columns that `emodist predict` writes and `predict_frame` returns."""

import numpy as np
import pandas as pd


def name_added_columns(labels: list[str]) -> list[str]:
    return [*(f"p_{label}" for label in labels), "dominant", "intensity", "uncertainty"]


def tabulate_predictions(
    labels: list[str], numbers: np.ndarray, index: pd.Index | None, neutral_below: float
) -> pd.DataFrame:
    """From rows of a mix, its intensity and its uncertainty. A mix of zeros leaves a row empty."""
    mix, scored = numbers[:, :-2], numbers[:, :-2].any(axis=1)
    *shares, intensity, uncertainty = np.where(scored, numbers.round(8).T, np.nan)
    strongest = np.where(intensity < neutral_below, -1, mix.argmax(axis=1))
    dominant = np.where(scored, np.array([*labels, "none"], object)[strongest], None)
    columns = [*shares, dominant, intensity, uncertainty]
    return pd.DataFrame(dict(zip(name_added_columns(labels), columns, strict=True)), index)
