"""Which of the project's source files a module imports, directly or not."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]


def _file_of(module):
    base = ROOT / ("src" if module.startswith("emodist") else "") / module.replace(".", "/")
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file()), None)


def _named_in(node):
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from _named_in(child)


def imported_files(*modules):
    """Paths from the root. Imports inside functions count, and so do parent packages."""
    found, waiting = set(), list(modules)
    while waiting:
        module = waiting.pop()
        if "." in module:
            waiting.append(module.rpartition(".")[0])
        if (file := _file_of(module)) and file not in found:
            found.add(file)
            waiting.extend(_named_in(ast.parse(file.read_text("utf-8"))))
    return {file.relative_to(ROOT).as_posix() for file in found}
