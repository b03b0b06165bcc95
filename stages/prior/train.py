"""Learn one preset's prior."""

from pathlib import Path

import pandas as pd
from tqdm import tqdm

from emodist.stages.common import Params, run, writing
from emodist.text.encoder import SentenceEncoder
from emodist.transfer.corpora import CREDITS
from emodist.transfer.prior import Prior
from emodist.transfer.training import train_prior


def main(params: Params, name: str) -> None:
    preset, rows = params["presets"][name], pd.read_parquet("data/prior/rows.parquet")
    encoder, counts = SentenceEncoder(preset["encoder"], preset["revision"]), preset["rows"]
    about = preset | {"fingerprint": encoder.fingerprint(), "credits": list(CREDITS.values())}
    settings = params["train"] | {"frozen_layers": preset.get("frozen_layers", 0)}
    with tqdm(desc=name, total=sum(counts.values()), unit="row", mininterval=5) as bar:
        arrays, heads = train_prior(encoder, rows, counts=counts, **settings, progress=bar.update)
    with writing(Path(f"data/prior/{name}.safetensors")) as partial:
        Prior(arrays, about | {"name": name, "heads": heads}).write(partial)


if __name__ == "__main__":
    run(main, "stages/prior/params.yaml")
