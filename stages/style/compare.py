"""The ablations, side by side."""

from typing import Any

import pandas as pd

from emodist import storage
from emodist.stages.common import Params, run, writing
from stages.style.examiner import examiner
from stages.style.files import METRICS, folder


def main(params: Params, corpus: str) -> None:
    examine, rows = examiner(params, corpus).examine, []
    for name in params["ablations"]:
        model: Any = storage.load(folder(corpus) / "ablations" / name)
        last = model.history_.tail(50).mean().astype(float).round(3)
        rows.append({"name": name, **examine(model).metrics, **last})
        print(f"Examined {name}", flush=True)
    with writing(METRICS / "ablations.csv") as partial:
        pd.DataFrame(rows).to_csv(partial, index=False)


if __name__ == "__main__":
    run(main, "stages/style/params.yaml")
