"""What a heater's power does to its sensor: cooling, the plunge on reheating, and the hours after it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from elba.simulation.signals import Floats

COLD_LN = 3.5  # an unheated element is about 30 times higher
_OVERHEATED = -0.1

Time = TypeVar("Time", float, Floats)


@dataclass(frozen=True)
class Stage:
    """A part of the warm-up: a change in ln R that builds while the heater is off, and goes with heat."""

    size: float
    warming_s: float
    cooling_s: float

    def left(self, start: float, end: float, after_s: Time) -> Time:
        """The share of `size`, on its way from `start` to `end`."""
        lag_s = self.cooling_s if end > start else self.warming_s
        kept: Time = math.e ** (after_s / -lag_s)
        return end + (start - end) * kept


class Heating:
    """A heater that is on from `time_s`, and was off for long before that if it is `cold`.

    The first stage is the element's own temperature. Near full power, resistance goes inversely with power.
    """

    def __init__(self, stages: Sequence[Stage], cold: bool, time_s: float = 0.0) -> None:
        self._stages = stages
        self._starts = [float(cold)] * len(stages)
        self._end = 0.0
        self._since_s = time_s

    def set(self, power: float, time_s: float) -> None:
        after_s = time_s - self._since_s
        pairs = zip(self._stages, self._starts, strict=True)
        self._starts = [stage.left(start, self._end, after_s) for stage, start in pairs]
        self._end = max(-math.log(max(power, math.exp(-COLD_LN))) / COLD_LN, _OVERHEATED)
        self._since_s = time_s

    def apply(self, response: Time, time_s: Time) -> Time:
        """The change in ln R from the heater and the gas together. A cold element does not answer to gas."""
        after_s = time_s - self._since_s
        change = response * (1 - self._stages[0].left(self._starts[0], self._end, after_s))
        for stage, start in zip(self._stages, self._starts, strict=True):
            change = change + stage.size * stage.left(start, self._end, after_s)
        return change
