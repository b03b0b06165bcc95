"""Take a trained adapter part of the way back to the plain encoder."""

from pathlib import Path

from emodist.stages.common import Params, run, writing
from emodist.transfer.prior import Prior


def main(params: Params, name: str) -> None:
    trained, strength = Prior.read(Path(f"data/prior/{name}.safetensors")), params["strength"]
    ups = {key: x * strength for key, x in trained.arrays.items() if key.startswith("up/")}
    with writing(Path(f"data/prior/shipped/{name}.safetensors")) as partial:
        Prior(trained.arrays | ups, trained.about | {"strength": strength}).write(partial)


if __name__ == "__main__":
    run(main, "stages/prior/params.yaml")
