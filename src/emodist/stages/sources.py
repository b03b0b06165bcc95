"""Write a fingerprint for each stage and method. It is the one source dependency of a stage.

data/sources/stages/<stage>           a stage
data/sources/stages/curve/<method>    `curve`, with that method
data/sources/<method>                 `baseline`, with that method
data/sources/emodist                  all of them; every stage of some studies depends on this
"""

import ast
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from emodist.files import atomic_write
from emodist.stages.definitions import Package
from emodist.stages.fingerprint import Reach

PACKAGE, FOLDER = Path(__file__).parents[1], Path("data/sources")


def find_stages(package: Package) -> Iterator[tuple[str, str]]:
    """Each function that a script hands to `run_stage`: its fingerprint's name, and its own."""
    for path in sorted((package.folder / "stages").rglob("*.py")):
        parts = path.relative_to(package.folder).with_suffix("").parts
        module = package.find_module(dotted := ".".join([package.folder.name, *parts]))
        for statement in module.script if module else []:
            match statement:
                case ast.Expr(ast.Call(ast.Name("run_stage"), functions)):
                    for name in map(ast.unparse, functions):
                        file = [*parts, name] if len(functions) > 1 else parts
                        yield "/".join(file), f"{dotted}.{name}"


def find_reaches(folder: Path = PACKAGE) -> dict[str, Reach]:
    """By their paths under data/sources."""
    package, reaches = Package(folder), {}
    stages = dict(find_stages(package))
    by_method = {"": stages.pop("stages/baseline"), "stages/curve/": stages.pop("stages/curve")}
    for method in sorted(path.stem for path in folder.glob("baselines/[!_]*.py")):
        # These two are imported by name, so no stage's code leads to them.
        estimators = [f"emodist.baselines.{method}.ESTIMATOR"]
        if "cnn" in Reach(package, *estimators).constructor_parameters:
            estimators.append("emodist.baselines.edl_cnn.ESTIMATOR")
        for prefix, stage in by_method.items():
            reaches[prefix + method] = Reach(package, stage, *estimators)
    return reaches | {name: Reach(package, stage) for name, stage in stages.items()}


def make_fingerprints(folder: Path = PACKAGE) -> dict[str, bytes]:
    """The contents of each file under data/sources."""
    hashes = {name: reach.fingerprint for name, reach in find_reaches(folder).items()}
    hashes["emodist"] = sha256("".join(hashes.values()).encode()).hexdigest()
    return {name: f"{digest}\n".encode() for name, digest in hashes.items()}


def main() -> None:
    with atomic_write(FOLDER) as partial:
        for name, contents in make_fingerprints().items():
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            (partial / name).write_bytes(contents)


if __name__ == "__main__":
    main()
