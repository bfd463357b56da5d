"""Tells the kinds of file apart by what they hold, and hands each to its own reader."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from elba.errors import InputError
from elba.recordings import bosch, capture, console, history, lines
from elba.recordings.delimited import delimited_table
from elba.recordings.files import Progress, read_chunks, stream_chunks
from elba.recordings.options import ReadOptions
from elba.recordings.recording import Recording
from elba.recordings.source import Source
from elba.recordings.table import Table
from elba.recordings.tabular import table_blocks

File = str | Path | BinaryIO

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"(config|rawData|labelInfo)')
_NOT_RECORDINGS = {
    re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"format"\s*:\s*"elba-parameters"'): "a parameter file",
    re.compile(rb'(?s).*^chip *= *"esp32', re.MULTILINE): "a board file",
}


@contextmanager
def naming(file: File) -> Iterator[None]:
    """Puts the file's name in front of any complaint about it."""
    try:
        yield
    except InputError as error:
        name = file if isinstance(file, str | Path) else getattr(file, "name", "input")
        raise InputError(f"{name}: {error}") from None


def open_blocks(file: File, options: ReadOptions, progress: Progress | None) -> Iterator[Recording]:
    source = Source()
    first, chunks = _open(file, progress)
    if _JSON.match(first):
        return iter(
            [bosch.read(chunks, Path(file) if isinstance(file, str | Path) else None, options, source)]
        )
    if first.startswith(_ZIP):
        table = _workbook(chunks, options, source, progress)
    else:
        head, batches = lines.look_ahead(lines.batches(chunks, options.encoding, source))
        if console.is_console(head):
            return console.blocks(batches, options, source)
        table = _text_table(head, batches, options, source)
    if history.is_history(table):
        table = history.by_entity(table, source)
    return table_blocks(table, options, source)


def open_table(file: File, options: ReadOptions, progress: Progress | None) -> Table:
    source = Source()
    first, chunks = _open(file, progress)
    if first.startswith(_ZIP):
        return _workbook(chunks, options, source, progress)
    return _text_table(*lines.look_ahead(lines.batches(chunks, options.encoding, source)), options, source)


def _open(file: File, progress: Progress | None) -> tuple[bytes, Iterator[bytes]]:
    """The first bytes, and all of them."""
    chunks = read_chunks(Path(file), progress) if isinstance(file, str | Path) else stream_chunks(file)
    first = next(chunks, b"")
    if first.startswith(_OLD_EXCEL):
        raise InputError("it is an .xls or a password-protected workbook: save it as .xlsx or .csv")
    for pattern, kind in _NOT_RECORDINGS.items():
        if pattern.match(first):
            raise InputError(f"it is {kind}, not a recording")
    return first, chain([first], chunks)


def _workbook(
    chunks: Iterator[bytes], options: ReadOptions, source: Source, progress: Progress | None
) -> Table:
    from elba.recordings.workbook import workbook_table

    return workbook_table(chunks, options, source, progress)


def _text_table(head: list[str], batches: Iterable[list[str]], options: ReadOptions, source: Source) -> Table:
    reader = capture.capture_table if capture.is_capture(head) else delimited_table
    return reader(head, batches, options, source)
