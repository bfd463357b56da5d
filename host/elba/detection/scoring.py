"""A detector's alarms against a recording's labels. docs/studying.md defines the figures."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from elba.errors import InputError
from elba.recordings.recording import AIR, EITHER, Recording

Mask = NDArray[np.bool_]

UNSCORED_S = 300.0  # a detector may spend this long learning
READY_S = 900.0  # not being ready after this is as bad as a false alarm
MAX_DELAY_S = 60.0  # a miss counts as this late
_BREAK_S = 10.0  # an alarm is new only after this much silence
_SAME_ALARM_S = 60.0  # false alarms closer together are one ...
_COUNT_AGAIN_S = 600.0  # ... and a long one counts again this often
_DAY_S = 86400.0


@dataclass(frozen=True)
class Tally:
    """Counts and sums, which add up over recordings."""

    events: int = 0
    missed: int = 0
    delay_s: float = 0.0
    false_alarms: int = 0
    air_s: float = 0.0
    air_wrong_s: float = 0.0
    gas_s: float = 0.0
    gas_wrong_s: float = 0.0
    clears: int = 0
    clear_s: float = 0.0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def wrong_pct(self) -> float | None:
        sides = (self.air_wrong_s, self.air_s), (self.gas_wrong_s, self.gas_s)
        return _mean([100 * wrong_s / total_s for wrong_s, total_s in sides if total_s])


@dataclass(frozen=True)
class Figures:
    """A figure is None where the labels give nothing to measure it on."""

    events: int
    missed: int
    delay_s: float | None
    false_alarms_per_day: float | None
    wrong_pct: float | None
    clear_s: float | None

    HEADINGS = ("missed", "delay s", "false alarms a day", "wrong %", "time to clear s")

    def cells(self) -> list[str]:
        """The text under each of HEADINGS."""
        means = self.delay_s, self.false_alarms_per_day, self.wrong_pct, self.clear_s
        return [f"{self.missed} of {self.events}", *("-" if x is None else f"{x:.1f}" for x in means)]


def summarise(tallies: Iterable[tuple[str, Tally]]) -> Figures:
    """The figures of (family, tally) pairs. Each family weighs the same in `wrong_pct`."""
    families: dict[str, Tally] = {}
    for family, counts in tallies:
        families[family] = families.get(family, Tally()) + counts
    total = sum(families.values(), Tally())
    return Figures(
        events=total.events,
        missed=total.missed,
        delay_s=total.delay_s / total.events if total.events else None,
        false_alarms_per_day=total.false_alarms * _DAY_S / total.air_s if total.air_s else None,
        wrong_pct=_mean([pct for f in families.values() if (pct := f.wrong_pct) is not None]),
        clear_s=total.clear_s / total.clears if total.clears else None,
    )


def runs(mask: Mask) -> list[tuple[int, int]]:
    """(first row, row after the last) of each stretch of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def is_gas(labels: NDArray[np.object_]) -> Mask:
    gas: Mask = (labels != AIR) & (labels != EITHER) & (labels != "")
    return gas


@dataclass(frozen=True)
class Outcome:
    """What became of one labelled gas event."""

    first_row: int
    last_row: int
    delay_s: float | None  # None for a miss
    clear_s: float | None  # None for a miss, and where the gas lasts to the end


class Truth:
    """A recording's labels, ready to score any number of detectors against."""

    def __init__(self, recording: Recording) -> None:
        labels = recording.labels
        if labels is None:
            raise InputError("it has no label column to score against")
        self._age_s = recording.time_s - recording.time_s[0]
        self.scored = self._age_s >= UNSCORED_S
        self._air = (labels == AIR) & self.scored
        self._gas = is_gas(labels) & self.scored
        if not (self._air.any() or self._gas.any()):
            raise InputError(
                f"no row after the first {UNSCORED_S:.0f} s, which are not scored, is air or gas"
            )
        stretches = runs(self._gas | ((labels == EITHER) & self.scored))
        self._events = [(start, stop) for start, stop in stretches if self._gas[start:stop].any()]
        steps_s = np.diff(self._age_s)
        self._row_s = float(np.median(steps_s) or steps_s.mean())

    def score_states(self, state: NDArray[np.str_] | NDArray[np.object_]) -> Tally:
        alarm = state == "gas"
        unready = (self._age_s >= READY_S) & ~alarm & (state != "air")
        return self.score(alarm, unready | (state == "fault"))

    def score(self, alarm: Mask, fault: Mask | None = None) -> Tally:
        wrong_air = self._air & (alarm if fault is None else alarm | fault)
        outcomes = self.outcomes(alarm)
        delays_s = [min(o.delay_s, MAX_DELAY_S) for o in outcomes if o.delay_s is not None]
        clears_s = [o.clear_s for o in outcomes if o.clear_s is not None]
        missed = len(outcomes) - len(delays_s)
        return Tally(
            events=len(outcomes),
            missed=missed,
            delay_s=sum(delays_s) + missed * MAX_DELAY_S,
            false_alarms=_count_alarms(self._age_s[wrong_air]),
            air_s=self._seconds(self._air),
            air_wrong_s=self._seconds(wrong_air),
            gas_s=self._seconds(self._gas),
            gas_wrong_s=self._seconds(self._gas & ~alarm),
            clears=len(clears_s),
            clear_s=sum(clears_s),
        )

    def outcomes(self, alarm: Mask) -> list[Outcome]:
        age_s = self._age_s
        quiet = age_s - np.maximum.accumulate(np.where(alarm & self.scored, age_s, -np.inf)) >= _BREAK_S
        # The alarm of one event has had its time when the next gas comes, or the recording ends.
        ends = np.append(np.flatnonzero(~alarm | (self._gas & ~np.roll(self._gas, 1))), len(alarm) - 1)
        outcomes = []
        for start, stop in self._events:
            first, last = (start + np.flatnonzero(self._gas[start:stop])[[0, -1]]).tolist()
            new = np.logical_or.accumulate(quiet[start - 1 : stop])[1:]
            hits = np.flatnonzero(alarm[start:stop] & self._gas[start:stop] & new)
            delay_s = clear_s = None
            if len(hits):
                delay_s = float(age_s[start + hits[0]] - age_s[first])
            if len(hits) and last + 1 < len(alarm):
                last_alarm = start + np.flatnonzero(alarm[start:stop])[-1]
                end = ends[np.searchsorted(ends[:-1], last_alarm, side="right")]
                clear_s = max(0.0, float(age_s[end] - age_s[last + 1]))
            outcomes.append(Outcome(first, last, delay_s, clear_s))
        return outcomes

    def _seconds(self, rows: Mask) -> float:
        return int(rows.sum()) * self._row_s


def _count_alarms(time_s: NDArray[np.float64]) -> int:
    begins = np.diff(time_s, prepend=-np.inf) > _SAME_ALARM_S
    lengths_s = time_s[np.roll(begins, -1)] - time_s[begins]
    return int((1 + lengths_s // _COUNT_AGAIN_S).sum())


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None
