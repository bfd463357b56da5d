"""The shapes that the physics is made of: a lag, a spell, and smooth randomness."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

HOUR_S = 3600.0
DAY_S = 86400.0


class Lag:
    """A first-order lag that may rise and fall at different speeds. It starts at its first input."""

    def __init__(self, rise_s: float, fall_s: float, value: float | None = None) -> None:
        self._rise_s = rise_s
        self._fall_s = fall_s
        self.value = value

    def follow(self, target: Floats, elapsed_s: Floats) -> Floats:
        value = float(target[0]) if self.value is None else self.value
        if value == 0 and not target.any():
            self.value = value
            return target
        keep_rising = np.exp(elapsed_s / -self._rise_s).tolist()
        keep_falling = np.exp(elapsed_s / -self._fall_s).tolist()
        values = [
            value := goal + (value - goal) * (rising if goal > value else falling)
            for goal, rising, falling in zip(target.tolist(), keep_rising, keep_falling, strict=True)
        ]
        self.value = value
        return np.array(values)


@dataclass(frozen=True)
class Spell:
    """Something that builds toward `size` from `start_s`, and fades from `end_s`."""

    start_s: float
    end_s: float
    size: float
    rise_s: float
    fall_s: float

    def add_to(self, total: Floats, time_s: Floats) -> None:
        gone_s = self.end_s + 12 * self.fall_s
        if self.start_s < time_s[-1] and gone_s > time_s[0]:
            rows = slice(*np.searchsorted(time_s, (self.start_s, gone_s)))
            until_s = np.minimum(time_s[rows], self.end_s)
            built = -np.expm1((self.start_s - until_s) / self.rise_s)
            total[rows] += self.size * built * np.exp((until_s - time_s[rows]) / self.fall_s)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


class Wander:
    """A smooth random walk, as a sum of sines, so that it can be read at any time in any order.

    `change` is the RMS change over `within_s`. The walk has no detail below `shortest_s`,
    and stays bounded beyond `longest_s`.
    """

    _TERMS = 20

    def __init__(
        self,
        rng: np.random.Generator,
        change: float,
        within_s: float = HOUR_S,
        shortest_s: float = 500.0,
        longest_s: float = DAY_S,
    ) -> None:
        place = (np.arange(self._TERMS) + rng.random(self._TERMS)) / self._TERMS
        period_s = shortest_s * (longest_s / shortest_s) ** place
        variance = np.sum(2 * period_s * np.sin(np.pi * within_s / period_s) ** 2)
        self._amplitude = change * np.sqrt(period_s / variance)
        self._rad_per_s = 2 * np.pi / period_s
        self._phase = rng.uniform(0, 2 * np.pi, self._TERMS)
        self._start = float(np.sin(self._phase) @ self._amplitude)

    def __call__(self, time_s: Floats) -> Floats:
        """The distance from where the walk was at time 0."""
        return self.swing(time_s) - self._start

    def swing(self, time_s: Floats) -> Floats:
        """The distance from the walk's mean."""
        swing: Floats = np.sin(time_s[:, None] * self._rad_per_s + self._phase) @ self._amplitude
        return swing
