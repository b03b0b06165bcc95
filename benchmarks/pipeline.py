"""Each stage of `dvc repro` from cold, and then a run with nothing to do. Arguments go to DVC."""

import re
import subprocess
import sys
import time
from itertools import pairwise

from benchmarks.common import timed


def main() -> None:
    command = ["dvc", "repro", *sys.argv[1:]]
    marks = [("DVC's start", time.perf_counter())]
    with subprocess.Popen([*command, "--force"], stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            if started := re.match(r"Running stage '(.+)'", line):
                marks.append((started[1], time.perf_counter()))
    if process.returncode:
        sys.exit(process.returncode)
    marks.append(("", time.perf_counter()))
    for (name, start), (_, end) in pairwise(marks):
        print(f"{name:28}{end - start:6.1f} s")
    print(f"{'all':28}{marks[-1][1] - marks[0][1]:6.1f} s")
    idle, _ = timed(lambda: subprocess.run(command, check=True, capture_output=True))
    print(f"{'nothing to do':28}{idle:6.1f} s")


if __name__ == "__main__":
    main()
