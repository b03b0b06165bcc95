"""Learn the `fast` preset's token vectors and heads."""

from pathlib import Path

from safetensors.numpy import load_file

from emodist.stages.common import Params, run, writing
from emodist.text.hub import tokenizer_of
from emodist.text.static import vocabulary_fingerprint
from emodist.transfer.distillation import distil
from emodist.transfer.lessons import Lessons
from emodist.transfer.prior import Prior


def main(params: Params) -> None:
    teacher = Prior.read(Path("data/prior/shipped/small.safetensors"))
    taught = Lessons(**load_file("data/prior/lessons.safetensors"))
    arrays = distil(taught, teacher, **params["distil"])
    about = {
        x: teacher.about[x] for x in ("encoder", "revision", "english_only", "heads", "credits")
    }
    fingerprint = vocabulary_fingerprint(tokenizer_of(about["encoder"], about["revision"]))
    with writing(Path("data/prior/shipped/fast.safetensors")) as partial:
        Prior(arrays, about | {"name": "fast", "fingerprint": fingerprint}).write(partial)


if __name__ == "__main__":
    run(main, "stages/prior/params.yaml")
