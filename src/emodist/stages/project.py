"""A new study's files, made from this project's own, so that there is one definition of each."""

import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

_PIPELINES = ["dvc.yaml", "stages/paper/dvc.yaml"]
_AS_THEY_ARE = ["stages/label_curve.json", "corpora/README.md", "vectors/README.md", ".dvcignore"]
_AS_THEY_ARE += [".dvc/config", ".dvc/.gitignore"]  # what `dvc init` makes, without its analytics
_LABELLED_PERCENT = 70


def write_project(
    folder: Path,
    corpus: Path,
    name: str,
    rows: int,
    reading: dict[str, Any],
    encoder: str,
    vectors: str,
) -> None:
    ours = files("emodist_project")  # pyproject.toml puts them in the wheel
    for file in [*_AS_THEY_ARE, *_PIPELINES]:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes((ours / file).read_bytes())
    shutil.copyfile(corpus, folder / "corpora" / f"{name}{corpus.suffix.lower()}")
    (folder / ".gitignore").write_text(
        "/data/\n/corpora/*\n!/corpora/README.md\n/vectors/*\n!/vectors/README.md\n*.partial\n"
    )

    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 200
    for file in _PIPELINES:
        pipeline = YAML(typ="safe").load(folder / file)
        for title, stage in pipeline["stages"].items():
            _follow_the_package(title, stage.get("do", stage))
        yaml.dump(pipeline, folder / file)

    params = yaml.load((ours / "params.yaml").read_text("utf-8"))
    percents = [x for x in (10, 20, 40, _LABELLED_PERCENT) if rows * x >= 500]
    params["corpora"][:], params["paper"]["corpora"][:] = [name], []
    params["normalise"]["seeds"][:] = [1, 2, 3, 4, 5]
    params["normalise"].yaml_add_eol_comment("a split each", "seeds")
    params["curve"]["methods"][:] = ["transfer", "mean"]
    params["transfer"]["encoder"] = encoder
    for section, value in [
        (params["reading"], reading),
        (params["normalise"]["labelled_percent"], _LABELLED_PERCENT),
        (params["vectors"], vectors),
        (params["curve"]["percents"], percents),
    ]:
        section.clear()
        section[name] = value
    yaml.dump(params, folder / "params.yaml")


def _follow_the_package(title: str, stage: dict[str, Any]) -> None:
    """There is no source here to depend on, so depend on a checksum of the installed package."""
    stage["deps"] = [dep for dep in stage["deps"] if not dep.startswith("src/")]
    if title == "sources":
        stage["always_changed"] = True
    else:
        stage["deps"].append("data/sources/emodist")
