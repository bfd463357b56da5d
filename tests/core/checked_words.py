"""Runs the core's kernels on CPython with a check on every value that they compute, load or store.

CPython's integers never overflow and its indices may be negative; a chip's do, and may not.
"""

import ast
import copy
import importlib
from types import CodeType

from tools.kernels.source import kernels_in
from tools.toolchain import ROOT

LIMIT = 1 << 30  # a small integer on the chip, which leaves a bit to spare in a 32-bit word


class UnsafeWord(AssertionError):
    pass


def within(value, low, high, what):
    if not low <= value < high:
        raise UnsafeWord(f"{what} is {value}, outside {low}..{high - 1}")
    return value


def _guarded(node, low, high, what):
    arguments = [node, ast.Constant(low), ast.Constant(high), ast.Constant(what)]
    return ast.copy_location(ast.Call(ast.Name("_within", ast.Load()), arguments, []), node)


class _Guards(ast.NodeTransformer):
    def visit_BinOp(self, node):
        text = ast.unparse(node)
        self.generic_visit(node)
        if isinstance(node.op, ast.LShift | ast.RShift):
            node.right = _guarded(node.right, 0, 32, f"the shift in `{text}`")
        return _guarded(node, -LIMIT, LIMIT, f"`{text}`")

    def visit_AugAssign(self, node):
        value = ast.copy_location(ast.BinOp(copy.deepcopy(node.target), node.op, node.value), node)
        value.left.ctx = ast.Load()
        return self.visit(ast.copy_location(ast.Assign([node.target], value, lineno=node.lineno), node))

    def visit_Subscript(self, node):
        text = ast.unparse(node)
        self.generic_visit(node)
        node.slice = _guarded(node.slice, 0, LIMIT, f"the index of `{text}`")
        # A 64-bit machine does not extend the sign of a 32-bit word that it loads.
        return _guarded(node, 0, LIMIT, f"`{text}`") if isinstance(node.ctx, ast.Load) else node

    def visit_Assign(self, node):
        text = ast.unparse(node)
        self.generic_visit(node)
        if any(isinstance(target, ast.Subscript) for target in node.targets):
            node.value = _guarded(node.value, -LIMIT, LIMIT, f"the word stored by `{text}`")
        return node


def guard(function, definition, monkeypatch):
    """Swaps the code inside `function`, so that whoever has imported it is checked too."""
    tree = ast.Module([_Guards().visit(copy.deepcopy(definition))], [])
    module = compile(ast.fix_missing_locations(tree), function.__code__.co_filename, "exec")
    [code] = [c for c in module.co_consts if isinstance(c, CodeType) and c.co_name == definition.name]
    monkeypatch.setitem(function.__globals__, "_within", within)
    monkeypatch.setattr(function, "__code__", code)


def guard_core(monkeypatch):
    for file in (ROOT / "shared" / "elba_core").glob("*.py"):
        for kernel in kernels_in(file):
            module = importlib.import_module(f"elba_core.{file.stem}")
            guard(getattr(module, kernel.definition.name), kernel.definition, monkeypatch)
