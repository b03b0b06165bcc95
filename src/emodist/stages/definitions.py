"""A package's top-level definitions, and what its names stand for, read from the source alone."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.util import resolve_name
from pathlib import Path

Imports = dict[str, list[str]]  # for each name, the dotted names that it is imported from


@dataclass(eq=False)
class Module:
    name: str
    path: Path
    imports: Imports = field(default_factory=dict)
    definitions: dict[str, "Definition"] = field(default_factory=dict)
    effects: list["Definition"] = field(default_factory=list)  # statements that define no name
    script: list[ast.stmt] = field(default_factory=list)  # under `if __name__ == "__main__"`


@dataclass(eq=False)
class Definition:
    """The top-level statements that make or change one name."""

    module: Module
    statements: list[ast.stmt] = field(default_factory=list)


Target = Module | Definition | str  # a string is a library's dotted name


class Package:
    """Its modules are parsed as they are needed, and never imported."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._modules = folder, dict[str, Module | None]()

    def find_module(self, name: str) -> Module | None:
        if name not in self._modules:
            base = self.folder.parent.joinpath(*name.split("."))
            paths = [x for x in (base / "__init__.py", base.with_suffix(".py")) if x.is_file()]
            self._modules[name] = _parse_module(name, paths[0]) if paths else None
        return self._modules[name]

    def resolve(self, dotted: str) -> list[Target]:
        """What a dotted name may stand for, through any re-exports."""
        if dotted.partition(".")[0] != self.folder.name:
            return [dotted]
        if module := self.find_module(dotted):
            return [module]
        parent, _, name = dotted.rpartition(".")
        module = self.find_module(parent)
        return self.resolve_node(ast.Name(name), module, module.imports) if module else []

    def resolve_node(self, node: ast.AST, module: Module, imports: Imports) -> list[Target]:
        """What a name, or a name in a module, may stand for. Any other node stands for nothing."""
        if isinstance(node, ast.Name):
            defined = [module.definitions[node.id]] if node.id in module.definitions else []
            return [*defined, *self._resolve_all(imports.get(node.id, []))]
        if isinstance(node, ast.Attribute):
            owners = self.resolve_node(node.value, module, imports)
            modules = [owner for owner in owners if isinstance(owner, Module)]
            if modules == owners:
                return self._resolve_all(f"{owner.name}.{node.attr}" for owner in modules)
        return []

    def _resolve_all(self, names: Iterable[str]) -> list[Target]:
        return [target for name in names for target in self.resolve(name)]


def add_imports(module: Module, statement: ast.stmt) -> Imports:
    """The module's imports, and those inside `statement`."""
    imports = dict(module.imports)
    for node in ast.walk(statement):
        for name, origin in _list_bindings(module, node):
            if origin not in imports.get(name, []):
                imports[name] = [*imports.get(name, []), origin]
    return imports


def _list_bindings(module: Module, node: ast.AST) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (top, top)
    elif isinstance(node, ast.ImportFrom):
        package = module.name if module.path.stem == "__init__" else module.name.rpartition(".")[0]
        origin = resolve_name("." * node.level + (node.module or ""), package)
        for alias in node.names:
            yield alias.asname or alias.name, f"{origin}.{alias.name}".removesuffix(".*")


def _parse_module(name: str, path: Path) -> Module:
    module = Module(name, path)

    def define(name: str, statement: ast.stmt) -> None:
        module.definitions.setdefault(name, Definition(module)).statements.append(statement)

    for statement in ast.parse(path.read_bytes(), path).body:
        match statement:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                define(name, statement)
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                define(name, statement)
            case ast.AugAssign(ast.Name(name)):
                define(name, statement)
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if _are_paired(names, values):
                for target, value in zip(names, values, strict=True):
                    define(ast.unparse(target), ast.Assign([target], value))
            case ast.If(ast.Compare(ast.Name("__name__"))):
                module.script = statement.body
            case ast.Import() | ast.ImportFrom() | ast.If(ast.Name("TYPE_CHECKING"), orelse=[]):
                module.imports = add_imports(module, statement)
            case ast.Expr(ast.Constant()):
                pass
            case _:
                module.imports = add_imports(module, statement)
                module.effects.append(effect := Definition(module, [statement]))
                for name in _list_stored_names(statement):
                    define(name, effect.statements[0])
    if "*" in module.imports:  # any name may come from those modules, so all of them count
        module.effects.append(Definition(module, [ast.Expr(ast.Name("*"))]))
    return module


def _are_paired(names: list[ast.expr], values: list[ast.expr]) -> bool:
    """As in `A, B = 1, 2`, where a change to one must not count for the other."""
    return len(names) == len(values) and all(isinstance(name, ast.Name) for name in names)


def _list_stored_names(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                yield name
