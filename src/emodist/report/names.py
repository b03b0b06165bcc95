"""What readers see in place of the names in the files."""

from emodist.evaluation.metrics import HIGHER_IS_BETTER

_METRICS = {"sorensen": "Sørensen", "squared_chi2": "Squared χ²", "kl": "KL"}
_KINDS = {"labelled_tensor": "tensor without the test texts"}
_VARIANTS = {
    "adapt_only": "adaptation alone",
    "meta_only": "meta-training alone",
    "meta_order_1": "first order",
    "meta_order_2": "second order",
}


def metric_title(metric: str) -> str:
    arrow = "↑" if metric in HIGHER_IS_BETTER else "↓"
    return f"{_METRICS.get(metric, metric.capitalize())} {arrow}"


def row_title(name: str) -> str:
    kind = name.removeprefix("meta_with_").removeprefix("mean_of_")
    title = _VARIANTS.get(name) or _KINDS.get(kind, kind)
    return f"{title} (stand-in)" if kind == "nli_encoder" else title
