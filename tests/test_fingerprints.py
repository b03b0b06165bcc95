"""What a change to the source outdates: in small made-up packages, and in this one."""

import shutil
from textwrap import dedent

import pytest
from project import ROOT, replace_in

from emodist.stages.definitions import Package
from emodist.stages.fingerprint import Reach
from emodist.stages.sources import make_fingerprints

SOURCES = {
    "__init__.py": """
        from typing import TYPE_CHECKING
        if TYPE_CHECKING:
            from toy.shapes import Circle
    """,
    "stage.py": '''
        """A stage."""
        from pathlib import Path
        from scipy.special import softmax
        from toy import Circle, maths
        from .maths import halve

        PAGE = Path(__file__).with_name("page.html")

        def main(size: int) -> float:
            from toy.lazy import Network, Settings
            area: float = Circle(size).area()  # of a circle
            return softmax(maths.double(halve(area))), PAGE.read_text(), Network(), Settings()
    ''',
    "maths.py": """
        import csv
        csv.field_size_limit(100)
        TWO, THREE = 2, 3
        def double(x): return x * TWO
        def halve(x): return x / TWO
        def triple(x): return x * THREE
    """,
    "shapes.py": """
        from dataclasses import dataclass
        NAMES = {"pi": 3.14}
        NAMES |= {"e": 2.72}
        class Shape:
            def __repr__(self): return "shape"
            def area(self): return self._measure()
            def draw(self): return "ink"
            def _print(self): return "text"
            __str__ = _print
            def outline(self): return "line"
            def transform(self): return "moved"
        @dataclass
        class Circle(Shape):
            radius: float
            colour: str = "red"
            def _measure(self): return NAMES["pi"] * getattr(self, "square")()
            def square(self): return self.radius**2
    """,
    "lazy.py": """
        import pydantic, torch
        class Base(torch.nn.Module): ...
        class Network(Base):
            def forward(self, x): return x + 1
        class Settings(pydantic.BaseModel):
            rank: int
    """,
    "page.html": "<p>Page</p>{{ shape.outline() }}",
}


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, text in SOURCES.items():
        (tmp_path / "toy" / name).write_text(dedent(text))
    return tmp_path / "toy"


def fingerprint(folder):
    return Reach(Package(folder), "toy.stage.main").fingerprint


def replace_everywhere(folder, old, new):
    files = [file for file in folder.rglob("*.*") if old.encode() in file.read_bytes()]
    assert files
    for file in files:
        replace_in(file, old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# of a circle", "# in square metres"),
        ("A stage.", "The stage."),
        ("def double(x): ", 'def double(x):\n    """Twice."""\n    '),
        ("size: int) -> float", "size)"),
        ("def halve(x)", "def halve[T](x: T)"),
        ("area: float =", "area ="),
        ("radius: float", "radius: int"),
        ("Circle", "Disc"),
        ("double", "twice"),
        ("TWO", "PAIR"),
        ("2, 3", "2, 4"),
        ("x * THREE", "x * 3"),
        ('"ink"', '"paint"'),
        ("import softmax", "import softmax, expit"),
    ],
)
def test_it_ignores(toy, old, new):
    before = fingerprint(toy)
    replace_everywhere(toy, old, new)
    assert fingerprint(toy) == before


def test_it_ignores_where_things_are(toy):
    before = fingerprint(toy)
    (toy / "deep").mkdir()
    (toy / "shapes.py").rename(toy / "deep/figures.py")
    (toy / "deep/__init__.py").touch()
    (toy / "page.html").rename(toy / "report.html")
    replace_everywhere(toy, "toy.shapes", "toy.deep.figures")
    replace_everywhere(toy, "page.html", "report.html")
    assert fingerprint(toy) == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x * TWO", "x * TWO + 1"),
        ("2, 3", "2.0, 3"),
        ("maths.double(halve(area))", "halve(maths.double(area))"),
        ("scipy.special", "torch"),
        ("2.72", "2.7"),
        ("limit(100)", "limit(10)"),
        ("radius**2", "radius**3"),
        ('"shape"', '"form"'),
        ('"moved"', '"turned"'),
        ('"red"', '"blue"'),
        ("radius: float\n", "radius: float\n    depth: float\n"),
        ("@dataclass", "@dataclass(frozen=True)"),
        ("x + 1", "x + 2"),
        ("rank: int", "rank: float"),
        ("Page</p>", "Leaf</p>"),
        ('"line"', '"dots"'),
        ('"text"', '"words"'),
    ],
)
def test_it_notices(toy, old, new):
    before = fingerprint(toy)
    replace_everywhere(toy, old, new)
    assert fingerprint(toy) != before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("maths.double(", "vars(maths)['double']("),
        ("from .maths import halve", "from .maths import *"),
    ],
)
def test_a_module_whose_names_cannot_be_followed_counts_whole(toy, old, new):
    replace_everywhere(toy, old, new)
    before = fingerprint(toy)
    replace_everywhere(toy, "x * THREE", "x * 3")
    assert fingerprint(toy) != before


@pytest.fixture(scope="module")
def todays():
    return make_fingerprints()


@pytest.fixture
def package(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(ROOT / "src/emodist", tmp_path / "emodist", ignore=ignore)


def test_tidying_this_package_outdates_nothing(package, todays):
    (package / "meta/cnn.py").rename(package / "meta/network.py")
    replace_everywhere(package, "emodist.meta.cnn", "emodist.meta.network")
    replace_everywhere(package, "EmotionHead", "Head")
    replace_in(package / "__init__.py", '"load"]', '"load", "more"]')
    replace_in(package / "settings.py", "whole_number(2, 100)", "whole_number(2, 200)")
    replace_in(
        package / "stages/params.py",
        "class Reading(Section):\n",
        "class Reading(Section):\n    sheet: str = ''\n",
    )
    assert make_fingerprints(package) == todays


EDL_META = "edl_meta curve/edl_meta paper/neighbours paper/order paper/grid"
DEFAULT_STYLE = "style/train_default style/evaluate_default"


@pytest.mark.parametrize(
    ("file", "old", "new", "outdated"),
    [
        ("meta/maml.py", "order == 2", "order > 1", f"meta_train {EDL_META}"),
        ("meta/adaptation.py", "SHARING = 8", "SHARING = 4", f"adapt paper/ablation {EDL_META}"),
        ("baselines/aa_knn.py", "= 4", "= 5", "aa_knn curve/aa_knn"),
        (
            "transfer/settings.py",
            "TRUST_SCALE = 0.3",
            "TRUST_SCALE = 0.4",
            f"transfer curve/transfer {DEFAULT_STYLE}",
        ),
        ("transfer/active_learning.py", "gains.argmax()", "gains.argmin()", ""),
        ("style/infill/settings.py", "CHOICES = 4", "CHOICES = 5", "style/evaluate_default"),
        ("style/infill/opinions.yaml", "gloomy", "glum", DEFAULT_STYLE),
        ("report/page.html", "<body>", "<body >", "report"),
        ("report/parts.html", "<head>", "<head >", "report style/write_report"),
    ],
)
def test_a_change_outdates_its_users_and_no_others(package, todays, file, old, new, outdated):
    replace_in(package / file, old, new)
    assert list_outdated(package, todays) == set(outdated.split())


def test_a_prior_outdates_what_reads_it_and_not_what_builds_it(package, todays):
    with (package / "transfer/priors/small.safetensors").open("ab") as file:
        file.write(b" ")
    expected = f"encode transfer curve/transfer {DEFAULT_STYLE}"
    assert list_outdated(package, todays) == set(expected.split())


def test_a_method_that_is_handed_the_cnn_depends_on_it(package):
    (package / "baselines/own.py").write_text(
        "class Own:\n    def __init__(self, cnn): ...\nESTIMATOR = Own"
    )
    before = make_fingerprints(package)
    replace_in(package / "baselines/edl_cnn.py", "ceil(rows / cnn.batch_size)", "rows")
    outdated = list_outdated(package, before)
    assert "own" in outdated
    assert not outdated & {"mean", "transfer", "edl_meta"}


def list_outdated(package, before):
    now = make_fingerprints(package)
    return {x.removeprefix("stages/") for x in now if now[x] != before[x]} - {"emodist"}
