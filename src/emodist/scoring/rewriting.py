"""A style model as a function from a part's texts to their rewrites."""

import numpy as np
import pandas as pd

from emodist.style.rewriter import Rewriter, make_rewrite_records, tabulate_rewrites


class RewriteScorer:
    activity = "Rewriting"
    rows_at_once = 1 << 8  # under half a minute of work

    def __init__(self, model: Rewriter, target: np.ndarray) -> None:
        self._model, self._target = model, target
        self._rows = self._changed = 0

    def __call__(self, texts: list[str]) -> np.ndarray:
        return self._model.rewrite_rows(texts, self._model.find_readable(texts), self._target)

    def tabulate(self, records: np.ndarray, index: pd.Index | None) -> pd.DataFrame:
        """Every part passes here once, whichever run made its records."""
        self._rows += len(records)
        self._changed += records["changed"].sum()
        return tabulate_rewrites(records, index)

    def make_example(self) -> pd.DataFrame:
        return tabulate_rewrites(make_rewrite_records(["text"]), None)

    def summarise(self) -> str:
        others = " The others need no change, or none that keeps their facts was found."
        changed = f"{self._changed:,} of {self._rows:,} texts are changed."
        return changed + others * bool(self._changed < self._rows and self._model.keeps_facts)
