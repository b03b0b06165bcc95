"""List the stages whose lock is not that of this code and these settings. `make stale` runs this.

It reads the lock files, and no data. A stage after a listed one is not listed for that: it reruns
only if the listed one's output changes.
"""

from collections.abc import Iterator
from hashlib import md5
from pathlib import Path
from typing import Any

from dvc.repo import Repo
from dvc_data.hashfile.tree import Tree

from emodist.stages.sources import FOLDER, make_fingerprints


def find_stale_stages() -> dict[str, list[str]]:
    """Each one's reasons."""
    fingerprints = {FOLDER / x: md5(data).hexdigest() for x, data in make_fingerprints().items()}
    with Repo() as repository:
        stages = [stage for stage in repository.index.stages if stage.name != "sources"]
        outputs = {Path(out.def_path): out for stage in stages for out in stage.outs}
        reasons = {x.addressing: [*_find_reasons(x, fingerprints, outputs)] for x in stages}
    return {name: list(dict.fromkeys(causes)) for name, causes in reasons.items() if causes}


def _find_reasons(stage: Any, fingerprints: dict[Path, str], outputs: dict) -> Iterator[str]:
    if not any(out.hash_info for out in stage.outs):
        yield "never run"
        return
    if stage.cmd_changed:
        yield "command"
    if not all(out.hash_info for out in stage.outs):
        yield "outputs"
    for dependency in stage.deps:
        path, locked = Path(dependency.def_path), dependency.hash_info.value
        if dependency in stage.params:
            yield from (["settings"] if dependency.workspace_status() else [])
        elif path.is_relative_to(FOLDER):
            yield from (["code"] if locked != fingerprints.get(path, "") else [])
        elif not locked or _hash_locked_outputs(path, outputs) not in (locked, None):
            yield "inputs"


def _hash_locked_outputs(path: Path, outputs: dict) -> str | None:
    """The hash of what the stages before wrote at `path`, if their locks are enough to tell."""
    if path in outputs:
        return outputs[path].hash_info.value
    inside = {x.relative_to(path): out for x, out in outputs.items() if x.is_relative_to(path)}
    if not inside or any(not x.hash_info or x.hash_info.isdir for x in inside.values()):
        return None
    tree = Tree()
    for file, out in inside.items():
        tree.add(file.parts, None, out.hash_info)
    tree.digest()
    return tree.hash_info and tree.hash_info.value


if __name__ == "__main__":
    for name, reasons in find_stale_stages().items():
        print(f"{name}: {', '.join(reasons)}")
