"""A checksum of each method's source, so that an edit reruns that method's stages and no other's.

dvc.yaml cannot list a method's imports itself: one definition serves every method. A study that
`emodist init` made has no source of its own, and depends on the checksum of the whole package.
"""

from collections.abc import Iterable
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import emodist
from emodist import baselines
from emodist.stages.common import Params, run, writing
from emodist.stages.imports import imported_files


def _checksum(files: Iterable[Path]) -> str:
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest() + "\n"


def main(params: Params) -> None:
    with writing(Path("data/sources")) as partial:
        partial.mkdir()
        package = Path(emodist.__file__).parent
        everything = sorted(x for x in package.rglob("*.*") if x.is_file() and x.suffix != ".pyc")
        (partial / "emodist").write_text(version("emodist") + " " + _checksum(everything))
        for method in baselines.names():
            files = imported_files(f"emodist.baselines.{method}")
            (partial / method).write_text(_checksum(files.values()))


if __name__ == "__main__":
    run(main)
