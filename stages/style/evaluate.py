"""Probe a model, and rewrite the test rows with it."""

import json
from typing import Any

import numpy as np

from emodist import storage
from emodist.stages.common import Params, run, writing
from stages.style.examiner import examiner
from stages.style.files import folder, read_rows, results


def main(params: Params, corpus: str, name: str) -> None:
    model: Any = storage.load(folder(corpus) / name)
    metrics, rewrites, codes = examiner(params, corpus).examine(model)
    files, labels = results(corpus, name), read_rows(corpus).query("split == 'test'")["label"]
    for kind, table in ("rewrites", rewrites), ("history", model.history_):
        with writing(files[kind]) as partial:
            table.to_parquet(partial)
    with writing(files["codes"]) as partial, partial.open("wb") as file:
        np.savez(file, style=codes.style, content=codes.content, label=labels.tolist())
    with writing(files["metrics"]) as partial:
        partial.write_text(json.dumps(metrics, indent=2) + "\n")


if __name__ == "__main__":
    run(main, "stages/style/params.yaml")
