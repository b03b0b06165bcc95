"""`make pictures`: remake the docs' pictures from the tutorial's files. It needs `chromium`."""

import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from emodist.cli.main import main

DOCS = Path(__file__).absolute().parent


def plot_trend(target: Path) -> None:
    groups = "--by outlet --time date --every month"
    ratings = "--rated rated.csv --labels anger,fear --measure score"
    main(f"compare posts.csv {groups} {ratings} -o table.csv --figures figures".split())
    shutil.copy("figures/trend.png", target)


def capture_rating_page(target: Path) -> None:
    command = "rate posts.csv --labels anger,fear,joy --by outlet -o ratings.csv --no-browser"
    arguments = [sys.executable, "-m", "emodist", *command.split()]
    with (
        sync_playwright() as playwright,
        subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 820, "height": 540}, device_scale_factor=2)
            page.goto(server.stdout.readline().split()[-1])
            page.get_by_text("Text 1 of").wait_for()
            page.keyboard.type("01")
            page.screenshot(path=target)
        finally:
            server.terminate()


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):
        main(["example", "."])
        plot_trend(DOCS / "compare.png")
        capture_rating_page(DOCS / "rating.png")
