"""Puts the definitions of all modules into one namespace."""

import ast
import builtins
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeGuard

from elba.errors import ElbaError

_KEYWORDS = {"TYPE_CHECKING", "const", "micropython", "ptr8", "ptr16", "ptr32"}  # need no import on a chip
_NOT_ON_A_CHIP = ("TYPE_CHECKING", "TYPE_CHECKING or sys.implementation.name != 'micropython'")
_FUNCTIONS = (ast.FunctionDef, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

# What each name has become: an expression to put in its place, or the name of one of the merged modules.
_Names = dict[str, ast.expr | str]


@dataclass
class Program:
    definitions: dict[str, ast.stmt] = field(default_factory=dict)  # by name, each after those that it needs
    homes: dict[str, str] = field(default_factory=dict)  # the module that each of our own comes from
    exports: dict[str, dict[str, ast.expr]] = field(default_factory=dict)  # of the modules that remain


def merge(sources: Mapping[str, bytes], main: str, apart: Sequence[str]) -> Program:
    """Imports of the modules that stay `apart` are left as they are."""
    merger = _Merger(sources, apart)
    for module in [main, *apart]:
        merger.export(module)
    return merger.program


class _Merger:
    def __init__(self, sources: Mapping[str, bytes], apart: Sequence[str]) -> None:
        self.program = Program()
        self._apart = apart
        self._trees = {name: _Untyped().visit(ast.parse(source)) for name, source in sources.items()}
        self._globals = {name: set(_bound(tree)) for name, tree in self._trees.items()}
        self._defined: dict[str, list[str]] = {name: [] for name in sources}  # public, and not imported
        self._names: dict[str, _Names] = {}
        self._taken = set(dir(builtins))  # and every local, since it would hide a global of its name
        for tree in self._trees.values():
            for node in ast.walk(tree):
                if isinstance(node, _FUNCTIONS):
                    self._taken.update(_bound(node))

    def names(self, module: str) -> _Names:
        """Merges `module`, if that is still to do."""
        if module not in self._names:
            names = self._names[module] = {}
            # A function may use a name that is defined below it, so all are declared first.
            own = [node for node in self._trees[module].body if self._declare(module, node)]
            for node in own:
                _Resolver(self, names).visit(node)
        return self._names[module]

    def export(self, module: str) -> None:
        names = self.names(module)
        self.program.exports[module] = {name: _expression(names[name]) for name in self._defined[module]}

    def _declare(self, module: str, node: ast.stmt) -> bool:
        """Enters the names that a statement binds. True if it stays in the program."""
        names = self._names[module]
        match node:
            case ast.Assign([ast.Name(name)]) | ast.FunctionDef(name) | ast.ClassDef(name) if name[0] != "_":
                self._defined[module].append(name)
        match node:
            case ast.ImportFrom() if self.merges(node):
                names.update(self.imported(node))
            case ast.Import() | ast.ImportFrom():
                for alias in node.names:
                    names[alias.asname or alias.name] = self._foreign(node, alias)
            case ast.Assign(targets=[ast.Name(name)]):
                value = _Resolver(self, names).visit(_parse(ast.unparse(node.value)))
                if not (literal := _fold(value)):
                    names[name] = self._define(module, name, node)
                    return True
                names[name] = literal
            case ast.FunctionDef(name) | ast.ClassDef(name):
                names[name] = new = self._define(module, name, node)
                node.name = new.id
                return True
            case ast.Pass():
                pass
            case _:
                raise ElbaError(
                    f"{module}, line {node.lineno}: a module of the firmware may only define names"
                )
        return False

    def _define(self, module: str, name: str, node: ast.stmt) -> ast.Name:
        unique = name
        while unique in self._taken or unique in self.program.definitions:
            unique = f"{module.rpartition('.')[2]}_{unique.lstrip('_')}"
        self.program.definitions[unique] = node
        self.program.homes[unique] = module
        return ast.Name(unique, ast.Load())

    def _foreign(self, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> ast.Name:
        """Something of MicroPython's own, which is imported once for all modules."""
        single = (
            ast.Import([alias]) if isinstance(node, ast.Import) else ast.ImportFrom(node.module, [alias], 0)
        )
        name = alias.asname or alias.name
        first = self.program.definitions.setdefault(name, single)
        if name in self._taken or ast.dump(first) != ast.dump(single):
            raise ElbaError(f"`{ast.unparse(single)}`: the firmware uses that name for something else too")
        return ast.Name(name, ast.Load())

    def merges(self, node: ast.ImportFrom) -> bool:
        """Whether all that it imports is among the sources, and does not stay a module of its own."""
        found = [self._home(node, alias) for alias in node.names]
        return all(home in self._trees and home not in self._apart for home in found)

    def imported(self, node: ast.ImportFrom) -> _Names:
        names: _Names = {}
        for alias in node.names:
            home = self._home(node, alias)
            found = self.names(home)
            names[alias.asname or alias.name] = found[alias.name] if home == node.module else home
        return names

    def _home(self, node: ast.ImportFrom, alias: ast.alias) -> str:
        """The module that is imported, or imported from."""
        module = node.module or ""
        return module if alias.name in self._globals.get(module, ()) else f"{module}.{alias.name}"


class _Resolver(ast.NodeTransformer):
    """Replaces each use of a module's global by what that has become."""

    def __init__(self, merger: _Merger, names: _Names) -> None:
        self._merger = merger
        self._names = names
        self._for_methods: _Names | None = None  # in a class's body, whose names its methods do not see

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            return super().visit(node)
        around = self._names if self._for_methods is None else self._for_methods
        hidden = set(_bound(node))
        inner = _Resolver(self._merger, {name: new for name, new in around.items() if name not in hidden})
        if isinstance(node, ast.ClassDef):
            inner._for_methods = around
        return inner.generic_visit(node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        if not self._merger.merges(node):
            return node
        self._names.update(self._merger.imported(node))
        return ast.Pass()

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and isinstance(module := self._names.get(node.value.id), str):
            return _expression(self._merger.names(module)[node.attr])
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return _expression(self._names.get(node.id, node))


class _Untyped(ast.NodeTransformer):
    """Drops what serves only readers, mypy or CPython. A viper function's types are part of its code."""

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        return node.orelse if ast.unparse(node.test) in _NOT_ON_A_CHIP else node

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.stmt | None:
        node.names = [alias for alias in node.names if alias.name not in _KEYWORDS]
        return node if node.names else None

    visit_ImportFrom = visit_Import

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        return None if ast.unparse(node.targets[0]) in _KEYWORDS else self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        if node.value is None:
            return ast.Pass()
        return ast.copy_location(ast.Assign([node.target], self.visit(node.value)), node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.Pass() if isinstance(node.value, ast.Constant) else self.generic_visit(node)  # a docstring

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        return node.args[0] if isinstance(node.func, ast.Name) and node.func.id == "const" else node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if not is_kernel(node):
            node.returns = None
            for argument in ast.walk(node.args):
                if isinstance(argument, ast.arg):
                    argument.annotation = None
        return self.generic_visit(node)


def is_kernel(node: ast.AST) -> TypeGuard[ast.FunctionDef]:
    return isinstance(node, ast.FunctionDef) and "micropython.viper" in map(ast.unparse, node.decorator_list)


def _fold(expression: ast.expr) -> ast.expr | None:
    """Its value, if that depends on nothing and cannot change."""
    try:
        value = eval(ast.unparse(expression), {})
        hash(value)
        return _parse(repr(value))
    except (NameError, TypeError, SyntaxError):
        return None


def _parse(expression: str) -> ast.expr:
    return ast.parse(expression, mode="eval").body


def _expression(meaning: ast.expr | str) -> ast.expr:
    if isinstance(meaning, str):
        raise ElbaError(f"the firmware uses the module {meaning} as a value, so it cannot be merged")
    return ast.Name(meaning.id, ast.Load()) if isinstance(meaning, ast.Name) else meaning


def _bound(scope: ast.AST) -> Iterator[str]:
    """The names that a module, class or function binds, without those of the scopes within it."""
    for node in ast.iter_child_nodes(scope):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.ExceptHandler(name=str(name)):
                yield name
            case ast.alias():
                yield node.asname or node.name
        if not isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            yield from _bound(node)
