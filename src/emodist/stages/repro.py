"""`dvc repro` and its arguments, with this project's stages run in DVC's own process.

A process for each stage would import the same libraries each time, which on a small corpus is most
of the work. DVC still decides what runs, and keeps the cache and the locks.
"""

import runpy
import sys
from contextlib import chdir
from typing import Any
from unittest.mock import patch

from dvc.cli import main
from dvc.stage.exceptions import StageCmdFailedError
from dvc.stage.run import _run as run_in_shell


def run_here(shell: str | None, command: str, /, **settings: Any) -> None:
    """In the place of DVC's own function, which it has no setting for."""
    match command.split():
        case ["python", "-m", module, *arguments] if module.startswith("emodist.stages."):
            try:
                with chdir(settings["cwd"]), patch("sys.argv", [module, *arguments]):
                    runpy.run_module(module, run_name="__main__")
            except SystemExit as end:
                print(end, file=sys.stderr)
                raise StageCmdFailedError(command, 1) from None
        case _:
            run_in_shell(shell, command, **settings)


if __name__ == "__main__":
    with patch("dvc.stage.run._run", run_here):
        sys.exit(main(["repro", *sys.argv[1:]]))
