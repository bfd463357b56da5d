"""Runs the detector on CPython with a check on every integer that it computes.

CPython's integers never overflow and its indices may be negative. On the chip, a large integer
allocates or, in a kernel, wraps; and a pointer knows nothing of its table's ends.
"""

import ast
import copy
import importlib
from functools import cache, reduce
from types import CodeType

from tools.kernels.source import detector_files, kernels_in

LIMIT = 1 << 30  # a small integer on the chip, which leaves a bit to spare in a 32-bit word


class UnsafeWord(AssertionError):
    pass


def within(value, low, high, what):
    if type(value) is int and not low <= value < high:
        raise UnsafeWord(f"{what} is {value}, outside {low}..{high - 1}")
    return value


def _guarded(node, low, high, what):
    arguments = [node, ast.Constant(low), ast.Constant(high), ast.Constant(what)]
    return ast.copy_location(ast.Call(ast.Name("_within", ast.Load()), arguments, []), node)


class Arithmetic(ast.NodeTransformer):
    """The checks for any function."""

    def visit_BinOp(self, node):
        text = ast.unparse(node)
        self.generic_visit(node)
        if isinstance(node.op, ast.LShift | ast.RShift):
            node.right = _guarded(node.right, 0, 32, f"the shift in `{text}`")
        return _guarded(node, -LIMIT, LIMIT, f"`{text}`")

    def visit_AugAssign(self, node):
        value = ast.copy_location(ast.BinOp(copy.deepcopy(node.target), node.op, node.value), node)
        value.left.ctx = ast.Load()
        return self.visit(ast.copy_location(ast.Assign([node.target], value), node))


class Pointers(Arithmetic):
    """The checks for a kernel."""

    def visit_Subscript(self, node):
        text = ast.unparse(node)
        self.generic_visit(node)
        node.slice = _guarded(node.slice, 0, LIMIT, f"the index of `{text}`")
        # A 64-bit machine does not extend the sign of a 32-bit word that it loads.
        return _guarded(node, 0, LIMIT, f"`{text}`") if isinstance(node.ctx, ast.Load) else node


def guard(function, code, monkeypatch):
    """Swaps the code inside `function`, so that whoever has imported it is checked too."""
    monkeypatch.setitem(function.__globals__, "_within", within)
    monkeypatch.setattr(function, "__code__", code)


def checked_code(definition, checks, filename):
    tree = ast.fix_missing_locations(ast.Module([checks.visit(definition)], []))
    constants = compile(tree, filename, "exec").co_consts
    return next(c for c in constants if isinstance(c, CodeType) and c.co_name == definition.name)


def _definitions(node, path=()):
    for child in node.body:
        if isinstance(child, ast.ClassDef):
            yield from _definitions(child, (*path, child.name))
        elif isinstance(child, ast.FunctionDef):
            yield (*path, child.name), child


@cache
def _checked_functions():
    found = []
    for file in detector_files():
        module = importlib.import_module(f"elba_core.{file.stem}")
        kernels = [kernel.definition.name for kernel in kernels_in(file)]
        for path, definition in _definitions(ast.parse(file.read_bytes())):
            function = reduce(getattr, path, module)
            checks = Pointers() if definition.name in kernels else Arithmetic()
            found.append((getattr(function, "fget", function), checked_code(definition, checks, str(file))))
    return found


def guard_detector(monkeypatch):
    for function, code in _checked_functions():
        guard(function, code, monkeypatch)
