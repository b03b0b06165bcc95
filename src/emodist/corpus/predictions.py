"""Predictions as records, and as the columns that `predict` and `predict_frame` add to a table."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


class Details(NamedTuple):
    """A row for each text. One that is blank, or not in the encoder's language, has a mix of 0."""

    mix: np.ndarray  # (texts, labels)
    intensity: np.ndarray  # from 0, no emotion, to 1
    uncertainty: np.ndarray  # the KL divergence to expect between people's ratings and the mix


class PredictionSchema:
    """What a fitted model predicts of each text."""

    labels_: list[str]

    @property
    def has_mix_(self) -> bool:
        """False for a model of one score, or of a scale that starts below 0."""
        return True

    @property
    def has_scores_(self) -> bool:
        """Whether it predicts each label's rating, on the scale of those that it learned from."""
        return False

    @property
    def neutral_below(self) -> float:
        """The intensity below which a text's `dominant` is `none`."""
        return 0

    def make_records(self, count: int) -> np.ndarray:
        """For so many texts, none yet scored. A mix or scores that it lacks have no columns."""
        shares, scores = (len(self.labels_) * x for x in (self.has_mix_, self.has_scores_))
        fields: list[Any] = [("mix", float, (shares,)), ("intensity", float)]
        fields += [("uncertainty", float), ("scores", float, (scores,))]
        fields += [("language", "U2"), ("scored", bool)]
        records = np.zeros(count, np.dtype(fields, align=True))
        records["scores"] = np.nan
        return records

    def tabulate(self, records: np.ndarray, index: "pd.Index | None" = None) -> "pd.DataFrame":
        """A text that is not scored has its language, and is otherwise empty."""
        import pandas as pd  # not at the top: the numerical core imports without it

        def tidy(field: str) -> np.ndarray:
            return np.where(records["scored"], records[field].round(8).T, np.nan)

        missing = np.array(None)
        labels, columns = self.labels_, dict[str, np.ndarray]()
        if records["mix"].shape[1]:
            intensity, names = tidy("intensity"), np.array([*labels, "none"], object)
            strongest = np.where(intensity < self.neutral_below, -1, records["mix"].argmax(axis=1))
            columns |= {f"p_{label}": x for label, x in zip(labels, tidy("mix"), strict=True)}
            columns["dominant"] = np.where(records["scored"], names[strongest], missing)
            columns |= {"intensity": intensity, "uncertainty": tidy("uncertainty")}
        if records["scores"].shape[1]:
            columns |= {
                f"score_{label}": x for label, x in zip(labels, tidy("scores"), strict=True)
            }
        columns["language"] = np.where(records["language"] != "", records["language"], missing)
        return pd.DataFrame(columns, index)
