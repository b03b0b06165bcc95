"""The bundled sample: 300 invented, model-labelled headlines. A demonstration, not evidence."""

from pathlib import Path

import pandas as pd

FILE = Path(__file__).with_name("model_labelled_sample.csv")


def read(folder: Path = FILE.parent) -> pd.DataFrame:
    return pd.read_csv(folder / FILE.name, keep_default_na=False)
