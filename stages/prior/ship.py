"""Take a trained adapter part of the way back to the plain encoder, and calibrate it for 8 bits."""

from pathlib import Path

import pandas as pd

from emodist.stages.common import Params, run, writing
from emodist.text.encoder import SentenceEncoder
from emodist.transfer.calibration import calibrate
from emodist.transfer.prior import Prior


def main(params: Params, name: str) -> None:
    trained, settings = Prior.read(Path(f"data/prior/{name}.safetensors")), params["ship"]
    about, strength = trained.about, settings["strength"][name]
    arrays = {k: x * strength if k.startswith("up/") else x for k, x in trained.arrays.items()}

    rows = pd.read_parquet("data/prior/rows.parquet")
    corpora = rows[rows["corpus"].isin(about["rows"])].groupby("corpus")
    texts = corpora.sample(settings["calibration_rows"], random_state=0)["text"].tolist()
    encoder = SentenceEncoder(about["encoder"], about["revision"])
    encoder.merge(arrays)
    inputs, reading = calibrate(encoder, texts)
    with writing(Path(f"data/prior/shipped/{name}.safetensors")) as partial:
        Prior(arrays | inputs, about | {"strength": strength, "reading": reading}).write(partial)


if __name__ == "__main__":
    run(main, "stages/prior/params.yaml")
