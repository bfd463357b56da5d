"""Deals the program out: to the main module what its loop can reach, and to each other what that alone adds.

Calls are followed by name: `x.step` may be any class's `step`. That keeps too much, but never too little.
Classes stay in the main module, since their instances may. A method that only an overlay can reach is lent
to its class when the overlay is imported, and listed in the overlay's LENT so that it can be taken back.
"""

import ast
import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeGuard

from elba.link.linker.merge import Program, is_kernel

_Piece = tuple[str, str]  # a definition's name and "", or a class's name and one of its methods'


def deal(program: Program, main: str, entry: str, extras: Sequence[str]) -> dict[str, ast.Module]:
    graph = _Graph(program)
    start = {(ast.unparse(program.exports[main][entry]), "")}
    alive = graph.alive(start)
    others = [module for module in program.exports if module != main]
    own = {module: {piece for piece in alive if program.homes.get(piece[0]) == module} for module in others}
    common = alive.difference(*own.values())

    # The chip never frees machine code, and a variable must exist only once.
    start |= {piece for piece in common if not _is_bytecode(graph.nodes[piece])}
    for module in extras:
        start |= graph.reach(own[module], common) & common
    resident = graph.reach(start, common)

    modules = {main: ast.Module(graph.statements(resident) + _exports(program, main, {entry}), [])}
    for module in others:
        pieces = graph.reach(own[module], common) - resident
        lent = [piece for piece in graph.nodes if piece in pieces and (piece[0], "") in resident]
        body = graph.statements(pieces) + _lend(graph, lent) + _exports(program, module, graph.named(alive))
        shared = sorted({name for node in body for name in _names(node) if (name, "") in resident})
        imports = ast.parse(f"from {main} import {', '.join(shared)}" if shared else "").body
        modules[module] = ast.Module(imports + body, [])
    return modules


class _Graph:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.nodes: dict[_Piece, ast.stmt] = {}  # a class's is without its methods
        for name, node in program.definitions.items():
            self.nodes[name, ""] = node
            if isinstance(node, ast.ClassDef):
                methods = [each for each in node.body if _is_plain_method(each)]
                self.nodes |= {(name, method.name): method for method in methods}
                node.body = [each for each in node.body if each not in methods]
        self._attributes = {piece: set(_attributes(node)) for piece, node in self.nodes.items()}
        self._needs = {piece: set(self._needed_by(piece)) for piece in self.nodes}

    def _needed_by(self, piece: _Piece) -> Iterator[_Piece]:
        node, attributes = self.nodes[piece], self._attributes[piece] - {"__init__"}
        for name in _names(node):
            yield name, ""
            if not isinstance(node, ast.ClassDef):
                yield from self._constructors(name)
        prefixes = tuple(name for name in attributes if name.endswith("_"))
        yield from (each for each in self.nodes if each[1] in attributes or each[1].startswith(prefixes))
        for exports in self._program.exports.values():
            for export in attributes & exports.keys():
                for name in _names(exports[export]):
                    yield name, ""
                    yield from self._constructors(name)

    def _constructors(self, name: str) -> Iterator[_Piece]:
        if isinstance(node := self.nodes.get((name, "")), ast.ClassDef):
            yield name, "__init__"
            for base in node.bases:
                yield from self._constructors(ast.unparse(base))

    def reach(self, start: set[_Piece], through: Iterable[_Piece]) -> set[_Piece]:
        reached, new, allowed = set(start), start, set(through)
        while new := {need for piece in new for need in self._needs[piece]} & allowed - reached:
            reached |= new
        return reached

    def alive(self, start: set[_Piece]) -> set[_Piece]:
        """All that can ever run. A method cannot, unless something uses its class."""
        while True:
            possible = [(name, method) for name, method in self.nodes if not method or (name, "") in start]
            reached = self.reach(start, possible)
            if reached == start:
                return reached
            start = reached

    def named(self, pieces: Iterable[_Piece]) -> set[str]:
        return {name for piece in pieces for name in self._attributes[piece]}

    def statements(self, pieces: set[_Piece]) -> list[ast.stmt]:
        """The definitions among `pieces`, each class with those of its methods."""
        statements: dict[str, ast.stmt] = {}
        for (name, method), node in self.nodes.items():
            if (name, method) not in pieces:
                continue
            if not method:
                statements[name] = node = copy.copy(node)
                if isinstance(node, ast.ClassDef):
                    node.body = [*node.body, ast.Pass()]
            elif isinstance(owner := statements.get(name), ast.ClassDef):
                owner.body.append(node)
        return list(statements.values())


def _lend(graph: _Graph, methods: list[_Piece]) -> list[ast.stmt]:
    """Each is defined in a throwaway class, where its name cannot clash with a global's."""
    statements: list[ast.stmt] = []
    for owner, name in methods:
        method = copy.deepcopy(graph.nodes[owner, name])
        for node in ast.walk(method):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "super":
                node.args = [ast.Name(owner), ast.Name("self")]
        holder, loan = ast.parse(f"class _Lent: pass\n{owner}.{name} = _Lent.{name}").body
        assert isinstance(holder, ast.ClassDef)
        holder.body = [method]
        statements += holder, loan
    listed = ", ".join(f"({owner}, {name!r})" for owner, name in methods)
    return statements + ast.parse(f"LENT = [{listed}]").body


def _exports(program: Program, module: str, wanted: set[str]) -> list[ast.stmt]:
    """Gives back their public names to those of a module's things that merging has renamed or folded."""
    values = {name: ast.unparse(value) for name, value in program.exports[module].items() if name in wanted}
    return ast.parse("\n".join(f"{name} = {value}" for name, value in values.items() if name != value)).body


def _is_bytecode(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef) and not is_kernel(node)


def _is_plain_method(node: ast.stmt) -> TypeGuard[ast.FunctionDef]:
    """Python itself may call the others, with no name to follow."""
    if not isinstance(node, ast.FunctionDef) or node.decorator_list:
        return False
    return node.name == "__init__" or not node.name.startswith("__")


def _names(tree: ast.AST) -> set[str]:
    """The globals that it uses; and its locals, but none of those is named like a global."""
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _attributes(tree: ast.AST) -> Iterator[str]:
    """The names that it looks up on objects and modules, and the prefixes that it may give to `getattr`."""
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(attr=name, ctx=ast.Load()) | ast.alias(name=name):
                yield name
            case ast.Constant(str(name)) if len(name) > 2 and name[0] == name[-1] == "_":
                yield name
