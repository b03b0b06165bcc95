"""The source files that a stage depends on. `make deps` brings dvc.yaml's lists up to date."""

import re
from pathlib import Path

from ruamel.yaml import YAML

from emodist.stages.imports import imported_files

ROOT = Path(__file__).parents[1]
PIPELINES = ["dvc.yaml", "stages/paper/dvc.yaml", "stages/prior/dvc.yaml", "stages/style/dvc.yaml"]


def sources_of(command):
    files = imported_files(re.match(r"python -m (\S+)", command)[1]).values()
    return sorted(file.relative_to(ROOT).as_posix() for file in files)


def main():
    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    for name in PIPELINES:
        pipeline = yaml.load(ROOT / name)
        for stage in pipeline["stages"].values():
            stage = stage.get("do", stage)
            inputs = [dep for dep in stage["deps"] if not dep.endswith(".py")]
            stage["deps"] = inputs + sources_of(stage["cmd"])
        yaml.dump(pipeline, ROOT / name)


if __name__ == "__main__":
    main()
