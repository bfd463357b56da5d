"""Finds the table in rows of cells: where it starts, what its columns are called, and which rows are whole."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from elba.errors import InputError
from elba.recordings.dates import is_calendar
from elba.recordings.numbers import Numbers, is_no_value, is_number, mostly_numbers
from elba.recordings.options import ReadOptions
from elba.recordings.source import Oddity, Source
from elba.recordings.units import is_unit
from elba.text import from_spreadsheet_cell

MAX_COLUMNS = 4096
MAX_HELD_CELLS = 6_000_000  # for the tables that must be sorted before they can be read
BLOCK_ROWS = 4096
DAMAGED = "?"  # fills a row whose cells cannot be told apart

Row = list[str]


class Unended(Row):
    """The row of a last line that has no line end, and so may have been cut short."""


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
                raise InputError(
                    f"it needs sorting, and is past the limit of {MAX_HELD_CELLS:,} cells for that"
                )
        return rows


def is_value(cell: str) -> bool:
    return is_number(cell) or is_calendar(cell)


def cell_text(cell: str) -> str:
    return "" if cell == DAMAGED else from_spreadsheet_cell(unicodedata.normalize("NFC", cell).strip())


def find_table(head: list[Row], blocks: Iterable[list[Row]], options: ReadOptions, source: Source) -> Table:
    """The table in `blocks`, whose first rows are `head`."""
    if max(map(_width, head), default=0) > MAX_COLUMNS:
        raise InputError(f"it has more than the limit of {MAX_COLUMNS:,} columns")
    names, start = _header(head)
    body = [row for row in head[start:] if _width(row)]
    if not body:
        raise InputError("it has no rows of data")
    width = max(_width(names), Counter(map(_width, body)).most_common(1)[0][0])
    headed = bool(names)
    names = [name or f"col{index + 1}" for index, name in enumerate((names + [""] * width)[:width])]
    rows = _Rows(names, source).even(_after(start, blocks))
    head = [(row + [""] * width)[:width] for row in body if any(map(is_value, row))]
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
    filled = max(_filled(head[index]) for index in data)

    def is_data(index: int) -> bool:
        others = (cell for column, cell in enumerate(head[index]) if column in usual - valued[index])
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
    if at + 1 < first and _is_units(head[at + 1]):
        units = [cell.strip(" ()[]") for cell in head[at + 1]]
        pairs = zip_longest(_names(head[at]), units, fillvalue="")
        return [f"{name} ({unit})" if is_unit(unit) else name for name, unit in pairs], at + 2
    return _names(head[at]), at + 1


def _is_units(row: Row) -> bool:
    cells = [cell.strip(" ()[]") for cell in row if cell.strip(" -")]
    return not any(map(is_value, cells)) and 2 * sum(map(is_unit, cells)) > len(cells)


def _names(row: Row) -> Row:
    names = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in row]
    return [from_spreadsheet_cell(re.sub(r"^(#+|//) ?", "", name) or name) for name in names]


def _width(row: Sequence[str]) -> int:
    return next((index + 1 for index in reversed(range(len(row))) if row[index].strip()), 0)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _after(count: int, blocks: Iterable[list[Row]]) -> Iterator[list[Row]]:
    for block in blocks:
        yield block[count:]
        count = max(0, count - len(block))


def in_blocks(rows: list[Row]) -> Iterator[list[Row]]:
    return (rows[start : start + BLOCK_ROWS] for start in range(0, len(rows), BLOCK_ROWS))


class _Rows:
    """Makes every row as wide as the table, and drops the lines that are no rows."""

    def __init__(self, names: Row, source: Source) -> None:
        self._width = len(names)
        self._counts = source.counts
        self._above: Row = []  # each column's last cell that was not empty

    def even(self, blocks: Iterable[list[Row]]) -> Iterator[list[Row]]:
        self._above = [""] * self._width
        for block in blocks:
            rows: list[Row] = []
            for row in block:
                # Nearly every row is whole and starts with a digit, and needs no closer look.
                if len(row) == self._width and row[0][:1].isdigit() and type(row) is list:
                    rows.append(row)
                elif self._is_row(row):
                    rows.append(self._mended(row, rows))
            if rows:
                self._above = [self._last_cell(column, rows) for column in range(self._width)]
                yield rows

    def _is_row(self, row: Row) -> bool:
        if not _width(row):
            return False
        commented = row[0].startswith(("# ", "//")) or (row[0].startswith("#") and not is_no_value(row[0]))
        if commented or not any(is_value(cell) or is_no_value(cell) for cell in row):
            self._counts[Oddity.SKIPPED] += 1
            return False
        return True

    def _mended(self, row: Row, rows: list[Row]) -> Row:
        if len(row) > self._width and _width(row) > self._width:
            self._counts[Oddity.DAMAGED] += 1
            return [DAMAGED] * self._width
        short, unended = len(row) < self._width, isinstance(row, Unended)
        cells = row[: self._width]
        if short or unended:
            cut = _looks_cut(cells[-1].strip(), self._last_cell(len(cells) - 1, rows).strip())
            if unended and (short or cut):
                self._counts[Oddity.CLIPPED] += 1
            elif short:
                self._counts[Oddity.SHORT] += 1
            if cut:
                cells[-1] = ""
        return cells + [""] * (self._width - len(cells))

    def _last_cell(self, column: int, rows: list[Row]) -> str:
        return next((row[column] for row in rows[:-100:-1] if row[column]), self._above[column])


def _looks_cut(cell: str, above: str) -> bool:
    """Whether `cell` is more likely the start of one like `above` than a whole one."""
    if not cell or len(cell) >= len(above):
        return False
    if not is_number(above):
        return above.startswith(cell) or is_calendar(above) or cell.startswith("{")
    try:
        value, before = (abs(float(text.replace(",", "."))) for text in (cell, above))
    except ValueError:
        return True
    # A lost digit divides by ten; lost decimals do little harm.
    return value < before / 3 or cell[-1] in ".,"
