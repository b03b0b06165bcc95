"""`emodist compare`"""

import shlex
from argparse import Namespace
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from emodist.analysis.rated import read_rated_files
from emodist.analysis.strata import Population
from emodist.cli.common import get_layout, get_model_settings, say
from emodist.cli.suggest import open_population
from emodist.corpus.layout import join_names
from emodist.corpus.output import require_writable, write_table
from emodist.errors import InputError
from emodist.loading import load

if TYPE_CHECKING:
    from emodist.analysis.comparison import Comparison

_DIGITS = 6  # significant ones
_LISTED = 8  # differences


def run(options: Namespace) -> None:
    inputs = [options.file, *options.rated]
    if options.output:
        require_writable(options.output, inputs)
    if options.report:
        require_writable(options.report, inputs, [".html", ".htm"])
    if options.figures and options.figures.exists() and not options.figures.is_dir():
        raise InputError(f"{options.figures} is a file, and --figures needs a folder.")
    population, fitted_on = open_population(options)
    say(*population.source.notes)
    model: Any = load(options.model, **get_model_settings(options)) if options.model else None
    layout = get_layout(options).fill_from(fitted_on.keep_scale())
    wanted = options.labels or (model.labels_ if model else [])
    tables = read_rated_files(options.rated, population, layout, wanted)

    from emodist.analysis.choice import Settings
    from emodist.analysis.comparison import run_comparison

    names = "labels", "random", "measure", "encoder", "device", "seed"
    settings = Settings(model=model, **{name: getattr(options, name) for name in names})
    result = run_comparison(population, tables, settings, say)
    sheet = next(x for n in count(1) if not Path(x := f"sample{n}.xlsx").exists())
    if result.needed:
        result = replace(result, command=_write_command(options, population, result, sheet))
    write_table(_tidy(result.table), options.output, options.raw)
    say(*_summarise(result))
    if options.report or options.figures:
        from emodist.report.comparison import write_comparison

        write_comparison(result, options.report, options.figures)
        written = {"The report is": options.report, "The figures are in": options.figures}
        say(*(f"{what} {path}." for what, path in written.items() if path))
    if result.command:
        files = shlex.join([*(options.rated or [x.name for x in tables]), sheet])
        say(
            f"To get the missing intervals, draw {result.needed:,} texts to rate:",
            f"    {result.command}",
            f"Then compare again, with --rated {files}",
        )


def _write_command(
    options: Namespace, population: Population, result: "Comparison", sheet: str
) -> str:
    layout = get_layout(options)
    if not result.rated_files and not result.training:  # or `suggest` could not know them
        layout = replace(layout, labels=layout.labels or result.labels)
    words = ["emodist", "suggest", options.file, "--random"]
    for name in "by", "time", "every", "dates", "model":
        words += [f"--{name}", str(getattr(options, name))] if getattr(options, name) else []
    if result.rated_files:
        words += ["--rated", *result.rated_files]
    elif result.training and options.rated:  # the new sheet must agree with files it is not given
        words += ["--labels", join_names(result.labels)] * (not layout.labels)
        layout = layout.fill_from(
            replace(layout, floor=result.model.floor, ceiling=result.model.ceiling)
        )
    parts = shlex.join(words), layout.format_options(), f"-n {result.needed} -o {sheet}"
    return " ".join(filter(None, parts))


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    floats = table.select_dtypes(float).map(lambda x: float(f"{x:.{_DIGITS}g}"))
    marks = table["significant"].astype("boolean").where(table["p_adjusted"].notna())
    return table.assign(**floats, significant=marks)


def _summarise(result: "Comparison") -> list[str]:
    table = result.table.dropna(subset="estimate")
    if table.empty:
        return []
    lines = [f"The {result.measure}s are corrected by {result.rated:,} texts rated at random."]
    tested = table[table["against"] != ""]
    if len(tested):
        marked = tested[tested["significant"]].sort_values("p_adjusted", kind="stable")
        lines.append(
            f"Differences that hold after Holm's correction: {len(marked):,} of {len(tested):,}."
        )
        lines += [_describe(row, result) for row in marked.head(_LISTED).to_dict("records")]
    more = (tested if len(tested) else table)["more_to_halve"]
    if more.notna().mean() > 0.5:
        typical = int(more.astype(float).fillna(float("inf")).quantile(0.5, "higher"))
        lines.append(f"To halve a typical interval, rate {typical:,} more of its texts at random.")
    else:
        lines.append("Halving the intervals would take more texts, and not just more ratings.")
    return lines


def _describe(row: dict[Any, Any], result: "Comparison") -> str:
    sign, period = 1 if row["estimate"] > 0 else -1, row.get("period") if result.by else ""
    higher, lower = (row["group"], row["against"])[::sign]
    share = result.measure == "share"
    gap, low, high = (
        f"{x * 100:.1f}" if share else f"{x:.3g}"
        for x in (abs(row["estimate"]), *sorted([sign * row["low"], sign * row["high"]]))
    )
    return (
        f"    {row['label']}: {higher} is above {lower}{f' in {period}' if period else ''} by "
        f"{gap}{' percentage points' * share} (95% interval {low} to {high})"
    )
