"""The default style model on the bundled sample, from the shell and from Python."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import timed
from emodist import load
from emodist.corpus import sample


def main() -> None:
    table = sample.read()
    new = table["text"][60:].tolist()
    with TemporaryDirectory() as folder:
        table[:60].to_csv(Path(folder, "rated.csv"), index=False)
        table[60:61].to_csv(Path(folder, "one.csv"), index=False)
        for command in (
            "fit rated.csv -o style",
            "rewrite one.csv --model style --to joy",
            "encode one.csv --model style",
        ):
            words = [sys.executable, "-m", "emodist", "style", *command.split()]
            run = partial(subprocess.run, words, cwd=folder, check=True, capture_output=True)
            print(f"{command:42}{timed(run)[0]:7.1f} s")
        model = load(Path(folder, "style"))

    model.rewrite(new[:2], "joy")  # loads the proofreader
    many = [f"{text} {number}" for number in range(20) for text in new]
    print(f"{'encode':42}{len(many) / timed(lambda: model.encode(many))[0]:7.0f} texts/s")
    for proofreader in model.proofreader, None:
        seconds, _ = timed(partial(model.set_params(proofreader=proofreader).rewrite, new, "joy"))
        print(f"{f'rewrite, {proofreader}':42}{len(new) / seconds:7.1f} texts/s")


if __name__ == "__main__":
    main()
