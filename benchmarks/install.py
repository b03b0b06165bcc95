"""Whether emodist installs without a compiler wherever it says it does, and its size.

uv resolves the dependencies from their metadata, and installs nothing. It needs a network.
"""

import os
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution, version
from pathlib import Path

from packaging.specifiers import SpecifierSet

from benchmarks.common import record

ROOT = Path(__file__).parents[1]
PLATFORMS = {
    "Linux, x86-64": "x86_64-manylinux_2_28",
    "Linux, Arm": "aarch64-manylinux_2_28",
    "macOS 14, Apple silicon": "aarch64-apple-darwin",
    "Windows, x86-64": "x86_64-pc-windows-msvc",
}
# DVC needs one package that has no wheel. It is plain Python, so pip builds it anywhere.
WHEELS = "--only-binary", ":all:", "--no-binary", "antlr4-python3-runtime"
PINNED = "--constraint", "constraints.txt"


def list_pythons() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return [*SpecifierSet(project["requires-python"]).filter(f"3.{x}" for x in range(30))]


def resolve(*options: str) -> list[str]:
    """The packages' names. If there is no solution, uv says why, and this raises."""
    command = (
        "-m uv pip compile pyproject.toml --no-annotate --no-header --no-python-downloads".split()
    )
    pins = subprocess.check_output(
        [sys.executable, *command, *WHEELS, *options],
        cwd=ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0", "UV_NO_PROGRESS": "1"},
        text=True,
    )
    return [pin.partition("==")[0] for pin in pins.splitlines()]


def resolve_everywhere(pythons: list[str]) -> Iterator[list[object]]:
    for title, platform in PLATFORMS.items():
        counts = []
        for python in pythons:
            target = "--python-platform", platform, "--python-version", python
            resolve(*target, "--extra", "dask")
            counts.append(len(resolve(*target, *PINNED)))
        yield [title, *counts]


def measure_size() -> list[str]:
    """Of the dependencies as they are installed here, where torch may lack its CUDA libraries."""
    files = []
    for name in resolve(*PINNED):
        with suppress(PackageNotFoundError):
            files += [Path(file.locate()) for file in distribution(name).files or []]
    size = sum(file.stat().st_size for file in files if file.suffix != ".pyc" and file.exists())
    return [version("torch"), f"{size / 1e9:.1f} GB"]


if __name__ == "__main__":
    pythons = list_pythons()
    record("install", ["Packages", *(f"Python {x}" for x in pythons)], resolve_everywhere(pythons))
    record("install_size", ["torch", "All the dependencies, unpacked"], [measure_size()])
