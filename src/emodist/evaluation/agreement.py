"""How well raters agree with each other, and whether the model does as well as one of them.

Every function takes `by_rater`: a column a label, and a row for each `text` and `rater`, which are
its index. NaN is no answer, and a rater called "" is one whose name is not known.
"""

import shlex
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

MIN_TEXTS = 10  # that have two ratings or more; and for a rater, to be judged on their own
_RATERS_SHOWN = 12


class Agreement(NamedTuple):
    texts: int  # that have two ratings or more
    labels: pd.DataFrame  # by label: `alpha`, `low`, `high`; with a model, `rater_r` and `model_r`
    raters: pd.DataFrame  # by name: `texts` shared, `r` with the others, `mean` rating, `fault`
    gap: tuple[float, float, float] | None  # mean `model_r` less mean `rater_r`, and its interval


def measure_agreement(
    by_rater: pd.DataFrame, predicted: pd.DataFrame | None = None
) -> Agreement | None:
    """None where too few texts have several raters.

    `predicted` has the model's out-of-fold scores, indexed by `text`, for some or all of the texts.
    """
    shared = _keep_shared(by_rater)
    texts = shared.index.unique("text").size
    # Without names, a few repeats are more likely to be copies of a row than second opinions.
    is_anonymous = (by_rater.index.get_level_values("rater") == "").all()
    if texts < MIN_TEXTS or (is_anonymous and 2 * texts < by_rater.index.unique("text").size):
        return None
    labels, raters, gap = estimate_alpha(shared), _judge_raters(shared), None
    if predicted is not None:
        # A faulty rater would make the model look good.
        sound = _keep_shared(_drop_raters(shared, raters.index[raters["fault"] != ""]))
        sound = sound[sound.index.isin(predicted.dropna(how="all").index, level="text")]
        if sound.index.unique("text").size >= MIN_TEXTS:
            correlations, gap = _compare_with_one_rater(sound, predicted)
            labels = labels.join(correlations)
    return Agreement(texts, labels, raters, gap)


def estimate_alpha(by_rater: pd.DataFrame) -> pd.DataFrame:
    """Krippendorff's alpha for interval data, and its 95% interval. Ticks give the nominal one.

    With squared differences, both disagreements are sums of squares, and alpha is an intraclass
    correlation. The interval is a jackknife's over the texts, on Fisher's z scale. It is never
    narrower than for normal ratings: a sample may lack the few texts that show a rare label.
    """
    by_text = (by_rater - by_rater.min()).groupby(level="text")
    count, total, variance = by_text.count(), by_text.sum(), by_text.var()
    terms = count, total, (count - 1) * variance + total**2 / count, count * variance

    def compute(sums: np.ndarray) -> np.ndarray:
        count, total, squares, within = sums
        return np.asarray(1 - (within / count) / _variance(count, total, squares))

    alpha, error = _jackknife([x.where(count > 1, 0) for x in terms], compute)
    texts = (count > 1).sum().where(lambda x: x > 1)
    raters = count.where(count > 1).mean()
    above, below = (1 + (raters - 1) * alpha).clip(1e-6), np.maximum(1 - alpha, 1e-6)
    normal_error = np.sqrt(2 / (texts - 1) + 2 / (texts * (raters - 1)))
    error = np.maximum(error * raters / (above * below), normal_error)  # of log(above / below)
    margin = (special.stdtrit(texts - 1, 0.975) * error).clip(upper=50)
    low, high = (1 - raters / (above / below * np.exp(x) + raters - 1) for x in (-margin, margin))
    limits = {"low": np.minimum(low, alpha), "high": np.maximum(high, alpha)}
    return pd.DataFrame({"alpha": alpha, **limits})


def find_disputed(by_rater: pd.DataFrame, count: int) -> pd.Index:
    """The texts on which the raters are furthest apart, the worst first."""
    spread = by_rater.groupby(level="text").var().sum(axis=1)
    return spread[spread > 0].nlargest(count).index


def _keep_shared(by_rater: pd.DataFrame) -> pd.DataFrame:
    answered = by_rater.dropna(how="all")
    return answered[answered.index.get_level_values("text").duplicated(keep=False)]


def _drop_raters(by_rater: pd.DataFrame, names: pd.Index | list[str]) -> pd.DataFrame:
    return by_rater[~by_rater.index.isin(names, level="rater")]


def _average_others(by_rater: pd.DataFrame) -> pd.DataFrame:
    by_text = by_rater.groupby(level="text")
    others = by_text.transform("count") - 1
    return (by_text.transform("sum") - by_rater) / others.where(others > 0)


def _standardise(tables: list[pd.DataFrame], groups: pd.Index) -> list[pd.DataFrame]:
    """z-scores in each group, whose mean product is then Pearson's r. They have the same NaN."""
    known = np.all([x.notna() for x in tables], axis=0)
    scores = []
    for table in (x.where(known) for x in tables):
        by_group = table.groupby(groups)
        spread = by_group.transform("std", ddof=0)
        scores.append((table - by_group.transform("mean")) / spread.where(spread > 1e-9))
    known = np.all([x.notna() for x in scores], axis=0)
    return [x.where(known) for x in scores]


def _correlate_raters(by_rater: pd.DataFrame) -> pd.DataFrame:
    """Each named rater against the mean of the others. `r` is the mean over the labels."""
    shared = _keep_shared(by_rater)
    names = shared.index.get_level_values("rater")
    own, others = _standardise([shared, _average_others(shared)], names)
    raters = pd.DataFrame(
        {
            "texts": names.value_counts(),
            "r": (own * others).groupby(names).mean().mean(axis=1),
            "mean": shared.groupby(names).mean().mean(axis=1),
        }
    )
    return raters.drop("", errors="ignore")


def _judge_raters(shared: pd.DataFrame) -> pd.DataFrame:
    """A faulty rater drags the others' r down, so each is set aside before the next is judged."""
    raters = _correlate_raters(shared).assign(fault="")
    names = shared.index.get_level_values("rater")

    def varies(table: pd.DataFrame) -> pd.Series:
        return (table.groupby(names).std() > 1e-9).any(axis=1).reindex(raters.index)

    constant = ~varies(shared) & varies(_average_others(shared)) & (raters["texts"] >= MIN_TEXTS)
    raters.loc[constant, "fault"] = "constant"
    while len(rest := _correlate_raters(_drop_raters(shared, raters.index[raters["fault"] != ""]))):
        raters.loc[rest.index, "r"] = rest["r"]
        rest = rest[rest["texts"] >= MIN_TEXTS]
        z = np.arctanh(rest["r"].clip(-0.999, 0.999)) * np.sqrt(rest["texts"] - 3)  # Fisher's
        if (opposed := z[z < special.ndtri(0.05)]).empty:
            break
        # Two who share their texts with nobody else have one r, and either may be right.
        if len(opposed) == 2 and np.isclose(*opposed):
            raters.loc[opposed.index, "fault"] = "opposed"
        else:
            raters.loc[rest["r"][opposed.index].idxmin(), "fault"] = "reversed"
    return raters


def _compare_with_one_rater(
    shared: pd.DataFrame, predicted: pd.DataFrame
) -> tuple[pd.DataFrame, tuple[float, float, float] | None]:
    """Both against the mean of the other raters, on each rater's own texts."""
    texts, names = (shared.index.get_level_values(x) for x in ("text", "rater"))
    model = predicted.reindex(index=texts, columns=shared.columns).set_axis(shared.index)
    counts = names.value_counts()
    groups = names.where(counts[names] >= MIN_TEXTS, "")  # the rest are as one
    own, guess, target = _standardise([shared, model, _average_others(shared)], groups)
    terms = [target.notna(), target, target**2]
    terms += [term for x in (own, guess) for term in (x, x**2, x * target)]
    by_text = [x.groupby(texts).sum() for x in terms]

    def correlate(sums: np.ndarray) -> np.ndarray:
        count, target, target_squares = sums[:3]
        total, squares, products = sums[3::3], sums[4::3], sums[5::3]
        covariance = (products - total * target / count) / (count - 1)
        spreads = _variance(count, total, squares) * _variance(count, target, target_squares)
        return np.asarray(covariance / np.sqrt(spreads))

    def compute_gap(sums: np.ndarray) -> np.ndarray:
        rater, model = correlate(sums)
        return np.asarray(np.nanmean(model - rater, axis=-1))

    gap, error = map(float, _jackknife(by_text, compute_gap))
    margin = error * float(special.stdtrit(len(by_text[0]) - 1, 0.975))
    with np.errstate(divide="ignore", invalid="ignore"):
        correlations = correlate(np.sum(by_text, axis=1))
    table = pd.DataFrame(correlations.T, shared.columns, ["rater_r", "model_r"])
    return table, None if np.isnan(gap) else (gap, gap - margin, gap + margin)


def _variance(count: np.ndarray, total: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """NaN where nothing varies."""
    deviations = squares - total**2 / count
    return np.where(deviations > 1e-9 * squares, deviations / (count - 1), np.nan)


def _jackknife(
    terms: list[pd.DataFrame], statistic: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """A statistic of the terms' sums over their rows, and its standard error."""
    rows = np.array(terms, float)
    sums = rows.sum(axis=1, keepdims=True)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # NaN is expected
        spread = np.nanstd(statistic(sums - rows), axis=0)
        return statistic(sums)[0], spread * np.sqrt(rows.shape[1] - 1)


def describe_faults(agreement: Agreement, column: str | None = None) -> list[str]:
    """A warning for each faulty rater. `column` is the file's column of raters, if it has one."""
    raters, lines = agreement.raters, []

    def advise(name: str) -> str:
        option = f"--where {shlex.quote(f'{column}!={name}')}"
        return f" To leave their ratings out, give {option}." if column else ""

    for name, fault, r, texts in raters[["fault", "r", "texts"]].itertuples():
        if fault == "constant":
            lines.append(
                f"{name} gave the same answers to all {texts:,} shared texts.{advise(name)}"
            )
        elif fault == "reversed":
            lines.append(
                f"{name} rates against the other raters (r = {r:.2f}), and may have used the scale "
                f"backwards.{advise(name)}"
            )
    if len(pair := raters[raters["fault"] == "opposed"].sort_values("mean")):
        lower, higher = pair.index
        lines.append(
            f"{lower} and {higher} rate in opposite directions (r = {pair['r'].mean():.2f}), so "
            f"one of them may have used the scale backwards. {higher} gives the higher ratings."
            + advise(higher)
        )
    return lines


def describe_model(agreement: Agreement) -> str | None:
    """The answer to "is the model good enough?"."""
    if not agreement.gap:
        return None
    (gap, low, high), means = agreement.gap, agreement.labels.mean()
    if low > 0:
        verdict = "The model agrees with the raters better than one rater does"
    elif high < 0:
        verdict = "The model agrees with the raters less well than one rater does"
    else:
        verdict = "These ratings show no clear difference between the model and one rater"
    return (
        f"{verdict}: r = {means['model_r']:.2f} for the model and {means['rater_r']:.2f} for a "
        f"rater, each against the other raters' mean (a difference of {gap:+.2f}, 95% interval "
        f"{low:+.2f} to {high:+.2f})."
    )


def format_agreement(agreement: Agreement) -> str:
    """For the terminal. The warnings are `describe_faults`."""
    labels = agreement.labels
    table = labels.map(format_coefficient)
    table["low"] = (table["low"] + " to " + table.pop("high")).where(labels["low"].notna(), "")
    titles = {"low": "95% interval", "rater_r": "one rater's r", "model_r": "the model's r"}
    lines = [
        f"The raters' agreement on {agreement.texts:,} texts (Krippendorff's alpha: 1 is perfect, "
        "0 is chance):",
        table.rename(columns=titles).rename_axis(index=None, columns=None).to_string(col_space=7),
    ]
    raters = agreement.raters[agreement.raters["texts"] >= MIN_TEXTS]["r"].dropna().sort_values()
    if len(raters) > 2:  # two raters have one r
        listed = ", ".join(f"{name} {r:.2f}" for name, r in raters[:_RATERS_SHOWN].items())
        more = f", and {len(raters) - _RATERS_SHOWN:,} higher" * (len(raters) > _RATERS_SHOWN)
        lines.append(f"Each rater against the others (r): {listed}{more}.")
    return "\n".join(filter(None, [*lines, describe_model(agreement)]))


def format_coefficient(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.2f}"
