"""`emodist rate` as a process, and its pages in a real Chromium that can reach nothing else."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from emodist.cli.main import main

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")
expect.set_options(timeout=30_000)
LABELS = ["anger", "fear", "joy"]


@pytest.fixture(scope="module")
def browser():
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[only_loopback]
        )


@pytest.fixture
def open_page(browser):
    context, errors = browser.new_context(), []
    context.on("weberror", lambda error: errors.append(error.error))

    def open_page(link):
        page = context.new_page()
        page.goto(link)
        return page

    yield open_page
    context.close()
    assert not errors


@pytest.fixture
def serve(tmp_path, monkeypatch, headlines):
    """It gives the process, and its links by their titles."""
    monkeypatch.chdir(tmp_path)
    headlines[["id", "text"]].to_csv("posts.csv", index=False)
    processes = []

    def serve(*options):
        command = [sys.executable, *"-m emodist rate posts.csv -o ratings.csv --no-browser".split()]
        processes.append(subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True))
        links = {}
        while "Progress" not in links:
            title, link = processes[-1].stdout.readline().strip().split(": ")
            links[title] = link
        return processes[-1], links

    yield serve
    for process in processes:
        process.terminate()
        process.communicate()


def read_text(page, heading):
    expect(page.get_by_role("heading")).to_have_text(heading)
    return page.locator("#text").text_content()


def stop(process):
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 0
    return pd.read_csv("ratings.csv").astype(object).fillna("")


def test_keys_two_tabs_a_failed_save_and_a_kill_lose_and_repeat_nothing(serve, open_page):
    process, links = serve("--labels", ",".join(LABELS), "-n", "5")
    with pytest.raises(SystemExit, match="is being rated already"):
        main("rate posts.csv -o ratings.csv --no-browser".split())
    page = open_page(links["Rate"])
    texts = [read_text(page, "Text 1 of 5")]
    page.keyboard.type("49\n")  # 9 is off the scale
    expect(page.get_by_role("alert")).to_contain_text("for fear")
    page.keyboard.type("3")
    page.keyboard.press("Backspace")
    page.keyboard.type("10\n")
    texts.append(read_text(page, "Text 2 of 5"))
    page.keyboard.down("n")
    texts.append(read_text(page, "Text 3 of 5"))
    page.keyboard.down("n")  # still held
    page.keyboard.up("n")
    page.keyboard.press("s")
    texts.append(read_text(page, "Text 4 of 5"))
    page.keyboard.press("b")
    expect(page.get_by_role("status")).to_have_text("You skipped this text.")
    page.reload()
    assert read_text(page, "Text 4 of 5") == texts[3]

    page.keyboard.type("111")
    other = open_page(links["Rate"])
    assert read_text(other, "Text 4 of 5") == texts[3]
    other.keyboard.type("222\n")
    texts.append(read_text(other, "Text 5 of 5"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("answered in another tab")
    expect(page.get_by_role("radio", name="2", checked=True)).to_have_count(3)

    Path("ratings.sqlite").rename("away.sqlite")
    other.keyboard.type("304\n")
    expect(other.get_by_role("alert")).to_contain_text("Not saved. Try again. The study's file")
    Path("away.sqlite").rename("ratings.sqlite")
    process.kill()
    process.wait()
    other.keyboard.press("Enter")
    expect(other.get_by_role("alert")).to_contain_text("The server does not answer")
    process, same_links = serve()
    assert same_links == links
    assert len(pd.read_csv("ratings.csv")) == 4
    other.keyboard.press("Enter")
    expect(other.get_by_role("heading")).to_have_text("Finished")

    table = stop(process)
    assert table["text"].tolist() == texts
    assert table[LABELS].to_numpy().tolist() == [[4, 1, 0], [0] * 3, [""] * 3, [2] * 3, [3, 0, 4]]


def test_awkward_texts_and_a_long_scale_on_a_phone(serve, open_page):
    hebrew, markup = (
        "RT @somebody: אני כל כך שמח היום!",
        "<img src=x onerror=alert(1)> <b>bold</b> &amp; more",
    )
    texts = [hebrew, markup, "x" * 500 + " and so on" * 500]
    pd.DataFrame({"text": texts}).to_csv("posts.csv", index=False)
    Path("how.txt").write_text("Lisez <b>déjà</b> le texte, et répondez à la question.", "cp1252")
    scale = "--labels", "<i>valence", "--floor", "-5", "--scale", "awful,superb"
    process, links = serve(*scale, "--instructions", "how.txt")
    page = open_page(links["Rate"])
    page.set_viewport_size({"width": 320, "height": 600})
    expect(page.get_by_text("Lisez <b>déjà</b> le texte")).to_be_visible()
    expect(page.get_by_role("button", name="No emotion")).to_have_count(0)
    shown = []
    for number in 1, 2, 3:
        shown.append(read_text(page, f"Text {number} of 3"))
        expect(page.locator("#text")).to_be_focused()
        direction = page.locator("#text").evaluate("x => getComputedStyle(x).direction")
        assert direction == ("rtl" if shown[-1] == hebrew else "ltr")
        assert page.locator("img, b, i").count() == 0
        assert page.locator("html").evaluate("x => x.scrollWidth") == 320
        if number == 1:
            page.keyboard.type("-2\n")
        else:
            scale = page.get_by_role("radiogroup", name="<i>valence")
            scale.get_by_role("radio", name="5, superb").check()
            page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("All your answers are saved")).to_be_focused()
    assert sorted(shown) == sorted(texts)
    assert stop(process)["<i>valence"].tolist() == [-2, 5, 5]


@pytest.mark.network
def test_the_progress_page_follows_two_raters(serve, open_page, headlines, capfd):
    options = "--labels fear,joy --ceiling 100 --raters Ann,<b>Ben --overlap 1 -n 15"
    process, links = serve(*options.split(), "--encoder", "fast")
    progress = open_page(links["Progress"])
    expect(progress.get_by_text("0 of 15 texts are rated")).to_be_visible()
    scores = headlines.set_index("text")[["fear", "joy"]]
    for rater, own in ("Ann", scores), ("<b>Ben", 100 - scores // 2):
        page = open_page(links[f"For {rater}"])
        for number in range(1, 16):
            page.keyboard.type("{}\n{}\n".format(*own.loc[read_text(page, f"Text {number} of 15")]))
        expect(page.get_by_role("heading")).to_have_text("Finished")
    progress.set_viewport_size({"width": 360, "height": 600})
    expect(progress.get_by_text("15 of 15 texts are rated")).to_be_visible()
    expect(progress.get_by_text("Ann and <b>Ben rate in opposite")).to_be_visible(timeout=120_000)
    expect(progress.get_by_text("15 texts, in 5-fold cross-validation")).to_be_visible()
    expect(progress.get_by_role("region", name="The model").get_by_role("row")).to_have_count(3)
    expect(progress.get_by_role("region", name="Disputed text")).to_have_count(5)
    assert progress.locator("html").evaluate("x => x.scrollWidth") == 360
    table = stop(process).query("rater == 'Ann'")
    assert (
        table[["fear", "joy"]].to_numpy().tolist() == scores.loc[table["text"]].to_numpy().tolist()
    )
    expect(progress.get_by_role("alert")).to_contain_text("out of date")
    assert "Warning" not in capfd.readouterr().err
