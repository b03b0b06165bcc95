"""Format 1 has no checksum of `model.json`. These are the edits of it that can still be seen."""

from typing import Any

from emodist.corpus.emotions import BASIC_EMOTIONS

# Each list in `model.json`, with the array and the axis that has a place for each of its items.
_LISTS = {
    "transfer": [("labels", "head", "offsets", 0)],
    "edl_meta": [
        ("labels", "labelled", "distributions", 1),
        ("texts", "labelled", "distributions", 0),
        ("words", "decomposition", "word_factors", 0),
    ],
    "style": [("labels", "lexicon", "effects", 1), ("words", "lexicon", "effects", 0)],
    "style_vae": [("labels", "network", "centres", 0), ("words", "network", "output.bias", 0)],
}


def check_format_1(metadata: dict[str, Any], arrays: dict[str, dict[str, Any]]) -> None:
    """A `ValueError`, `KeyError` or `TypeError` where the metadata cannot be that of the arrays."""
    method, labels = metadata["method"], metadata["labels"]
    for key, group, name, axis in _LISTS.get(method, []):
        _require_strings(key, metadata[key], arrays[group][name].shape[axis])
    _require(len(set(labels)) == len(labels), "labels")
    if method == "transfer":
        _check_transfer(metadata, arrays)
    elif method == "style":
        _require(metadata["reader"]["labels"] == labels, "labels")
        _check_transfer(metadata["reader"], arrays)
    elif method == "edl_meta":
        _require(type(metadata["seed"]) is int and metadata["seed"] >= 0, "seed")
        if "vectors" in arrays:
            _require_strings("vectors", metadata["vectors"], len(arrays["vectors"]["matrix"]))


def _check_transfer(metadata: dict[str, Any], arrays: dict[str, dict[str, Any]]) -> None:
    encoder, prior = metadata["encoder"], metadata["prior"]
    _require_strings("encoder", [encoder["name"], encoder["fingerprint"]], 2)
    if not len(arrays["labelled"]["digests"]):  # zero-shot
        _require(metadata["labels"] == list(BASIC_EMOTIONS), "labels")
    _require((prior is None) == ("prior" not in arrays), "prior")
    if prior is None:
        return
    _require_strings("heads", prior["heads"], len(arrays["prior"]["bias"]))
    _require("intensity" in prior["heads"] and type(prior["english_only"]) is bool, "prior")
    _require(("reading" in prior) == any(x.startswith("inputs/") for x in arrays["prior"]), "prior")
    if "reading" in prior:
        kinds = {key: type(x) for key, x in prior["reading"].items()}
        _require(kinds == {"window": int, "prompt": str, "unit": bool}, "reading")
        _require(prior["reading"]["window"] > 0, "window")


def _require_strings(key: str, items: Any, count: int) -> None:
    _require(type(items) is list and [*map(type, items)] == [str] * count, key)


def _require(holds: bool, key: str) -> None:
    if not holds:
        raise ValueError(f"{key!r} in model.json was changed after it was saved.")
