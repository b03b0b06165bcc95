"""A hash of the code that some entry points can reach, and of the package's files that it names.

Comments, docstrings, annotations, file paths and top-level names are left out: a definition goes by
the order in which it was reached. Libraries count by name, and not by version.

It errs toward too much. Any name that could be a top-level definition counts as one, and a method
counts once any reached code has an attribute of that name. But a module that is imported by a
computed name is not seen, and must be given as an entry point.
"""

import ast
import os
import re
from collections import defaultdict
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from emodist.stages.definitions import Definition, Module, Package, Target, add_imports

# A class with any other library's base counts whole: that library may call any of its methods, and
# read its annotations.
_PASSIVE_BASES = {"abc.ABC", "typing.NamedTuple", "typing.Protocol", "sklearn.base.BaseEstimator"}
# Beside `fit` and `predict`, scikit-learn calls these on the objects that it is handed.
_DUCK_TYPED = {"transform", "fit_transform", "predict_proba", "decision_function", "score", "split"}
_IGNORED_FIELDS = {"annotation", "returns", "ctx", "kind", "type_comment", "simple"}
_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef


class Reach:
    """All that the `entry_points` can reach. Each is the dotted name of a definition."""

    def __init__(self, package: Package, *entry_points: str) -> None:
        self.constructor_parameters: set[str] = set()
        self._package, self._numbers = package, dict[Definition, int]()
        self._attributes = set(_DUCK_TYPED)
        self._queue: list[tuple[Definition, ast.stmt]] = []
        self._unused_methods = defaultdict[str, list[tuple[Definition, ast.stmt]]](list)
        for name in entry_points:
            self._refer_to(package.resolve(name))
        # The queue grows while it is read.
        self.code = ascii([self._convert_statement(*item) for item in self._queue])
        self.fingerprint = sha256(self.code.encode()).hexdigest()

    def _refer_to(self, targets: list[Target]) -> list[Any]:
        """What stands in the tree for a name. A definition is queued when it is first met."""
        references: list[Any] = []
        for target in targets:
            if isinstance(target, Module):  # used as a value, so any part of it may be
                references.append(self._refer_to([*target.definitions.values()]))
            elif isinstance(target, Definition):
                if target not in self._numbers:
                    self._numbers[target] = len(self._numbers)
                    self._queue += [(target, statement) for statement in target.statements]
                    self._refer_to([*target.module.effects])
                references.append(self._numbers[target])
            else:
                references.append(target)
        return references

    def _use_attribute(self, name: str) -> None:
        self._attributes.add(name)
        self._queue += self._unused_methods.pop(name, [])

    def _convert_statement(self, definition: Definition, statement: ast.stmt) -> Any:
        """A top-level statement or a method, as nested lists."""
        module, imports = definition.module, add_imports(definition.module, statement)

        def convert(node: Any, ignored: set[str] = _IGNORED_FIELDS) -> Any:
            if isinstance(node, list):
                return [convert(item) for item in node if not _is_inert(item)]
            if not isinstance(node, ast.AST):
                return node
            if targets := self._package.resolve_node(node, module, imports):
                return self._refer_to(targets)
            match node:
                case ast.Attribute(attr=name):
                    self._use_attribute(name)
                case ast.Constant(str(text)):
                    self._use_attribute(text)  # as in `getattr`
                    if _names_own_file(statement) and _is_beside(module.path.parent, text):
                        return self._read_files(module.path.parent / text)
                case ast.AnnAssign(target, value=ast.expr() as value):
                    node = ast.Assign([target], value)
            # Without its empty fields, a tree is the same under every version of Python.
            fields = ((k, convert(x)) for k, x in ast.iter_fields(node) if k not in ignored)
            return [type(node).__name__, *((k, x) for k, x in fields if x is not None and x != [])]

        number = self._numbers[definition]
        if statement not in definition.statements:  # a method, whose name counts
            return number, convert(statement)
        if isinstance(statement, ast.ClassDef):
            header = convert(statement, _IGNORED_FIELDS | {"name", "body"})
            return number, header, convert(self._split_class(definition, statement))
        return number, convert(statement, _IGNORED_FIELDS | {"name"})

    def _read_files(self, path: Path) -> str:
        """The hash of a file or a folder. A template's attributes count as used."""
        digest = sha256()
        for file in filter(Path.is_file, [path, *sorted(path.rglob("[!.]*"))]):
            digest.update(file.relative_to(path).as_posix().encode() + file.read_bytes())
            if file.suffix == ".html":
                for name in re.findall(r"\.(\w+)", file.read_text("utf-8")):
                    self._use_attribute(name)
        return digest.hexdigest()

    def _split_class(self, definition: Definition, node: ast.ClassDef) -> list[Any]:
        """Queue the methods that may be called, hold the others back, and return the rest."""
        bases = self._find_library_bases(definition)
        is_whole = not bases <= _PASSIVE_BASES
        has_fields = is_whole or node.decorator_list or "typing.NamedTuple" in bases
        rest: list[Any] = []
        for part in node.body:
            if isinstance(part, ast.AnnAssign) and has_fields:
                rest.append([ast.unparse(part.target), is_whole and part.annotation, part.value])
            elif not isinstance(part, _FUNCTIONS):
                rest.append(part)
                for name in ast.walk(part):  # as in `alias = method`
                    if isinstance(name, ast.Name):
                        self._use_attribute(name.id)
        methods = [part for part in node.body if isinstance(part, _FUNCTIONS)]
        for method in sorted(methods, key=lambda x: x.name):
            if method.name == "__init__":
                parameters = [*method.args.args, *method.args.kwonlyargs]
                self.constructor_parameters |= {parameter.arg for parameter in parameters}
            is_used = is_whole or method.name.endswith("__") or method.name in self._attributes
            waiting = self._queue if is_used else self._unused_methods[method.name]
            waiting.append((definition, method))
        return rest

    def _find_library_bases(self, definition: Definition) -> set[str]:
        module, names = definition.module, set()
        for base in (x for part in definition.statements for x in getattr(part, "bases", [])):
            targets = self._package.resolve_node(base, module, module.imports)
            for target in targets or [ast.unparse(base)]:
                if isinstance(target, Definition) and target is not definition:
                    names |= self._find_library_bases(target)
                else:
                    names.add(str(target))
        return names


def _is_inert(node: object) -> bool:
    """An import counts through the names that it binds."""
    match node:
        case ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
            return True
    return isinstance(node, ast.Pass | ast.Import | ast.ImportFrom)


@cache
def _names_own_file(statement: ast.stmt) -> bool:
    """As in `Path(__file__).with_name("priors")`, which is how the package finds its files."""
    return any(getattr(node, "id", None) == "__file__" for node in ast.walk(statement))


def _is_beside(folder: Path, name: str) -> bool:
    return bool(name.strip("./")) and os.path.exists(folder / name)  # noqa: PTH110
