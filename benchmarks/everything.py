"""Time and peak memory of each command and stage: at the least size, the usual, and ten times it.

Each figure has a process of its own. From Python, the clock starts once the encoder is loaded.
Arguments choose among `commands`, `stages` and `extremes`.
"""

import shlex
import sys
import tempfile
from pathlib import Path

import pandas as pd
from dvc.repo import Repo
from networkx import dfs_postorder_nodes

from benchmarks.processes import EMODIST, Cost, comments, cost_of

# The sizes, the command, and the same job from Python.
_JOBS = {
    "fit": ((3, 125, 1250), "fit {} -o model", "EmotionModel().fit(texts, scores)"),
    "predict": ((1, 1000, 10_000), "predict {} -o out.csv", "prior.predict_details(texts)"),
    "suggest": ((1, 1000, 10_000), "suggest {}", "EmotionModel().suggest(texts)"),
    "evaluate": ((15, 125, 1250), "evaluate {}", "cross_val_score(EmotionModel(), texts, scores)"),
}
_READY = """
import pandas as pd
from sklearn.model_selection import cross_val_score
from emodist import EmotionModel
scores = pd.read_csv("rows.csv")
texts, prior = scores.pop("text").tolist(), EmotionModel.pretrained()
prior.predict(["ready"])
"""
_TENSOR = """
from benchmarks.common import synthetic
from emodist.meta.cp import cp_als
from emodist.meta.tensor import cooccurrences
from emodist.text.tokens import tokenize
texts = synthetic(100_000).texts
"""


def from_python(setup: str, job: str, folder: Path | None = None) -> Cost:
    script = f"{setup}\nfrom time import perf_counter as now\nt = now()\n{job}\nprint(now() - t)"
    cost = cost_of(sys.executable, "-c", script, folder=folder)
    return cost._replace(seconds=float(cost.output))


def show(title: str, *costs: Cost) -> None:
    cells = [f"{x.seconds:.{1 if x.seconds > 1 else 2}f} s, {x.gigabytes:.2f} GB" for x in costs]
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def both_ways(job: str, rows: pd.DataFrame, folder: Path) -> tuple[Cost, Cost]:
    _, command, call = _JOBS[job]
    (rows if "scores" in call else rows["text"]).to_csv(folder / "rows.csv", index=False)
    shell = cost_of(*EMODIST, *command.format("rows.csv").split(), folder=folder)
    return shell, from_python(_READY, call, folder)


def commands(rows: pd.DataFrame, folder: Path) -> None:
    for job, (sizes, *_) in _JOBS.items():
        for size in sizes:
            show(f"`{job}` | {size:,}", *both_ways(job, rows[:size], folder))


def stages(rows: pd.DataFrame, folder: Path) -> None:
    """Those of a study that `emodist init` makes, in DVC's order, but without DVC's own time."""
    costs: dict[str, list[Cost]] = {}
    for size in 20, 125, 1250:
        rows[:size].to_csv(folder / "rows.csv", index=False)
        study = folder / f"study{size}"
        cost_of(*EMODIST, "init", study, "--corpus", folder / "rows.csv")
        with Repo(str(study)) as repository:
            plan = list(dfs_postorder_nodes(repository.index.graph))
        for stage in plan:
            cost = cost_of(sys.executable, *shlex.split(stage.cmd)[1:], folder=study)
            name = stage.name.replace("@rows-", " ").removesuffix("@rows")
            costs.setdefault(name, []).append(cost)
    for name, found in costs.items():
        show(f"`{name}`", *found)


def extremes(rows: pd.DataFrame, folder: Path) -> None:
    for count, each in (100, 80), (1, 8000):
        long = rows["text"][: count * each].groupby(lambda n, each=each: n // each).agg(" ".join)
        words = long.str.split().map(len).mean()
        show(
            f"`predict` | {count} of {words:,.0f} words",
            *both_ways("predict", long.to_frame(), folder),
        )
    tensor = "tensor = cooccurrences(tokenize(texts), 5)"
    show("the tensor | 100,000", from_python(_TENSOR, tensor))
    show(
        "CP-ALS | 100,000",
        from_python(_TENSOR + tensor, "cp_als(tensor, rank=5, max_sweeps=200, tolerance=1e-4)"),
    )


def main() -> None:
    rows, jobs = comments(), {x.__name__: x for x in (commands, stages, extremes)}
    for name in sys.argv[1:] or jobs:
        with tempfile.TemporaryDirectory() as folder:
            jobs[name](rows, Path(folder))


if __name__ == "__main__":
    main()
