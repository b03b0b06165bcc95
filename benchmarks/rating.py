"""How soon `emodist rate` opens a large file, and shows the next text. It needs `chromium`."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

from benchmarks.common import format_seconds, record
from emodist.cli.example import SOURCE

ROWS, ANSWERS = 1_000_000, 100
LABELS = ["anger", "fear", "joy"]
# From the key that saves to the frame that has the next text, on the page's own clock.
_STOPWATCH = """() => new Promise((resolve) => {
    const start = performance.now();
    const stop = () => requestAnimationFrame(() => resolve(performance.now() - start));
    new MutationObserver((_, observer) => { observer.disconnect(); stop(); })
        .observe(document.getElementById("words"), { childList: true });
    document.querySelector("form").requestSubmit();
})"""


def time_answers(page: Page, ratings: pd.DataFrame) -> str:
    waits = []
    for _ in range(ANSWERS):
        text = page.locator("#words").inner_text().rpartition(" #")[0]
        page.keyboard.type("".join(map(str, ratings.loc[text, LABELS])), delay=50)
        waits.append(page.evaluate(_STOPWATCH))
    return f"{np.median(waits):.0f} ms; slowest of {ANSWERS}: {max(waits):.0f} ms"


def measure(folder: Path) -> Iterator[list[str]]:
    ratings = pd.read_csv(SOURCE, index_col="text")
    posts = ratings.sample(ROWS, replace=True, random_state=0).drop(columns=LABELS).reset_index()
    posts["text"] += " #" + posts.index.astype(str)
    posts.to_csv(folder / "posts.csv", index=False)
    command = f"rate posts.csv --labels {','.join(LABELS)} --by outlet -n 300 -o ratings.csv"
    arguments = [sys.executable, "-m", "emodist", *command.split(), "--no-browser"]

    start = time.perf_counter()
    with subprocess.Popen(arguments, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            rate, progress = (server.stdout.readline().split()[-1] for _ in range(2))
            yield [f"Open a CSV file of {ROWS:,} rows", format_seconds(time.perf_counter() - start)]
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                (page := browser.new_page()).goto(rate)
                page.get_by_text("Text 1 of").wait_for()
                yield ["Save, and show the next text (median)", time_answers(page, ratings)]
                browser.new_page().goto(progress)
                yield ["The same, while the model loads and refits", time_answers(page, ratings)]
        finally:
            server.terminate()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        record("rating", ["Work", "Time"], measure(Path(scratch)))
