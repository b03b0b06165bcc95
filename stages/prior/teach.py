"""The `small` preset's vectors, for the `fast` one to learn from."""

from pathlib import Path

import pandas as pd
from safetensors.numpy import save_file

from emodist.stages.common import Params, run, writing
from emodist.text.hub import tokenizer_of
from emodist.transfer.backbone import Backbone
from emodist.transfer.lessons import lessons
from emodist.transfer.prior import Prior


def main(params: Params) -> None:
    settings, rows = params["teach"], pd.read_parquet("data/prior/rows.parquet")
    prior = Prior.read(Path("data/prior/shipped/small.safetensors"))
    teacher = Backbone(prior.about["encoder"], prior, None, "cpu")
    tokenizer = tokenizer_of(teacher.name, prior.about["revision"])
    texts = [
        text
        for corpus, count in settings["rows"].items()
        for text in rows["text"][rows["corpus"] == corpus].sample(count, random_state=0)
    ]
    found = lessons(teacher.embed, tokenizer, texts, settings["variants"], settings["seed"])
    with writing(Path("data/prior/lessons.safetensors")) as partial:
        save_file(found._asdict(), partial)


if __name__ == "__main__":
    run(main, "stages/prior/params.yaml")
