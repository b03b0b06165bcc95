"""Which of the project's source files a module imports, directly or not."""

import ast
from collections.abc import Iterator
from pathlib import Path

import emodist

_PACKAGES = {"emodist": Path(emodist.__file__).parent, "stages": Path("stages").absolute()}


def _file_of(module: str) -> Path | None:
    package, *parts = module.split(".")
    if package not in _PACKAGES:
        return None
    base = _PACKAGES[package].joinpath(*parts)
    return next((p for p in (base / "__init__.py", base.with_suffix(".py")) if p.is_file()), None)


def _named_in(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from _named_in(child)


def imported_files(start: str) -> dict[str, Path]:
    """By module name. Imports inside functions count, and so do parent packages."""
    found: dict[str, Path] = {}
    waiting = [start]
    while waiting:
        module = waiting.pop()
        if "." in module:
            waiting.append(module.rpartition(".")[0])
        if module not in found and (file := _file_of(module)):
            found[module] = file
            waiting.extend(_named_in(ast.parse(file.read_text("utf-8"))))
    return dict(sorted(found.items()))
