"""Each stage of `dvc repro` from cold, and then a run with nothing to do."""

import re
import subprocess
import sys
import time
from itertools import pairwise

import pandas as pd

from benchmarks.common import format_seconds, record, timed

AFTER_TABLE_1 = ["neighbours", "ablation", "order", "grid", "curve", "compare", "report"]


def main() -> None:
    marks = []
    with subprocess.Popen(["dvc", "repro", "-f"], stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            print(line, end="", flush=True)
            if started := re.match(r"Running stage '(?:.*:)?(\w+)@?([a-z]*)", line):
                marks.append((started[1], started[2] or "sample", time.perf_counter()))
    if process.returncode:
        sys.exit(process.returncode)
    marks.append(("", "", time.perf_counter()))
    spans = [(stage, corpus, end - start) for (stage, corpus, start), (*_, end) in pairwise(marks)]
    table = pd.DataFrame(spans).pivot_table(2, 0, 1, "sum", sort=False)[["sample", "semeval"]]
    rows = {f"`{stage}`": seconds for stage, seconds in table.iterrows()}
    rows |= {"**Table 1 alone**": table.drop(AFTER_TABLE_1).sum(), "**All**": table.sum()}
    cells = [[x, *("" if pd.isna(y) else format_seconds(y) for y in rows[x])] for x in rows]
    idle, _ = timed(lambda: subprocess.run(["dvc", "repro"], check=True, capture_output=True))
    cells.append(["With nothing to do, both corpora", "", format_seconds(idle)])
    record("pipeline", ["Stage", "`sample`", "`semeval`"], cells)


if __name__ == "__main__":
    main()
