"""A detection told line by line, as its blocks come."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from elba.detection.events import Event
from elba.detection.replay import Detection
from elba.recordings.source import GAP_STEPS, duration

_SHORTEST_GAP_S = 10  # a sensor takes longer than this to recover, so less hides no gas
_RECENT_STEPS = 31  # their median is the usual step


class Narration:
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._told = 0
        self._going_on: list[Event] = []
        self._alarms = self._faults = self._rows = 0
        self._first_s = self._last_s = 0.0
        self._was_ready = False
        self._recent_steps_s = np.empty(0)
        self._unseen_s = 0.0

    def add(self, detection: Detection) -> None:
        """`detection.events` holds those of the earlier blocks too."""
        new = detection.events[self._told :]
        self._told = len(detection.events)
        self._going_on += new
        lines = [(event.start_s, event.opening()) for event in new]
        lines += [(event.end_s, event.closing()) for event in self._going_on if event.ended]
        for start_s, gap_s in self._gaps(detection.time_s):
            lines.append((start_s, f"{start_s:10.1f} s  no data for {duration(gap_s)}"))
            self._unseen_s += gap_s
        self._going_on = [event for event in self._going_on if not event.ended]
        for _, line in sorted(lines, key=lambda item: item[0]):
            self._say(line)
        self._alarms += sum(event.state == "gas" for event in new)
        self._faults += sum(event.state == "fault" for event in new)
        if not self._rows:
            self._first_s = detection.time_s[0]
        self._last_s = detection.time_s[-1]
        self._rows += len(detection.time_s)
        self._was_ready = self._was_ready or bool((detection.state == "air").any())

    def finish(self) -> None:
        for event in self._going_on:
            self._say(event.closing())
        self._say(
            f"{_count(self._alarms, 'alarm')} and {_count(self._faults, 'fault')} "
            f"in {_count(self._rows, 'row')}, {self._last_s - self._first_s:,.0f} s"
            + (f", with no data for {duration(self._unseen_s)} of it." if self._unseen_s else ".")
        )
        if not self._was_ready and not self._alarms:
            self._say(
                "It was never ready, so this is no all-clear: learning takes five minutes, or give --params."
            )

    def _gaps(self, time_s: NDArray[np.float64]) -> list[tuple[float, float]]:
        """The start and length of each. The rate may change, so a step is judged by those just before it."""
        times_s = np.unique(np.append(self._last_s, time_s) if self._rows else time_s)
        steps_s = np.diff(times_s)
        if not len(steps_s):
            return []
        if not len(self._recent_steps_s):
            self._recent_steps_s = np.full(_RECENT_STEPS, np.quantile(steps_s, 0.5, method="lower"))
        before_s = sliding_window_view(np.append(self._recent_steps_s, steps_s), _RECENT_STEPS)
        self._recent_steps_s = before_s[-1]
        long = np.flatnonzero(steps_s > _SHORTEST_GAP_S)
        if len(long):
            long = long[steps_s[long] > GAP_STEPS * np.median(before_s[long], axis=1)]
        return [(times_s[row], steps_s[row]) for row in long]


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
