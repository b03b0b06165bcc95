"""A new study's files, made from this project's own, so that there is one definition of each."""

import re
import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from emodist.corpus.source import split_suffixes
from emodist.stages.normalise import BUILT_IN
from emodist.stages.params import RESERVED_NAMES

_COPIED = ["dvc.yaml", "stages/paper/dvc.yaml", "stages/label_curve.json", ".dvcignore"]
_COPIED += [".gitattributes", "corpora/README.md", "vectors/README.md"]
_COPIED += [".dvc/config", ".dvc/.gitignore"]  # what `dvc init` makes, without its analytics
_LABELLED_PERCENT = 70


def name_corpus(file: Path) -> str:
    name = re.sub(r"[^a-z0-9]+", "_", split_suffixes(file)[0].lower()).strip("_")
    is_free = re.match(r"[a-z]", name) and name not in (*RESERVED_NAMES, *BUILT_IN)
    return name if is_free else f"corpus_{name}".rstrip("_")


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
    for file in _COPIED:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes((ours / file).read_bytes())
    shutil.copyfile(corpus, folder / "corpora" / "".join([name, *split_suffixes(corpus)[1:]]))
    (folder / ".gitignore").write_text(
        "/data/\n/corpora/*\n!/corpora/README.md\n/vectors/*\n!/vectors/README.md\n*.partial\n"
    )

    yaml = YAML()  # unlike PyYAML, it keeps the comments
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 200
    # A study has no src/ to watch, so it takes the installed package's fingerprints at every run.
    pipeline = yaml.load(folder / "dvc.yaml")
    del pipeline["stages"]["sources"]["deps"]
    pipeline["stages"]["sources"].insert(1, "always_changed", True)
    yaml.dump(pipeline, folder / "dvc.yaml")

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
