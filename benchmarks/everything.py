"""Time and peak memory of each command and stage: at the least size, the usual, and ten times it.

Each figure has a process of its own. From Python, the clock starts once the encoder is loaded.
Arguments choose among `commands` and `stages`.
"""

import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from dvc.repo import Repo
from networkx import dfs_postorder_nodes

from benchmarks.common import format_seconds, record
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
from emodist.meta.tensor import count_cooccurrences
from emodist.text.tokens import tokenize
texts = synthetic(100_000).texts
"""


def from_python(setup: str, job: str, folder: Path | None = None) -> Cost:
    script = f"{setup}\nfrom time import perf_counter as now\nt = now()\n{job}\nprint(now() - t)"
    cost = cost_of(sys.executable, "-c", script, folder=folder)
    return cost._replace(seconds=float(cost.output))


def describe(*costs: Cost) -> list[str]:
    return [f"{format_seconds(x.seconds)}, {x.gigabytes:.2f} GB" for x in costs]


def both_ways(job: str, rows: pd.DataFrame, folder: Path) -> tuple[Cost, Cost]:
    _, command, call = _JOBS[job]
    (rows if "scores" in call else rows["text"]).to_csv(folder / "rows.csv", index=False)
    shell = cost_of(*EMODIST, *command.format("rows.csv").split(), folder=folder)
    return shell, from_python(_READY, call, folder)


def time_commands(rows: pd.DataFrame, folder: Path) -> Iterator[list[str]]:
    for job, (sizes, *_) in _JOBS.items():
        for size in sizes:
            yield [f"`{job}`", f"{size:,}", *describe(*both_ways(job, rows[:size], folder))]
    for count, each in (100, 80), (1, 8000):
        long = rows["text"][: count * each].groupby(lambda n, each=each: n // each).agg(" ".join)
        texts = f"{count} of {long.str.split().map(len).mean():,.0f} words"
        yield ["`predict`", texts, *describe(*both_ways("predict", long.to_frame(), folder))]
    tensor = "tensor = count_cooccurrences(tokenize(texts), 5)"
    decompose = "cp_als(tensor, rank=5, max_sweeps=200, tolerance=1e-4)"
    yield ["the tensor", "100,000", "", *describe(from_python(_TENSOR, tensor))]
    yield ["CP-ALS", "100,000", "", *describe(from_python(_TENSOR + tensor, decompose))]


def time_stages(rows: pd.DataFrame, folder: Path) -> list[list[str]]:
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
    return [[f"`{name}`", *describe(*by_size)] for name, by_size in costs.items()]


def main() -> None:
    tables = {
        "commands": (time_commands, ["Job", "Texts", "Shell", "Python"]),
        "stages": (time_stages, ["Stage", "20 texts", "125", "1,250"]),
    }
    for name in sys.argv[1:] or tables:
        measure, header = tables[name]
        with tempfile.TemporaryDirectory() as folder:
            record(name, header, measure(comments(), Path(folder)))


if __name__ == "__main__":
    main()
