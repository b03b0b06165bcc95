"""Refuse a misspelt, missing or out-of-range setting. Every other stage waits for this one."""

from collections.abc import Iterator
from pathlib import Path

from emodist.files import atomic_write
from emodist.stages.params import OWN_NEIGHBOURS, Params, list_faults, run_stage


def find_clashes(params: Params) -> Iterator[str]:
    """Faults between settings. `run_stage` has checked each on its own."""
    by_corpus: dict[str, dict] = {
        "normalise.labelled_percent": params.normalise.labelled_percent,
        "vectors": params.vectors,
        "curve.percents": params.curve.percents,
    }
    for corpus in params.corpora:
        yield from (
            f"{path}.{corpus} is missing." for path, x in by_corpus.items() if corpus not in x
        )
    for corpus in params.reading.keys() - params.vectors.keys():
        yield f"reading.{corpus} is for no corpus."
    for kind in params.paper.neighbours:
        if kind not in (*params.paper.features, *OWN_NEIGHBOURS):
            yield f"paper.neighbours has {kind}, which paper.features lacks."


def main(params: Params) -> None:
    if clashes := list(find_clashes(params)):
        raise list_faults("params.yaml", clashes)
    # Always the same bytes: it orders the stages, and reruns none.
    with atomic_write(Path("data/params.checked")) as partial:
        partial.write_text("ok\n")


if __name__ == "__main__":
    run_stage(main)
