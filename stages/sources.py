"""A checksum of each method's source, so that an edit reruns that method's stages and no other's.

dvc.yaml cannot list a method's imports itself: one definition serves every method.
"""

from hashlib import sha256
from pathlib import Path

from emodist import baselines
from stages.common import Params, run, writing
from stages.imports import imported_files


def main(params: Params) -> None:
    with writing(Path("data/sources")) as partial:
        partial.mkdir()
        for method in baselines.names():
            files = imported_files(f"emodist.baselines.{method}")
            lines = (f"{sha256(x.read_bytes()).hexdigest()} {name}\n" for name, x in files.items())
            (partial / method).write_text("".join(lines))


if __name__ == "__main__":
    run(main)
