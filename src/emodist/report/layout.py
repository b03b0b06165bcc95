"""What every report shares. A page is one file, which loads nothing and runs nothing."""

from pathlib import Path

from jinja2 import DictLoader, Environment, StrictUndefined

from emodist.corpus.surrogates import replace_surrogates
from emodist.files import atomic_write

_PARTS = Path(__file__).with_name("parts.html")


def render_template(page: Path, **values: object) -> str:
    """A page can import `parts.html` alone, so these two files are all that it depends on."""
    environment = Environment(
        loader=DictLoader({_PARTS.name: _PARTS.read_text("utf-8")}),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.from_string(page.read_text("utf-8")).render(values)


def write_page(page: str, target: Path) -> None:
    with atomic_write(target) as partial:
        partial.write_text(replace_surrogates(page), "utf-8")
