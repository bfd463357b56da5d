"""Alarms and faults as stretches of time."""

from dataclasses import dataclass

from elba.text import printable
from elba_core.channel import STATUS_NAMES
from elba_core.detector import Detector
from elba_core.states import GAS, MODEL_NAMES


@dataclass
class Event:
    state: str  # gas or fault
    start_s: float
    end_s: float
    peak_level: int = 0
    models: tuple[str, ...] = ()  # those that voted for the alarm when it began
    channels: tuple[str, ...] = ()  # those that raised it, the strongest first
    cause: str = ""  # a fault's name, or why an alarm is no ordinary one
    ended: bool = True  # False if it lasted to the last row

    def opening(self) -> str:
        """One line for its start."""
        what = printable(", ".join(self.channels))
        if self.state == "fault":
            what += f" is {self.cause}"
        else:
            parts = (self.cause, what and f"on {what}", self.models and f"voted by {', '.join(self.models)}")
            what = "; ".join(part for part in parts if part)
        return f"{self.start_s:10.1f} s  {self.state:5}  {what}"

    def closing(self) -> str:
        """One line for its end."""
        lasted = f"{self.end_s - self.start_s:.1f} s"
        if self.state == "fault":
            now = "back" if self.ended else f"still {self.cause}"
            what = f"{printable(self.channels[0])} is {now} after {lasted}"
        else:
            what = f"{'over' if self.ended else 'still on'} after {lasted}, peak level {self.peak_level}"
        return f"{self.end_s:10.1f} s  {'clear' if self.ended else self.state:5}  {what}"


class EventTracker:
    """Builds one detector's events. Call `update` after each step in an alarm or a fault, and the next."""

    def __init__(self, detector: Detector) -> None:
        self.events: list[Event] = []
        self._detector = detector
        self._alarm: Event | None = None
        self._faults: dict[int, Event] = {}

    def update(self, time_s: float) -> None:
        detector = self._detector
        if detector.state == GAS:
            if self._alarm is None:
                self._alarm = self._open_alarm(time_s)
                self.events.append(self._alarm)
            self._alarm.peak_level = max(self._alarm.peak_level, detector.level)
        elif self._alarm:
            self._alarm.end_s, self._alarm.ended, self._alarm = time_s, True, None
        if detector.faulty or self._faults:
            self._update_faults(time_s)

    def extend_to(self, time_s: float) -> None:
        """What is still going on has lasted until now."""
        for event in (self._alarm, *self._faults.values()):
            if event:
                event.end_s = time_s

    def _open_alarm(self, time_s: float) -> Event:
        detector = self._detector
        sizes = [detector.size_q12(i) for i in range(len(detector.channels))]
        order = sorted(range(len(sizes)), key=lambda i: -sizes[i])
        return Event(
            "gas",
            time_s,
            time_s,
            models=tuple(name for model, name in enumerate(MODEL_NAMES) if detector.votes >> model & 1),
            channels=tuple(detector.channels[i].name for i in order if 2 * sizes[i] >= max(*sizes, 1)),
            cause="the air differs from last time" if detector.air_differs() else "",
            ended=False,
        )

    def _update_faults(self, time_s: float) -> None:
        for i, fault in enumerate(self._detector.faults):
            if fault and i not in self._faults:
                name = self._detector.channels[i].name
                self._faults[i] = Event(
                    "fault", time_s, time_s, 0, (), (name,), STATUS_NAMES[fault], ended=False
                )
                self.events.append(self._faults[i])
            elif not fault and i in self._faults:
                event = self._faults.pop(i)
                event.end_s, event.ended = time_s, True
