"""What the sensors stand in: gas and climate as functions of time."""

import math
from dataclasses import dataclass, field

import numpy as np

from elba.simulation.everyday import Doings, lived_in_day
from elba.simulation.signals import DAY_S, Floats, Wander


@dataclass
class Exposure:
    """One gas, from `start_s` to `end_s`. It builds over `ramp_s`, and `gusts` make it a turbulent plume."""

    gas: str
    ppm: float
    start_s: float
    end_s: float = math.inf
    ramp_s: float = 0.0
    gusts: Wander | None = None
    growth: float = 1.5  # the ramp curves upward by this, so that ln R moves evenly: the hardest to notice

    def ppm_at(self, time_s: Floats) -> Floats:
        ppm = np.zeros(len(time_s))
        present = (time_s > self.start_s) & (time_s <= self.end_s)
        age_s = time_s[present] - self.start_s
        share = np.ones(len(age_s))
        if self.ramp_s:
            share = np.expm1(self.growth * np.minimum(age_s / self.ramp_s, 1)) / math.expm1(self.growth)
        if self.gusts:
            share *= np.exp(self.gusts.swing(age_s))
        ppm[present] = self.ppm * share
        return ppm


def gusts(rng: np.random.Generator) -> Wander:
    """The log of a plume's concentration, about its median."""
    return Wander(rng, change=0.8, within_s=8.0, shortest_s=3.0, longest_s=50.0)


@dataclass(frozen=True)
class Move:
    """A step into other air, which reaches the sensors with the time constant `lag_s`."""

    start_s: float
    temp_change_c: float
    rh_change_pct: float
    lag_s: float = 8.0


@dataclass(frozen=True)
class Cycle:
    """Humidity that swings up and down by `rh_pct`, from `start_s` on."""

    start_s: float
    rh_pct: float
    period_s: float


@dataclass(frozen=True)
class Conditions:
    """The air at a run of times."""

    time_s: Floats
    ppm: dict[str, Floats]
    temp_c: Floats
    rh_pct: Floats
    background: Floats  # the change in ln R that traces of everyday gases cause
    airflow: Floats  # 1 is a brisk walk


@dataclass
class Air:
    rng: np.random.Generator
    temp_c: float = 22.0
    rh_pct: float = 45.0
    wander: float = 0.01  # RMS change of the background in an hour
    daily: float = 0.0  # 1 is a cycle of +-3 C, +-8 %RH and +-0.06 of background
    lived_in: bool = False  # windows, stuffy nights and draughts, day after day
    doings: Doings = field(default_factory=Doings)
    cycles: list[Cycle] = field(default_factory=list)
    exposures: list[Exposure] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._temp_wander = Wander(self.rng, 0.4)
        self._rh_wander = Wander(self.rng, 1.5)
        self._background = Wander(self.rng, self.wander)
        self._day_phase = self.rng.uniform(0, 2 * np.pi)
        self._eddies = Wander(self.rng, change=0.2, within_s=20.0, shortest_s=8.0, longest_s=200.0)
        self._seed = int(self.rng.integers(2**32))
        self._days: dict[int, Doings] = {}

    def at(self, time_s: Floats) -> Conditions:
        ppm: dict[str, Floats] = {}
        for exposure in self.exposures:
            if exposure.start_s < time_s[-1] and exposure.end_s >= time_s[0]:
                ppm[exposure.gas] = ppm.get(exposure.gas, 0.0) + exposure.ppm_at(time_s)
        day = self.daily * np.sin(time_s * (2 * np.pi / DAY_S) + self._day_phase)
        temp_c = self.temp_c + self._temp_wander(time_s) + 3 * day
        rh_pct = self.rh_pct + self._rh_wander(time_s) - 8 * day
        for move in self.moves:
            done = -np.expm1(np.minimum(move.start_s - time_s, 0) / move.lag_s)
            temp_c += move.temp_change_c * done
            rh_pct += move.rh_change_pct * done
        for cycle in self.cycles:
            rh_pct += cycle.rh_pct * np.sin(
                np.maximum(time_s - cycle.start_s, 0) * (2 * np.pi / cycle.period_s)
            )
        background, airflow = self._background(time_s) - 0.06 * day, np.zeros(len(time_s))
        for doings in self._doings(time_s):
            for spell in doings.airing:
                spell.add_to(background, time_s)
            for spell in doings.airflow:
                spell.add_to(airflow, time_s)
        if airflow.any():
            airflow *= np.exp(self._eddies.swing(time_s))
        return Conditions(time_s, ppm, temp_c, rh_pct.clip(1, 99), background, airflow)

    def _doings(self, time_s: Floats) -> list[Doings]:
        if not self.lived_in:
            return [self.doings]
        days = range(max(int(time_s[0] // DAY_S) - 1, 0), int(time_s[-1] // DAY_S) + 1)
        self._days |= {day: lived_in_day(self._seed, day) for day in days if day not in self._days}
        return [self.doings, *(self._days[day] for day in days)]
