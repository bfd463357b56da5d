"""The detectors that a user might pick instead. Each answers at two levels, as ours does."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba.detection.scoring import UNSCORED_S, Mask
from elba.errors import InputError
from elba.recordings.recording import Recording
from elba_core.channel import FRESH

RS_R0, ALARM_RS_R0 = 0.82, 0.5
_R0_WINDOW_S = 60.0
_LAGS_S, _FIRST_LAGS_S = (1800.0, 3600.0), (20.0, 20.0)  # of the running mean, down and up
_TICKS_PER_LN = 3000
_MIDDLE_TICKS = 32000
_BLACKOUT_S = 45  # Sensirion's algorithm ignores its input for this long
_LONGEST_HOLD_S = 3600.0


class Answers(NamedTuple):
    """For every row."""

    sign: Mask
    alarm: Mask


def held_ln_ohms(recording: Recording, known_by_s: float) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The channels that have been read within `known_by_s` of the start, and the latest ln R of each.

    These detectors know nothing of faults or schedules, so a reading stands until the next.
    """
    fresh = recording.status == FRESH
    columns = np.flatnonzero(fresh[recording.time_s - recording.time_s[0] < known_by_s].any(axis=0))
    if not len(columns):
        raise InputError(f"no channel has a reading in the first {known_by_s:g} s, to learn clean air from")
    fresh = fresh[:, columns]
    rows = np.where(fresh, np.arange(len(fresh))[:, None], fresh.argmax(axis=0))
    return columns, np.log(recording.ohms[np.maximum.accumulate(rows), columns])


def fixed_threshold(recording: Recording, sign: float = RS_R0, alarm: float = ALARM_RS_R0) -> Answers:
    """Any channel below a share of its median over the last minute of the first five, as MQ libraries do."""
    _, ln_ohm = held_ln_ohms(recording, UNSCORED_S)
    age_s = recording.time_s - recording.time_s[0]
    start = np.searchsorted(age_s, UNSCORED_S - _R0_WINDOW_S, side="right") - 1
    ln_r0 = np.median(ln_ohm[start : np.searchsorted(age_s, UNSCORED_S)], axis=0)
    lowest = np.where(age_s >= UNSCORED_S, (ln_ohm - ln_r0).min(axis=1), 0)
    return Answers(lowest < math.log(sign), lowest < math.log(alarm))


def tracking_threshold(recording: Recording, sign: float = 0.08, alarm: float = 0.5) -> Answers:
    """Any channel so far in ln R below a running mean. Each level has its own, which stands still past it."""
    rows = held_ln_ohms(recording, UNSCORED_S)[1].tolist()
    ages_s = recording.time_s - recording.time_s[0]
    return Answers(_below_running_mean(rows, ages_s, sign), _below_running_mean(rows, ages_s, alarm))


def _below_running_mean(rows: list[list[float]], ages_s: NDArray[np.float64], fall: float) -> Mask:
    baseline, alarms = rows[0], []
    for row, age_s, step_s in zip(rows, ages_s.tolist(), np.diff(ages_s, prepend=0).tolist(), strict=True):
        ready = age_s >= UNSCORED_S
        errors = [value - base for value, base in zip(row, baseline, strict=True)]
        alarms.append(ready and min(errors) < -fall)
        if not alarms[-1]:
            down, up = (step_s / (step_s + lag_s) for lag_s in (_LAGS_S if ready else _FIRST_LAGS_S))
            baseline = [base + e * (up if e > 0 else down) for base, e in zip(baseline, errors, strict=True)]
    return np.array(alarms)


def sensirion_index(recording: Recording, sign: int = 105, alarm: int = 400) -> Answers:
    """Sensirion's VOC index on any channel, fed ln R as ticks once a second. Needs the `bench` extra."""
    from sensirion_gas_index_algorithm.voc_algorithm import VocAlgorithm

    _, ln_ohm = held_ln_ohms(recording, UNSCORED_S)
    age_s = np.minimum(np.diff(recording.time_s, prepend=recording.time_s[0]), _LONGEST_HOLD_S).cumsum()
    each_second = ln_ohm[np.searchsorted(age_s, np.arange(int(age_s[-1]) + 1), side="right") - 1]
    ticks = _MIDDLE_TICKS + _TICKS_PER_LN * (each_second - each_second[: _BLACKOUT_S + 1][-1])
    highest = np.zeros(len(ticks), int)
    for channel in ticks.astype(int).T:
        highest = np.maximum(highest, list(map(VocAlgorithm(sampling_interval=1).process, channel.tolist())))
    index = highest[age_s.astype(np.intp)]
    return Answers(index > sign, index > alarm)
