"""Each method's six metrics, as means over the splits."""

import json
from pathlib import Path

from emodist.evaluation.metrics import mean_metrics
from stages.artifacts import Artifacts
from stages.common import Params, run, writing


def main(params: Params, corpus: str) -> None:
    data = Artifacts(corpus)
    truth = data.distributions().add_prefix("p_")
    with writing(Path("metrics", corpus)) as partial:
        partial.mkdir()
        for method in ["edl_meta", "edl_cnn", *params["baselines"]]:
            # The splits are of one size, so the mean of their means is the mean of all rows.
            rows = data.table(f"predictions/{method}")
            found = mean_metrics(truth.loc[rows["id"]].to_numpy(), rows[truth.columns].to_numpy())
            rounded = {name: round(value, 5) for name, value in found.items()}
            (partial / f"{method}.json").write_text(json.dumps(rounded, indent=2) + "\n")


if __name__ == "__main__":
    run(main)
