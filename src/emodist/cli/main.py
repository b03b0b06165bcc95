"""The entry point. Nothing heavy is imported until a command runs, so that help is instant."""

import argparse
import gc
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from emodist.cli.options import analysis, models, rating, style
from emodist.errors import InputError


class _ShowVersion(argparse.Action):
    """argparse's own would need the version at every start, and it is slow to look up."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib.metadata import version

        print(parser.prog, version("emodist"))
        parser.exit()


def make_parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="emodist",
        description="Measure emotions in texts from a few dozen ratings, and compare groups.",
        epilog="example: emodist example demo (it writes files to try, and says what to run)",
    )
    top.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for group in rating, models, analysis, style:
        group.add_commands(commands)
    return top


def _attach_codes(arguments: Sequence[str]) -> list[str]:
    """argparse would take the codes of `--missing -9,99` for an option."""
    attached: list[str] = []
    for argument in arguments:
        if attached[-1:] == ["--missing"] and not argument.startswith("--"):
            attached[-1] += f"={argument}"
        else:
            attached.append(argument)
    return attached


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Imports and rows make many objects and little garbage, which Python keeps looking for."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def main(arguments: Sequence[str] | None = None) -> None:
    given = sys.argv[1:] if arguments is None else arguments
    options = make_parser().parse_args(_attach_codes(given) or ["--help"])
    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    try:
        with warnings.catch_warnings(), _collecting_seldom():
            warnings.showwarning = lambda text, *_, **__: print(f"warning: {text}", file=sys.stderr)
            import_module(f"emodist.cli.{options.command}").run(options)
        sys.stdout.flush()
    except OSError as error:
        try:
            sys.stdout.flush()
        except OSError:  # it would fail again at exit; Python's docs advise this
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # as from `| head`
            sys.exit(141)
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
    except (InputError, UnicodeError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
