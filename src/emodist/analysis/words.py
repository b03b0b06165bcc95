"""Which words matter across many texts, from a table of each word's effects."""

import pandas as pd

from emodist.corpus.tables import normalise_name


def sum_effects_by_word(effects: pd.DataFrame) -> pd.DataFrame:
    """From `model.explain`'s table: a row a word, in any case, and a column a label."""
    columns = [name for name in effects.columns if name.startswith("effect_")]
    totals = effects[columns].groupby(effects["word"].map(normalise_name)).sum()
    return totals.rename(columns=lambda name: name.removeprefix("effect_"))


def pick_top_words(weights: pd.Series, count: int) -> dict[str, float]:
    """The heaviest, each as a fraction of the first. A word must weigh over a tenth of that."""
    top = weights[weights > max(weights.max() / 10, 0)].nlargest(count)
    return {str(word): weight / top.max() for word, weight in top.items()}
