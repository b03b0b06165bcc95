"""`make run` from cold, beside plain `dvc repro`. Each runs in a copy of the tracked files."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import format_seconds, record
from benchmarks.processes import cost_of

ROOT = Path(__file__).parents[1]
RUNNERS = {"`dvc repro report@sample`": "dvc repro", "`make run`": "emodist.stages.repro"}


def measure() -> Iterator[list[str]]:
    files = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for title, module in RUNNERS.items():
        with tempfile.TemporaryDirectory() as folder:
            for file in files:
                Path(folder, file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(ROOT / file, Path(folder, file))
            cost_of("git", "init", folder)
            command = sys.executable, "-m", *module.split(), "report@sample"
            costs = [cost_of(*command, folder=Path(folder)) for _ in range(2)]
        yield [title, *(format_seconds(x.seconds) for x in costs)]


if __name__ == "__main__":
    record("pipeline", ["", "From cold", "With nothing to do"], measure())
