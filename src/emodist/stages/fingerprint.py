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
_PASSIVE_BASES = {"abc.ABC", "typing.NamedTuple", "typing.Protocol"}
_PASSIVE_BASES |= {"sklearn.base.BaseEstimator", "sklearn.base.TransformerMixin"}
# Beside `fit` and `predict`, scikit-learn calls these on the objects that it is handed.
_DUCK_TYPED = {"transform", "fit_transform", "predict_proba", "decision_function", "score", "split"}
_IGNORED_FIELDS = {"annotation", "returns", "type_params", "ctx", "kind", "type_comment", "simple"}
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
        self.code = "\n".join([self._visit(*item) for item in self._queue])
        self.fingerprint = sha256(self.code.encode()).hexdigest()

    def _visit(self, definition: Definition, statement: ast.stmt) -> str:
        summary = _summarise(self._package, definition, statement)
        references = [self._refer_to(targets) for targets in summary.references]
        for name in summary.attributes:
            self._attributes.add(name)
            self._queue += self._unused_methods.pop(name, [])
        for method in summary.methods:
            if method.name == "__init__":
                parameters = [*method.args.args, *method.args.kwonlyargs]
                self.constructor_parameters |= {parameter.arg for parameter in parameters}
            if summary.is_whole or method.name.endswith("__") or method.name in self._attributes:
                self._queue.append((definition, method))
            else:
                self._unused_methods[method.name].append((definition, method))
        return f"{self._numbers[definition]} {summary.code} {references!a}"

    def _refer_to(self, targets: list[Target]) -> list[Any]:
        """What stands in the hash for a name. A definition is queued when it is first met."""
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


class _Summary:
    """A top-level statement or a method: its `code`, with a gap for each of its `references`."""

    def __init__(self, package: Package, definition: Definition, statement: ast.stmt) -> None:
        self.references: list[list[Target]] = []
        self.attributes: list[str] = []  # that it uses, of any object
        self.methods: list[ast.FunctionDef | ast.AsyncFunctionDef] = []  # not in a class's code
        self.is_whole = False  # whether they all count, used or not
        self._package, self._module = package, definition.module
        self._imports = add_imports(definition.module, statement)
        # As in `Path(__file__).with_name("priors")`, which is how the package finds its files.
        self._names_files = any(getattr(x, "id", None) == "__file__" for x in ast.walk(statement))

        if statement not in definition.statements:  # a method, whose name counts
            tree = self._convert(statement)
        elif isinstance(statement, ast.ClassDef):
            body = self._split_class(statement, _find_library_bases(package, definition))
            tree = [self._convert(statement, "name", "body"), self._convert(body)]
        else:
            tree = self._convert(statement, "name")
        self.code = ascii(tree)

    def _convert(self, node: Any, *ignored: str) -> Any:
        """A syntax tree as nested lists."""
        if isinstance(node, list):
            return [self._convert(item) for item in node if not _is_inert(item)]
        if not isinstance(node, ast.AST):
            return node
        if targets := self._package.resolve_node(node, self._module, self._imports):
            self.references.append(targets)
            return ["Reference"]
        match node:
            case ast.Attribute(attr=name):
                self.attributes.append(name)
            case ast.Constant(str(text)):
                self.attributes.append(text)  # as in `getattr`
                path = self._module.path.parent / text
                if self._names_files and text.strip("./") and os.path.exists(path):  # noqa: PTH110
                    return self._hash_files(path)
            case ast.AnnAssign(target, value=ast.expr() as value):
                node = ast.Assign([target], value)
        skipped = _IGNORED_FIELDS.union(ignored)
        fields = ((k, self._convert(x)) for k, x in ast.iter_fields(node) if k not in skipped)
        # Without its empty fields, a tree is the same under every version of Python.
        return [type(node).__name__, *((k, x) for k, x in fields if x is not None and x != [])]

    def _hash_files(self, path: Path) -> str:
        """Of a file or a folder. The attributes that a template uses count too."""
        digest = sha256()
        for file in filter(Path.is_file, [path, *sorted(path.rglob("[!.]*"))]):
            digest.update(file.relative_to(path).as_posix().encode() + file.read_bytes())
            if file.suffix == ".html":
                self.attributes += re.findall(r"\.(\w+)", file.read_text("utf-8"))
        return digest.hexdigest()

    def _split_class(self, node: ast.ClassDef, bases: set[str]) -> list[Any]:
        """Set the methods apart, and return the rest of the body."""
        self.is_whole = not bases <= _PASSIVE_BASES
        has_fields = self.is_whole or node.decorator_list or "typing.NamedTuple" in bases
        rest: list[Any] = []
        for part in node.body:
            if isinstance(part, _FUNCTIONS):
                self.methods.append(part)
            elif isinstance(part, ast.AnnAssign) and has_fields:
                annotation = part.annotation if self.is_whole else None
                rest.append([ast.unparse(part.target), annotation, part.value])
            else:
                rest.append(part)
                if isinstance(part, ast.Assign):  # as in `alias = method`
                    self.attributes += [x.id for x in ast.walk(part) if isinstance(x, ast.Name)]
        self.methods.sort(key=lambda method: method.name)
        return rest


_summarise = cache(_Summary)  # most statements are reached from many stages


def _find_library_bases(package: Package, definition: Definition) -> set[str]:
    module, names = definition.module, set()
    for base in (x for part in definition.statements for x in getattr(part, "bases", [])):
        for target in package.resolve_node(base, module, module.imports) or [ast.unparse(base)]:
            if isinstance(target, Definition) and target is not definition:
                names |= _find_library_bases(package, target)
            else:
                names.add(str(target))
    return names


def _is_inert(node: object) -> bool:
    """An import counts through the names that it binds."""
    match node:
        case ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
            return True
    return isinstance(node, ast.Pass | ast.Import | ast.ImportFrom)
