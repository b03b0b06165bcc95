"""Raw files to texts, distributions and seeded splits."""

import pandas as pd

from emodist.corpus import sample, semeval
from emodist.corpus.scores import as_distributions
from emodist.evaluation.splits import Split, make_splits
from stages.artifacts import Artifacts
from stages.common import Params, run


def main(params: Params, corpus: str) -> None:
    data, settings = Artifacts(corpus), params["normalise"]
    read = sample.read if corpus == "sample" else semeval.read
    table = read(data.folder / "raw").set_index("id")
    labels, distributions = as_distributions(table.drop(columns="text"), settings["all_zero"])
    splits = make_splits(len(table), settings["labelled_percent"][corpus], settings["seeds"])

    data.save_table("texts", table[["text"]])
    data.save_table("ratings", table.drop(columns="text"))
    data.save_table("distributions", pd.DataFrame(distributions, table.index, labels))
    data.save_arrays("splits", **dict(zip(Split._fields, zip(*splits, strict=True), strict=True)))
    print(f"{len(table):,} texts; {len(splits)} splits with {len(splits[0].labelled):,} labelled")


if __name__ == "__main__":
    run(main)
