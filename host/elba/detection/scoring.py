"""A detector's answers against a recording's labels. docs/studying.md defines the figures.

A detector answers at two levels. A sign is a trace or an alarm, and is held to the labels. An alarm is held
to the siren's truth.
"""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from elba.errors import InputError
from elba.recordings.recording import AIR, EITHER, NO, YES, Recording

Mask = NDArray[np.bool_]
States = NDArray[np.str_] | NDArray[np.object_]

UNSCORED_S = 300.0  # a detector may spend this long learning
READY_S = 900.0  # not being ready after this is as bad as a fault
MAX_DELAY_S = 60.0  # a miss counts as this late
_BREAK_S = 10.0  # a sign is new only after this much silence
_SAME_ALARM_S = 60.0  # false alarms closer together are one ...
_COUNT_AGAIN_S = 600.0  # ... and a long one counts again this often
# A family counts as at least this long, or one slip in a short log would outweigh months of others.
_LEAST_AIR_MINUTES = 120
_DAY_S = 86400.0


@dataclass(frozen=True)
class Tally:
    """Counts and sums, which add up over recordings."""

    events: int = 0
    missed: int = 0
    delay_s: float = 0.0
    gas_rows: int = 0
    unseen_rows: int = 0
    air_s: float = 0.0
    air_minutes: int = 0  # of the clock, that hold any air
    unquiet_minutes: int = 0
    safe_s: float = 0.0  # in which the siren should not sound
    false_alarms: int = 0
    siren_rows: int = 0  # in which it should
    silent_rows: int = 0
    clears: int = 0
    clear_s: float = 0.0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Figures:
    """A figure is None where the labels give nothing to measure it on."""

    events: int
    missed: int
    delay_s: float | None
    unseen_pct: float | None
    unquiet_pct: float | None
    false_alarms_per_day: float | None
    silent_pct: float | None
    wrong_pct: float | None  # the mean of unseen and unquiet: one number to rank by
    clear_s: float | None

    HEADINGS = ("missed", "delay s", "unseen %", "unquiet %", "false alarms a day", "silent %")

    def cells(self) -> list[str]:
        """The text under each of HEADINGS."""
        means = self.delay_s, self.unseen_pct, self.unquiet_pct, self.false_alarms_per_day, self.silent_pct
        return [f"{self.missed} of {self.events}", *("-" if x is None else f"{x:.2f}" for x in means)]


def summarise(tallies: Iterable[tuple[str, Tally]]) -> Figures:
    """The figures of (family, tally) pairs. Each family weighs the same, however long its logs are."""
    by_name: dict[str, Tally] = {}
    for name, counts in tallies:
        by_name[name] = by_name.get(name, Tally()) + counts
    families = by_name.values()
    unseen_pct = _mean(100 * f.unseen_rows / f.gas_rows for f in families if f.gas_rows)
    unquiet_pct = _mean(
        100 * f.unquiet_minutes / max(f.air_minutes, _LEAST_AIR_MINUTES) for f in families if f.air_minutes
    )
    return Figures(
        events=sum(f.events for f in families),
        missed=sum(f.missed for f in families),
        delay_s=_mean(f.delay_s / f.events for f in families if f.events),
        unseen_pct=unseen_pct,
        unquiet_pct=unquiet_pct,
        false_alarms_per_day=_mean(f.false_alarms / max(f.safe_s / _DAY_S, 1) for f in families if f.safe_s),
        silent_pct=_mean(100 * f.silent_rows / f.siren_rows for f in families if f.siren_rows),
        wrong_pct=_mean(pct for pct in (unseen_pct, unquiet_pct) if pct is not None),
        clear_s=_mean(f.clear_s / f.clears for f in families if f.clears),
    )


def is_sign(state: States) -> Mask:
    sign: Mask = (state == "trace") | (state == "gas")
    return sign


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
        siren = np.full(len(labels), "", object) if recording.siren is None else recording.siren
        self._safe = ((siren == NO) | ((siren == "") & self._air)) & self.scored
        self._siren = (siren == YES) & self.scored
        if not (self._air | self._gas | self._safe | self._siren).any():
            raise InputError(
                f"no row after the first {UNSCORED_S:.0f} s, which are not scored, is air or gas"
            )
        stretches = runs(self._gas | ((labels == EITHER) & self.scored))
        self._events = [(start, stop) for start, stop in stretches if self._gas[start:stop].any()]
        steps_s = np.diff(self._age_s)
        self._row_s = float(np.median(steps_s) or steps_s.mean())

    def score_states(self, state: States) -> Tally:
        unready = (self._age_s >= READY_S) & ((state == "warmup") | (state == "learning"))
        return self.score(is_sign(state), state == "gas", unready | (state == "fault"))

    def score(self, sign: Mask, alarm: Mask | None = None, fault: Mask | None = None) -> Tally:
        """An alarm is a sign too. A detector with one level gives no `alarm`: its every sign is one."""
        alarm = sign if alarm is None else alarm
        sign = sign | alarm
        outcomes = self.outcomes(sign)
        delays_s = [min(o.delay_s, MAX_DELAY_S) for o in outcomes if o.delay_s is not None]
        clears_s = [o.clear_s for o in outcomes if o.clear_s is not None]
        missed = len(outcomes) - len(delays_s)
        return Tally(
            events=len(outcomes),
            missed=missed,
            delay_s=sum(delays_s) + missed * MAX_DELAY_S,
            gas_rows=int(self._gas.sum()),
            unseen_rows=int((self._gas & ~sign).sum()),
            air_s=self._seconds(self._air),
            air_minutes=self._minutes(self._air),
            unquiet_minutes=self._minutes(self._air & (sign if fault is None else sign | fault)),
            safe_s=self._seconds(self._safe),
            false_alarms=_count_alarms(self._age_s[self._safe & alarm]),
            siren_rows=int(self._siren.sum()),
            silent_rows=int((self._siren & ~alarm).sum()),
            clears=len(clears_s),
            clear_s=sum(clears_s),
        )

    def outcomes(self, sign: Mask) -> list[Outcome]:
        age_s = self._age_s
        quiet = age_s - np.maximum.accumulate(np.where(sign & self.scored, age_s, -np.inf)) >= _BREAK_S
        # The sign of one event has had its time when the next gas comes, or the recording ends.
        ends = np.append(np.flatnonzero(~sign | (self._gas & ~np.roll(self._gas, 1))), len(sign) - 1)
        outcomes = []
        for start, stop in self._events:
            first, last = (start + np.flatnonzero(self._gas[start:stop])[[0, -1]]).tolist()
            new = np.logical_or.accumulate(quiet[start - 1 : stop])[1:]
            hits = np.flatnonzero(sign[start:stop] & self._gas[start:stop] & new)
            delay_s = clear_s = None
            if len(hits):
                delay_s = float(age_s[start + hits[0]] - age_s[first])
            if len(hits) and last + 1 < len(sign):
                last_sign = start + np.flatnonzero(sign[start:stop])[-1]
                end = ends[np.searchsorted(ends[:-1], last_sign, side="right")]
                clear_s = max(0.0, float(age_s[end] - age_s[last + 1]))
            outcomes.append(Outcome(first, last, delay_s, clear_s))
        return outcomes

    def _seconds(self, rows: Mask) -> float:
        return int(rows.sum()) * self._row_s

    def _minutes(self, rows: Mask) -> int:
        return len(np.unique(self._age_s[rows] // 60))


def _count_alarms(time_s: NDArray[np.float64]) -> int:
    begins = np.diff(time_s, prepend=-np.inf) > _SAME_ALARM_S
    lengths_s = time_s[np.roll(begins, -1)] - time_s[begins]
    return int((1 + lengths_s // _COUNT_AGAIN_S).sum())


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None
