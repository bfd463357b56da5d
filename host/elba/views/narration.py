"""A detection told line by line, as its blocks come."""

from collections.abc import Callable

from elba.detection.events import Event
from elba.detection.replay import Detection


class Narration:
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._told = 0
        self._going_on: list[Event] = []
        self._alarms = self._faults = self._rows = 0
        self._first_s = self._last_s = 0.0
        self._was_ready = False

    def add(self, detection: Detection) -> None:
        """`detection.events` holds those of the earlier blocks too."""
        new = detection.events[self._told :]
        self._told = len(detection.events)
        self._going_on += new
        lines = [(event.start_s, event.opening()) for event in new]
        lines += [(event.end_s, event.closing()) for event in self._going_on if event.ended]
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
            f"in {_count(self._rows, 'row')}, {self._last_s - self._first_s:,.0f} s."
        )
        if not self._was_ready and not self._alarms:
            self._say(
                "It was never ready, so this is no all-clear: learning takes five minutes, or give --params."
            )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
