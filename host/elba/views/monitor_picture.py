"""What the live monitor draws. It keeps a fixed amount of the past, however fast samples come."""

import math
import time
from collections import deque
from dataclasses import dataclass
from datetime import datetime

from rich.text import Text

from elba.link import wording
from elba.link.messages import Event, Notice, Offline, Sample

_COLUMN_S = 2
_COLUMNS = 400
_EVENTS = 40
_LEAST_SPAN = 0.2  # of a plot, in ln R, so that noise looks like noise
_BLOCKS = " ▁▂▃▄▅▆▇█"
_BANNERS = {
    "warmup": ("NOT READY: warming up", "black on yellow"),
    "learning": ("NOT READY: learning clean air", "black on yellow"),
    "air": ("CLEAN AIR", "black on green"),
    "trace": ("TRACE: something new is in the air", "black on bright_cyan"),
    "gas": ("GAS", "bright_white on red"),
    "latched": ("GAS WAS HERE: press m to acknowledge", "black on dark_orange"),
    "fault": ("SENSOR FAULT", "bright_white on dark_magenta"),
    "offline": ("NO DATA: the state of the air is unknown", "bright_yellow on grey23"),
}
_INKS = {"air": "green", "trace": "bright_cyan", "gas": "red", "fault": "magenta"}
_RANKS = {"trace": 1, "fault": 2, "gas": 3}  # a column shows the worst of its time


@dataclass
class _Column:
    index: int
    state: str
    ohms: dict[str, int | None]


class Picture:
    def __init__(self, stale_s: float) -> None:
        self._stale_s = stale_s
        self._sample: Sample | None = None
        self._heard_at = 0.0
        self._trouble = "waiting for the first sample"
        self._columns: deque[_Column] = deque(maxlen=_COLUMNS)
        self._events: deque[Text] = deque(maxlen=_EVENTS)

    def add(self, message: Sample | Event | Notice | Offline) -> None:
        if isinstance(message, Sample):
            self._plot(message)
            self._sample, self._heard_at, self._trouble = message, time.monotonic(), ""
            return
        if isinstance(message, Offline):
            self._trouble, text, style = message.reason, f"no data: {message.reason}", "yellow"
        else:
            text, style = str(message), _INKS.get(message.what, "") if isinstance(message, Event) else "cyan"
        self._events.append(Text.assemble((f" {datetime.now():%H:%M:%S}  ", "dim"), (text, style)))

    def _plot(self, sample: Sample) -> None:
        index = int(sample.time_s // _COLUMN_S)
        last = self._columns[-1].ohms if self._columns else {}
        held = {n: None if n in sample.faults else ohms or last.get(n) for n, ohms in sample.ohms.items()}
        if self._columns and self._columns[-1].index == index:
            column = self._columns[-1]
            column.ohms = held
            column.state = max(sample.state, column.state, key=lambda state: _RANKS.get(state, 0))
        else:
            self._columns.append(_Column(index, sample.state, held))

    def draw(self, width: int, height: int) -> Text:
        silent_s = time.monotonic() - self._heard_at
        sample = self._sample if not self._trouble and silent_s < self._stale_s else None
        if sample:
            kind = "latched" if sample.shown == "gas" != sample.state else sample.state
            detail = "; ".join(r for r in wording.remarks(sample) if r != wording.LATCHED)
        else:
            kind, detail = "offline", self._trouble or "the device has stopped sending"
        title, style = _BANNERS[kind]
        lines = [Text(text[:width].center(width), f"bold {style}") for text in ("", title, detail)]
        lines += [Text(), _level(sample, width), _votes(sample), Text()]
        lines += self._plots(sample, width, height - len(lines) - 5)
        if (room := height - len(lines) - 1) > 0:
            lines += [Text(" Events", "bold"), *list(self._events)[-room:]]
        return Text("\n", no_wrap=True, overflow="ellipsis").join(lines)

    def _plots(self, sample: Sample | None, width: int, height: int) -> list[Text]:
        if not self._columns:
            return []
        latest = self._columns[-1]
        margin = max(map(len, latest.ohms)) + 13
        count = min(max(1, width - margin - 1), _COLUMNS)
        by_index = {column.index: column for column in self._columns}
        shown = [by_index.get(latest.index - age) for age in reversed(range(count))]
        rows = max(1, min(4, (height - 2) // len(latest.ohms)))
        climate = ""
        if sample and sample.temp_c is not None and sample.rh_pct is not None:
            climate = f"   {sample.temp_c:.1f} °C, {sample.rh_pct:.0f} % RH"
        span = wording.clock(count * _COLUMN_S)
        lines = [Text.assemble((" Resistance", "bold"), (f"  log scale, last {span}{climate}", "dim"))]
        for name, ohms in latest.ohms.items():
            value = "" if sample is None else sample.faults.get(name) or (wording.ohms(ohms) if ohms else "-")
            label = f" {name}{value:>{margin - len(name) - 3}}  "
            for row, bars in enumerate(_bars(shown, name, rows, live=sample is not None)):
                lines.append(Text(label if row == rows - 1 else " " * margin) + bars)
        return [*lines, Text()]


def _level(sample: Sample | None, width: int) -> Text:
    if sample is None:
        return Text(" Level    ?", "dim")
    cells = max(10, width - 38)
    filled = round(cells * min(sample.level, 100) / 100)
    bar = Text.assemble(("█" * filled, _INKS.get(sample.state, "yellow")), ("·" * (cells - filled), "dim"))
    tail = f"  peak {sample.peak:3} {sample.bouts_per_min:3} bouts/min"
    return Text.assemble((" Level", "bold"), f"  {sample.level:3} ", bar, tail)


def _votes(sample: Sample | None) -> Text:
    if sample is None:
        return Text(" Votes    ?", "dim")
    line = Text.assemble((" Votes", "bold"))
    for model, vote in sample.votes.items():
        score = sample.scores[model]
        text = f"  {'●' if vote else '○'} {model} {'-' if score is None else f'{score:.1f}':4}"
        line.append(text, "bold bright_cyan" if vote else "")
    return line


def _bars(columns: list[_Column | None], name: str, rows: int, live: bool) -> list[Text]:
    """One channel's plot, top row first. Each column has the colour of the state at its time."""
    readings = [column.ohms.get(name) if column else None for column in columns]
    known = [math.log(ohms) for ohms in readings if ohms] or [0.0]
    span = max(max(known) - min(known), _LEAST_SPAN)
    floor = (max(known) + min(known) - span) / 2
    eighths = [1 + round((math.log(r) - floor) / span * (8 * rows - 3)) if r else 0 for r in readings]
    inks = [_INKS.get(column.state, "yellow") if column and live else "grey35" for column in columns]
    return [
        Text.assemble(
            *((_BLOCKS[min(max(e - 8 * row, 0), 8)], ink) for e, ink in zip(eighths, inks, strict=True))
        )
        for row in reversed(range(rows))
    ]
