"""Gives arguments and private attributes the names _0, _1 and so on, which the heap then holds only once."""

import ast


def shorten(definitions: list[ast.stmt]) -> None:
    nodes = [node for definition in definitions for node in ast.walk(definition)]
    keywords = {node.arg for node in nodes if isinstance(node, ast.keyword)}
    classes = {node.name: node for node in definitions if isinstance(node, ast.ClassDef)}
    for node in definitions + [method for each in classes.values() for method in each.body]:
        if isinstance(node, ast.FunctionDef):
            _shorten_arguments(node, {"self", *keywords})

    strings = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    fixed = set(" ".join(strings).split())  # which `getattr` might be given
    fixed |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    fixed |= {node.id for node in nodes if isinstance(node, ast.Name)}  # a class's own attributes
    fixed |= {node.attr for node in nodes if isinstance(node, ast.Attribute) and not _is_private(node)}
    families: dict[str, dict[str, str]] = {}  # a class shares its attributes with those derived from it
    for name, definition in classes.items():
        bases = [families[base] for base in map(ast.unparse, definition.bases) if base in classes]
        short = families[name] = bases[0] if bases else {}
        for use in ast.walk(definition):
            if isinstance(use, ast.Attribute) and use.attr not in fixed:
                use.attr = short.setdefault(use.attr, f"_{len(short)}")


def _is_private(node: ast.Attribute) -> bool:
    is_own = isinstance(node.value, ast.Name) and node.value.id == "self"
    return is_own and node.attr.startswith("_") and not node.attr.startswith("__")


def _shorten_arguments(function: ast.FunctionDef, fixed: set[str | None]) -> None:
    names = [argument.arg for argument in function.args.args if argument.arg not in fixed]
    short = {name: f"_{index}" for index, name in enumerate(names)}
    for node in ast.walk(function):
        if isinstance(node, ast.Name):
            node.id = short.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = short.get(node.arg, node.arg)
