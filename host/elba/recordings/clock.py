"""Each row's time: which column holds it, and what becomes of times that repeat, go back or are missing."""

import math
import re
import statistics
from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from elba.errors import InputError
from elba.recordings.dates import Calendar, is_calendar, parts, utc_text
from elba.recordings.headings import Heading, Role, choose
from elba.recordings.numbers import unit_beside
from elba.recordings.options import SECONDS_PER, ReadOptions, items
from elba.recordings.source import Oddity, Source
from elba.recordings.table import Table
from elba.recordings.units import is_unit, unit_named

MAX_TIME_S = 1e11
_UNIX_S = (9e8, 4.2e9)  # from 1998 to 2103
_PLAIN_STEP_S = 10  # a bare number that rises by less than this a row counts seconds
_JITTER_STEPS = 3  # a time this many usual steps back, or fewer, is a row out of order and no new clock
_MAX_UNTIMED = 20  # rows in a run

Seconds = NDArray[np.float64]


class Clock:
    """Reads the time columns of one table."""

    def __init__(self, table: Table, headings: list[Heading], options: ReadOptions, source: Source) -> None:
        self._numbers = table.numbers
        self._rate, self._rows = options.rate, 0
        self._calendar: Calendar | None = None
        self._origin: float | None = None  # None until the first time is known
        self._scale, self._beside = 1.0, ""
        self.columns: list[int] = []
        self.newest_first = False
        if options.rate:
            source.time = f"counted at {options.rate:g} Hz"
            return
        self.columns = _time_columns(table, headings, options)
        cells = [
            cell for row in table.head if (cell := " ".join(row[i].strip() for i in self.columns).strip())
        ]
        source.time = " and ".join(table.names[column] for column in self.columns)
        if 2 * sum(map(is_calendar, cells)) > len(cells):
            self._calendar = Calendar(cells, options, source)
            source.start = cells[0]
            trial = Calendar(cells, options, Source())
            times = np.array([trial.seconds(cell) for cell in cells])
        else:
            self._beside = unit_beside(cells)
            times = table.numbers.column(cells, self._beside)
            self._find_scale(headings[self.columns[0]], times[~np.isnan(times)], options, source)
        steps = np.diff(times)
        self.newest_first = bool((steps < 0).sum() > 1 + 4 * (steps > 0).sum())

    def _find_scale(self, heading: Heading, times: Seconds, options: ReadOptions, source: Source) -> None:
        if not len(times):
            raise InputError(f"'{heading.text}' holds no times: give --time COLUMN, or --rate HZ")
        unit = options.time_unit or _stated_unit(heading, self._beside) or _unix_unit(times)
        if unit is None:
            steps = np.abs(np.diff(times))
            step = statistics.median(steps[steps > 0].tolist() or [0])
            if step >= _PLAIN_STEP_S or (0 < step < 0.02 and times[0] > 30000):  # or a spreadsheet's days
                raise InputError(
                    f"'{heading.text}' rises by {step:g} a row: give its unit with --time-unit "
                    f"({', '.join(SECONDS_PER)}), or --rate HZ if it is no clock"
                )
            unit = "s"
        self._scale = SECONDS_PER[unit]
        source.time += f", in {unit}"
        if not heading.is_own_time and (unit == "day" or _unix_unit(times) == unit):
            source.time += ", counted from the first row"
            if unit != "day":
                source.start = utc_text(times[0] * self._scale)
        else:
            self._origin = 0

    def seconds(self, columns: Sequence[Sequence[str]]) -> Seconds:
        """The times of a block of rows, as the file has them; NaN where it has none."""
        if self._rate:
            self._rows += len(columns[0])
            return np.arange(self._rows - len(columns[0]), self._rows) / self._rate
        cells = columns[self.columns[0]]
        if len(self.columns) > 1:
            cells = [
                f"{day.strip()} {time.strip()}"
                for day, time in zip(cells, columns[self.columns[1]], strict=True)
            ]
        if self._calendar:
            times = np.array([self._calendar.seconds(cell) for cell in cells], dtype=np.float64)
        else:
            times = self._numbers.column(cells, self._beside, with_missing=False)
        if self._origin is None and not np.isnan(times).all():
            self._origin = float(times[~np.isnan(times)][0])
        if self._origin or self._scale != 1:
            times = np.round((times - (self._origin or 0)) * self._scale, 6)
        times[np.abs(times) > MAX_TIME_S] = np.nan
        return times


def _stated_unit(heading: Heading, beside: str = "") -> str | None:
    return next((unit for unit in (unit_named(beside), heading.unit) if unit in SECONDS_PER), None)


def _unix_unit(times: Seconds) -> str | None:
    middle = statistics.median(times.tolist())
    return next(
        (u for u in ("s", "ms", "us", "ns") if _UNIX_S[0] < middle * SECONDS_PER[u] < _UNIX_S[1]), None
    )


def _time_columns(table: Table, headings: list[Heading], options: ReadOptions) -> list[int]:
    if options.time is not None:
        columns = [index for index, _ in choose(items(options.time), headings, "--time")]
        if not 1 <= len(columns) <= 2:
            raise InputError("--time takes one column, or two: a date and a time of day")
        return columns
    # With a column each for hours, minutes and seconds, none of them is the time.
    spread = sum(heading.role is Role.TIME and is_unit(heading.text) for heading in headings) > 1
    ranked: list[tuple[int, list[int]]] = []
    halves: dict[tuple[bool, bool], int] = {}
    for index, heading in enumerate(headings):
        if heading.is_own_time:
            return [index]
        cells = table.sample(index)
        if 2 * sum(map(is_calendar, cells)) > len(cells):
            cell = cells[len(cells) // 2]
            # After a date column, 18.00.00 is the time of day and not a second date.
            dotted = (True, False) in halves and re.fullmatch(r"\d\d?\.\d\d\.\d\d", cell)
            halves.setdefault((False, True) if dotted else parts(cell), index)
        elif heading.role is Role.TIME and not (spread and is_unit(heading.text)):
            times = table.numbers.column(cells, unit_beside(cells))
            times = times[~np.isnan(times)]
            signs = np.sign(np.diff(times))
            if len(times) == 1 or abs(signs.sum()) > np.count_nonzero(signs) / 2:  # it runs one way
                ranked.append((0 if _stated_unit(heading) or _unix_unit(times) else 4, [index]))
    whole, day, time = (halves.get(key) for key in ((True, True), (True, False), (False, True)))
    for rank, found in enumerate(([whole], [day, time], [time], [], [day]), start=1):
        if found and None not in found:
            ranked.append((rank, [index for index in found if index is not None]))
    if not ranked:
        raise InputError("no column is clearly the time: give --time COLUMN, or --rate HZ")
    return min(ranked)[1]


class Timeline:
    """Turns a file's times into times that never go back, keeping every row."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._last_s = math.nan
        self._last_read_s = math.nan  # as the file has it
        self._shift_s = 0.0
        self._recent_steps: deque[float] = deque(maxlen=9)
        self._untimed = 0

    def steady(self, times: Seconds) -> Seconds:
        before = self._last_s
        shifted = np.round(times + self._shift_s, 6) if self._shift_s else times
        steps = np.diff(shifted, prepend=shifted[0] if math.isnan(before) else before)
        if (steps > 0).all() and not self._untimed:
            self._recent_steps.extend(steps[-9:].tolist())
            self._last_s, self._last_read_s = float(shifted[-1]), float(times[-1])
        else:
            shifted = np.array([self._next(time_s) for time_s in times.tolist()])
            steps = np.diff(shifted, prepend=before)
        self._count(steps[steps > 0])
        return shifted

    def _next(self, time_s: float) -> float:
        counts = self._source.counts
        if math.isnan(time_s):
            counts[Oddity.UNTIMED] += 1
            self._untimed += 1
            if self._untimed > _MAX_UNTIMED:
                raise InputError(
                    f"after {np.nan_to_num(self._last_s):g} s, more than {_MAX_UNTIMED} rows in a run "
                    f"have no readable time in {self._source.time}: "
                    "check them, or give --time, --date-order or --rate"
                )
            return 0.0 if math.isnan(self._last_s) else self._last_s
        now_s = round(time_s + self._shift_s, 6) if self._shift_s else time_s
        if math.isnan(self._last_s) and self._untimed and now_s < 0:
            self._last_s = 0.0
        self._untimed = 0
        counts[Oddity.REPEATED] += time_s == self._last_read_s
        counts[Oddity.BACKWARD] += time_s < self._last_read_s
        self._last_read_s = time_s
        step_s = now_s - self._last_s
        if step_s > 0:
            self._recent_steps.append(step_s)
        elif step_s < 0:
            usual_s = statistics.median(self._recent_steps or [0.0])
            now_s = self._last_s
            if -step_s > _JITTER_STEPS * usual_s:
                now_s = round(now_s + usual_s, 6)
                self._shift_s = now_s - time_s
        self._last_s = now_s
        return now_s

    def _count(self, steps: Seconds) -> None:
        sizes, counts = np.unique(np.round(steps, 6), return_counts=True)
        for size, count in zip(sizes.tolist(), counts.tolist(), strict=True):
            self._source.steps_s[float(f"{size:.3g}")] += count
