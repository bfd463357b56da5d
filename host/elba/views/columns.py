"""Plain text in columns."""

from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[str]], left: int) -> list[str]:
    """One line for each row. The first `left` columns are set flush left, and the rest flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join((cell.ljust if i < left else cell.rjust)(widths[i]) for i, cell in enumerate(row)).rstrip()
        for row in rows
    ]
