"""Finds the table in rows of cells: where it starts, and what its columns are called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest

from elba.errors import InputError
from elba.recordings.numbers import Numbers, is_no_value, mostly_numbers
from elba.recordings.options import ReadOptions
from elba.recordings.rows import Mender, Row, is_value, used_width
from elba.recordings.source import Source
from elba.recordings.units import is_unit
from elba.text import from_spreadsheet_cell

MAX_COLUMNS = 4096
MAX_HELD_CELLS = 15_000_000  # for the tables that must be sorted before they can be read


@dataclass
class Table:
    names: list[str]
    head: list[Row]  # the first rows, to work out what the columns hold
    blocks: Iterator[list[Row]]  # every row from the first, each as wide as `names`
    numbers: Numbers
    headed: bool = True

    def sample(self, column: int) -> list[str]:
        """The first cells of a column that are not empty."""
        return [cell for row in self.head if (cell := row[column].strip())]

    def holds_numbers(self, column: int) -> bool:
        return mostly_numbers(self.sample(column))

    def all_rows(self) -> list[Row]:
        rows: list[Row] = []
        for block in self.blocks:
            rows += block
            if len(rows) * len(self.names) > MAX_HELD_CELLS:
                raise InputError(f"it needs sorting, and the limit for that is {MAX_HELD_CELLS:,} cells")
        return rows


def find_table(
    head: list[Row], blocks: Iterable[list[Row]], options: ReadOptions, source: Source, spaced: bool = False
) -> Table:
    """The table in `blocks`, whose first rows are `head`. `spaced`: a name may have split at its spaces."""
    if max(map(used_width, head), default=0) > MAX_COLUMNS:
        raise InputError(f"it has more than the limit of {MAX_COLUMNS:,} columns")
    names, start = _header(head)
    numeric = [row for row in head[start:] if any(map(is_value, row))]
    body = numeric or list(filter(used_width, head[start:]))
    if not body:
        raise InputError("it has no rows of data")
    padded = Counter(map(len, body)).most_common(1)[0][0]
    usual = Counter(map(used_width, body)).most_common(1)[0][0]
    surplus = 2 * sum(any(map(is_value, row[len(names) :])) for row in body) > len(body)
    if names and (surplus or (spaced and len(names) > max(map(len, body)))):
        raise InputError(
            f"its header has {len(names)} names and its rows have {usual} cells, so they cannot be matched: "
            "mend the header, or remove it"
        )
    width = max(used_width(names), min(usual, len(names) or usual))
    headed = bool(names)
    names = [name or f"col{index + 1}" for index, name in enumerate((names + [""] * width)[:width])]
    rows = Mender(names, padded, bool(numeric), source).blocks(_after(start, blocks))
    head = [(row + [""] * width)[:width] for row in body]
    return Table(names, head, rows, Numbers(head, options), headed)


def _header(head: list[Row]) -> tuple[Row, int]:
    """The columns' names, if they have any, and the index of the first row of data."""
    valued = [{index for index, cell in enumerate(row) if is_value(cell)} for row in head]
    data = [index for index, columns in enumerate(valued) if columns]
    data = data[len(data) // 2 :]  # the later rows are surely past any title lines
    counts = Counter(chain.from_iterable(valued[index] for index in data))
    usual = {column for column, count in counts.items() if 2 * count > len(data)} or set(counts)
    if not usual:
        return _names(head[0] if head else []), 1
    filled = Counter(_filled(head[index]) for index in data).most_common(1)[0][0]

    def is_data(index: int) -> bool:
        others = (head[index][column] for column in usual - valued[index] if column < len(head[index]))
        mostly = 2 * len(valued[index] & usual) > len(usual)
        return mostly and all(not cell.strip() or is_no_value(cell) for cell in others)

    def is_heading(index: int) -> bool:
        worded = sum(any(map(str.isalpha, cell)) and not is_no_value(cell) for cell in head[index])
        return not valued[index] & usual and 2 * worded > filled

    first = next(filter(is_data, range(len(head))), data[0])
    above = [index for index in range(first) if is_heading(index)]
    if not above:  # a capture may start before its sketch does
        later = (head[index] for index in range(first, len(head)) if is_heading(index))
        return _names(next((row for row in later if _filled(row) == filled), [])), first
    at = above[-1]
    if _is_units(head[at]) and at - 1 in above:
        at -= 1
    names = _names(head[at])
    if at + 1 < first and _is_units(head[at + 1]):
        units = [cell.strip(" ()[]") for cell in head[at + 1][: len(names)]]
        pairs = zip_longest(names, units, fillvalue="")
        return [f"{name} ({unit})" if is_unit(unit) else name for name, unit in pairs], at + 2
    return names, at + 1


def _is_units(row: Row) -> bool:
    cells = [cell.strip(" ()[]") for cell in row if cell.strip(" -")]
    return not any(map(is_value, cells)) and 2 * sum(map(is_unit, cells)) >= len(cells)


def _names(row: Row) -> Row:
    names = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in row]
    if names:
        names[0] = re.sub(r"^(#+|//) ?", "", names[0]) or names[0]
    return [from_spreadsheet_cell(name) for name in names]


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _after(count: int, blocks: Iterable[list[Row]]) -> Iterator[list[Row]]:
    for block in blocks:
        yield block[count:]
        count = max(0, count - len(block))
