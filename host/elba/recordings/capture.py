"""Serial-monitor captures: lines such as `11:30:36.198 -> O3: 1.26 ppm, NOx: 1.34 ppm`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from elba.recordings.delimited import find_separator, split
from elba.recordings.options import ReadOptions
from elba.recordings.rows import Row, Unended, has_readings
from elba.recordings.source import Oddity, Source
from elba.recordings.table import Table, find_table
from elba.recordings.units import is_unit

_CLOCK = r"(?:\d{4}-\d\d-\d\d[ T])?\d?\d:\d\d:\d\d(?:[.,:]\d+)?"
# As the Arduino IDE and PlatformIO write it, in a terminal's brackets, or bare before a named reading.
_STAMP = re.compile(
    rf"\s*(?:({_CLOCK}) -?>|\[({_CLOCK})\]|({_CLOCK})(?= +(?:- )?[^\W\d][\w ]{{0,20}}[:=] ?-?\d)) ?"
)
_PAIR = re.compile(
    r"(?i)(?<![\w.])([^\W\d][\w .()\[\]%°/-]{0,39}?)\"? ?[:=][ \t]*"
    r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|-?(?:nan|inf|ovf)\b)(?![\d:]|[-/.]\d)"
)
_WORD = re.compile(r" ?([^\s,;|]+)(?= *(?:[,;|\t]|$)| +[^\s:=])")
_LONGEST = 2000  # characters of a line that are searched for readings
_TIME = "time"


def is_capture(head: list[str]) -> bool:
    later = [line for line in head[len(head) // 2 :] if re.search(r"\d", line)][:40]
    marked = [line for line in later if _STAMP.match(line) or _is_named(line)]
    return 2 * len(marked) > len(later)


def _is_named(line: str) -> bool:
    """Whether the line starts with a named reading, as opposed to a table's row with one in a remark."""
    match = _PAIR.search(line[:_LONGEST])
    return match is not None and not re.search(r"\d", line[: match.start()])


def capture_table(head: list[str], lines: Iterable[list[str]], options: ReadOptions, source: Source) -> Table:
    source.kind = "serial capture"
    stamped = 2 * sum(bool(_STAMP.match(line)) for line in head) > len(head)
    texts = [_unstamp(line)[1] for line in head]
    counts = Counter(name for text in texts for name in _pairs(text))
    numeric = sum(bool(re.search(r"\d", text)) for text in texts)
    names = [name for name, count in counts.items() if 4 * count > max(counts.values())]
    if 2 * sum(counts[name] for name in names) > numeric:
        header = [_TIME] * stamped + names
        rows = [header, *chain.from_iterable(_named_rows([head], names, stamped, Source()))]
        blocks: Iterable[list[Row]] = chain([[header]], _named_rows(lines, names, stamped, source))
    else:
        separator = find_separator(texts)
        width = Counter(len(row) for row in split(texts, separator) if has_readings(row)).most_common(1)
        shape = (separator, width[0][0] if width else 0)
        rows = _plain_rows(head, *shape, Source())
        blocks = (_plain_rows(batch, *shape, source) for batch in lines)
    return find_table(rows, blocks, options, source)


def _unstamp(line: str) -> tuple[str, str]:
    match = _STAMP.match(line)
    return (match[1] or match[2] or match[3], line[match.end() :]) if match else ("", line)


def _pairs(text: str) -> dict[str, str]:
    """A line's readings by name, each with its unit if it has one."""
    pairs: dict[str, str] = {}
    at = 0
    while match := _PAIR.search(text, at, _LONGEST):
        word = _WORD.match(text, match.end())
        united = word is not None and is_unit(word[1])
        at = word.end() if word and united else match.end()
        name = match[1].strip()
        pairs[f"{name} {len(pairs) + 1}" if name in pairs else name] = text[match.start(2) : at].replace(
            "*", "°"
        )
    return pairs


def _named_rows(
    lines: Iterable[list[str]], names: list[str], stamped: bool, source: Source
) -> Iterator[list[Row]]:
    """A row for each round of readings, which a sketch may print on one line or on several."""
    readings: dict[str, str] = {}
    time = ""

    def finish(kind: type[Row] = list) -> Row:
        return kind([time] * stamped + [readings.pop(name, "") for name in names])

    for batch in lines:
        rows = []
        for line in batch:
            stamp, text = _unstamp(line)
            pairs = {name: cell for name, cell in _pairs(text).items() if name in names}
            if not pairs:
                source.counts[Oddity.SKIPPED] += bool(text.strip())
                continue
            if readings.keys() & pairs.keys():
                rows.append(finish())
            time = time if readings else stamp
            readings.update(pairs)
            if not line.endswith("\n"):
                row = finish(Unended)
                del row[max(map(names.index, pairs)) + stamped + 1 :]
                rows.append(row)
            elif names[-1] in pairs:
                rows.append(finish())
        yield rows
    if readings:
        yield [finish()]


def _plain_rows(lines: list[str], separator: str, width: int, source: Source) -> list[Row]:
    """The rows of a sketch that prints a table, each behind the monitor's time."""
    rows = []
    for line in lines:
        stamp, text = _unstamp(line)
        for cells in split([text], separator):
            if len(cells) == width and not has_readings(cells):
                rows.append([_TIME, *cells])
            elif has_readings(cells):
                rows.append(type(cells)([stamp, *cells]))
            elif text.strip():
                source.counts[Oddity.SKIPPED] += 1
    return rows
