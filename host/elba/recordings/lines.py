"""Text in batches of lines, each batch handed on as soon as it has arrived."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from elba.errors import InputError
from elba.recordings.source import Oddity, Source

MAX_LINE = 131_072  # characters; also the csv module's limit for one cell
HEAD_LINES = 300  # the layout is worked out from this many, at most
_LIVE_HEAD_LINES = 12  # a slow pipe is not waited on for more lines of numbers than this

_DIGIT = re.compile(r"\d")
_OWN_START = re.compile(r"^time_s,.*_ohm.*\n.*\d|\bsample shown=", re.MULTILINE)


def batches(chunks: Iterator[bytes], encoding: str | None, source: Source) -> Iterator[list[str]]:
    """Lines that end in a line feed. Only the very last may lack it."""
    first = next(chunks, b"")
    try:
        encoding = encoding or json.detect_encoding(first)
        b"0".decode(encoding, "replace")  # refuses the codecs that do not make text
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding: '{encoding}' is not a text encoding") from None
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), translate=True)
    rest, count = "", 0
    for chunk in chain([first], chunks, [None]):
        text = rest + decoder.decode(chunk or b"", final=chunk is None).replace("\0", "")
        lines = io.StringIO(text).readlines()
        if lines and len(lines[0]) > MAX_LINE:  # the others fit in one chunk
            raise InputError(f"line {count + 1:,} is longer than the limit of {MAX_LINE:,} characters")
        rest = lines.pop() if lines and chunk is not None and not text.endswith("\n") else ""
        if "\ufffd" in text:
            source.counts[Oddity.GARBLED] += sum("\ufffd" in line for line in lines)
        count += len(lines)
        if lines:
            yield lines


def look_ahead(lines: Iterator[list[str]]) -> tuple[list[str], Iterable[list[str]]]:
    """The first lines, and all the batches again from the start."""
    seen: list[str] = []
    for batch in lines:
        seen += batch if seen else [line for line in batch if line.strip()]
        head = seen[:HEAD_LINES]
        numeric = sum(bool(_DIGIT.search(line)) for line in head)
        if numeric >= _LIVE_HEAD_LINES or len(head) == HEAD_LINES or _OWN_START.search("".join(head)):
            break
    if not seen:
        raise InputError("it is empty")
    return seen[:HEAD_LINES], chain([seen], lines)
