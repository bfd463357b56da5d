"""Writes a tree as source that MicroPython compiles just as the original. `ast.unparse` alone does not."""

import ast


def spell(tree: ast.Module) -> str:
    """Spoils the tree."""
    return ast.unparse(ast.fix_missing_locations(_Speller().visit(tree)))


class _Speller(ast.NodeTransformer):
    def visit_Assign(self, node: ast.Assign) -> ast.Assign:
        """`a, b = c, d` allocates nothing, but `a, b = (c, d)` builds the tuple."""
        self.generic_visit(node)
        if isinstance(node.targets[0], ast.Tuple) and isinstance(node.value, ast.Tuple):
            node.value = ast.Name(ast.unparse(node.value)[1:-1])
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.Call:
        """Which is what MicroPython makes of an f-string. How one is quoted varies with the host's Python."""
        template, values = "", []
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                conversion = "!" + chr(part.conversion) if part.conversion > 0 else ""
                spec = ":" + _text(part.format_spec) if part.format_spec else ""
                template += "{" + conversion + spec + "}"
                values.append(self.visit(part.value))
            else:
                template += _text(part).replace("{", "{{").replace("}", "}}")
        return ast.Call(ast.Attribute(ast.Constant(template), "format"), values, [])


def _text(node: ast.expr) -> str:
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    return "".join(ast.literal_eval(part) for part in parts)
