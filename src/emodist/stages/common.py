"""What every stage needs: the settings, errors without tracebacks, and all-or-nothing output."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from emodist.errors import InputError

Params = dict[str, Any]


def run(stage: Callable[..., None], settings: str = "params.yaml") -> None:
    """Call `stage` with the settings and the command line's arguments."""
    # DVC's own parser: PyYAML would read 1e-4 as a string.
    params = YAML(typ="safe").load(Path(settings))
    try:
        stage(params, *sys.argv[1:])
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("interrupted")


@contextmanager
def writing(target: Path) -> Iterator[Path]:
    """A path to write a file or folder to. It becomes `target` only once it is whole."""
    partial = target.with_name(f"{target.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    yield partial
    shutil.rmtree(target, ignore_errors=True)
    partial.replace(target)
