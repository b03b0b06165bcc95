"""A copy of the pipelines in a folder of its own, and the commands that users run there."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

ROOT = Path(__file__).parents[1]
METHODS = ["edl_cnn", "edl_meta", "mean", "transfer", "uniform"]
UNAVAILABLE = set() if find_spec("gensim") else {"doc2vec"}  # methods, on Python 3.14


class Project:
    def __init__(self, root):
        self.root = root
        self.env = {
            name: value for name, value in os.environ.items() if not name.startswith("GIT_")
        }
        self.env |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(root / "src"),
            "DVC_SITE_CACHE_DIR": str(root.parent / f"{root.name}-site"),
            "LOKY_MAX_CPU_COUNT": "1",  # a process takes longer to start than these fits
        }

    @classmethod
    def create(cls, root, vectors):
        """With this code and these settings, no lock, and `vectors` as vectors/glove.txt."""
        for folder in "src", "stages":
            shutil.copytree(ROOT / folder, root / folder, ignore=shutil.ignore_patterns("*.lock"))
        for folder in ".dvc", "corpora", "vectors":
            (root / folder).mkdir()
        dotfiles = [".gitignore", ".dvcignore", ".dvc/config", ".dvc/.gitignore"]
        for file in "dvc.yaml", "params.yaml", *dotfiles:
            shutil.copy(ROOT / file, root / file)
        write_vectors(root, vectors)
        project = cls(root)
        for command in "init", "config user.name Test", "config user.email test@example.com":
            project.run(f"git {command}")
        return project

    def start(self, command):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(
            command.split(), cwd=self.root, env=self.env, start_new_session=True, **output
        )

    def run(self, command, fails=False):
        process = self.start(command)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def set(self, section, file="params.yaml", **values):
        params = YAML(typ="safe").load(self.root / file)
        (params[section] if section else params).update(values)
        YAML(typ="safe").dump(params, self.root / file)

    def edit(self, file, old, new):
        replace_in(self.root / "src/emodist" / file, old, new)

    def stale(self):
        """What `make stale` lists of the main pipeline and the paper's, with the reasons."""
        lines = self.run("python -m emodist.stages.stale").splitlines()
        listed = (line for line in lines if not re.match("stages/(prior|style)", line))
        return dict(line.removeprefix("stages/paper/dvc.yaml:").split(": ") for line in listed)

    def table(self, name):
        return pd.read_csv(self.root / f"metrics/sample/{name}.csv")

    def metrics(self, method):
        return json.loads((self.root / f"metrics/sample/{method}.json").read_text())


def write_vectors(root, vectors):
    rows = (" ".join([word, *map(str, vectors.matrix[i])]) for word, i in vectors.index.items())
    (root / "vectors/glove.txt").write_text("\n".join(rows), "utf-8")
    return "vectors/glove.txt"


def replace_in(file, old, new):
    text = file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new), "utf-8")


def stages_run(output):
    return [name.split("@")[0] for name in re.findall(r"Running stage '(?:.*:)?(.+)'", output)]
