"""The frame of the pages that users send to others. Such a page loads nothing and runs nothing."""

from pathlib import Path

from emodist.corpus.surrogates import replace_surrogates
from emodist.files import atomic_write
from emodist.report.page import render_template

_LAYOUT = Path(__file__).with_name("layout.html")


def render_page(template: Path, title: str, **values: object) -> str:
    body = render_template(template, title=title, **values)
    return replace_surrogates(render_template(_LAYOUT, title=title, body=body))


def write_page(page: str, target: Path) -> None:
    with atomic_write(target) as partial:
        partial.write_text(page, "utf-8")
