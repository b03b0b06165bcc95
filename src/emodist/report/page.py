"""The report: one HTML page that loads nothing and runs nothing."""

from collections.abc import Mapping, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from emodist.evaluation.metrics import METRICS
from emodist.report.examples import Component, Example
from emodist.report.plots import colour, curve_svg
from emodist.report.tables import Results


def template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("emodist.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(name)


def render(
    *,
    title: str,
    about: str,
    results: Results,
    reference: str,
    examples: Mapping[str, Sequence[Example]],
    fit: float | None = None,
    components: Sequence[Component] = (),
) -> str:
    """`examples` are the `reference` method's. With `components`, it is the paper's study."""
    curve, labels = results.label_curve, results.emotions["label"].unique()
    return template("page.html").render(
        title=title,
        about=about,
        results=results,
        reference=reference,
        plots=[] if curve.empty else [curve_svg(curve, metric) for metric in METRICS],
        labels=[(label, colour(number, len(labels))) for number, label in enumerate(labels)],
        fit=fit,
        components=components,
        examples=examples,
    )
