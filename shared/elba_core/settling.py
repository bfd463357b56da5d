"""Watches over a channel from its first reading until it is warm and its air is known.

Until then two things are evidence of gas: a large fall from the running maximum, and settling far
from the air that the channel is expected to find.
"""

from elba_core.channel import Channel
from elba_core.compat import TYPE_CHECKING, const, micropython, ptr8, ptr32, words

if TYPE_CHECKING:
    from collections.abc import Sequence

# As in signals.py
_ZERO = const(1 << 22)
_COUNT = const(0)
_ALARM = const(1)
_DOUBT_Q12 = const(3)
_CREEP_Q24 = const(4)
_DIRECTION = const(1 * 16)
_PERIOD_MS = const(2 * 16)
_SMOOTH_Q24 = const(6 * 16)
_AIR_Q24 = const(7 * 16)
_TREND_Q12 = const(9 * 16)
_LIMIT_Q12 = const(13 * 16)
_READY = const(14 * 16)
_HOME_Q12 = const(15 * 16)
_EXPECTED_Q12 = const(16 * 16)
_LASTING_Q8 = const(17 * 16)
_JUST_READY = const(2)
# As in channel.py
_RISES = const(2)

ANOTHER_DAY_Q12 = const(2425)  # just under 0.6; clean air can differ by 0.5 between days
_SAME_AIR_Q12 = const(600)  # what a channel that was lost in an alarm may come back short by
_FALL_Q12 = const(1024)  # evidence starts at 0.25, and is certain at 0.3
_WARM_TREND_Q12 = const(120)  # rising by less than 0.001 a second
_WARM_ANYWAY_MS = const(255_000)
_RISE_TO_COME = const(45)  # times the trend: the slow part of warm-up lasts up to 25 minutes
_SLOW_RISE_Q12 = const(1640)  # 0.4; all of that part, for a channel too slow to have a trend yet
_STEEP_Q12 = const(400)  # a trend of 0.003 a second
_SETTLE_MS = const(30_000)
_HOUR_MS = const(3_600_000)
_CERTAIN_Q8 = const(1024)

# What `watch` finds, on any channel.
READING = const(1)
COLD = const(2)
WARM_AND_READY = const(4)
UNCHECKED = const(8)
DIFFERS = const(16)

# One row for each channel.
_SEEN_MS = const(0)
_PLUNGE_MS = const(1)  # for how long a fall may be the heater coming up
_TOLERANCE_Q24 = const(2)  # of the expected air; it grows as air wanders
_LAGGED_Q24 = const(3)
_PACE_Q24 = const(4)  # the most that warm-up can still be ahead of that
_ROW = const(5)


@micropython.viper
def watch(rows: ptr32, signals: ptr32, faults: ptr8, elapsed_ms: int, knows_air: int) -> int:
    """Fills READY and, for each channel that is not, HOME_Q12 and LASTING_Q8. Returns what it found."""
    found = 0
    for i in range(signals[_COUNT]):
        level = signals[_SMOOTH_Q24 + i] >> 12
        if level != 0 and signals[_READY + i] != 0:
            found |= READING | WARM_AND_READY
            continue
        at = i * _ROW
        signals[_READY + i] = 0
        signals[_LASTING_Q8 + i] = _ZERO
        tolerance = rows[at + _TOLERANCE_Q24] + signals[_CREEP_Q24]
        if tolerance > ANOTHER_DAY_Q12 << 12:
            tolerance = ANOTHER_DAY_Q12 << 12
        rows[at + _TOLERANCE_Q24] = tolerance
        expected = signals[_EXPECTED_Q12 + i]
        if level == 0:
            if expected != 0 and faults[i] == 0:
                found |= UNCHECKED
            rows[at + _SEEN_MS] = 0
            signals[_HOME_Q12 + i] = 0
            continue
        found |= READING

        seen_ms = rows[at + _SEEN_MS]
        if seen_ms < _HOUR_MS:
            rows[at + _SEEN_MS] = seen_ms + (elapsed_ms if seen_ms else 1)
        if level > signals[_HOME_Q12 + i] or seen_ms < rows[at + _PLUNGE_MS]:
            signals[_HOME_Q12 + i] = level
        fall = signals[_HOME_Q12 + i] - level - signals[_DOUBT_Q12] - _FALL_Q12
        if fall > 0:
            signals[_LASTING_Q8 + i] = _ZERO - 2 * fall

        if seen_ms < _SETTLE_MS:
            found |= COLD | UNCHECKED if expected else COLD
            continue
        trend = signals[_TREND_Q12 + i] - _ZERO
        has_trend = seen_ms >= 2 * signals[_PERIOD_MS + i]
        if expected:
            # A cold sensor reads low, so its shortfall counts only beyond what it may still rise.
            rises = signals[_DIRECTION + i] == _RISES
            shortfall = (level - expected if rises else expected - level) - (tolerance >> 12)
            if shortfall >= 0:
                found |= UNCHECKED
                if rises or shortfall >= (trend * _RISE_TO_COME if has_trend else _SLOW_RISE_Q12):
                    found |= DIFFERS
                    signals[_LASTING_Q8 + i] = _ZERO + _CERTAIN_Q8 if rises else _ZERO - _CERTAIN_Q8
                continue
            signals[_EXPECTED_Q12 + i] = 0
        if not has_trend or (trend > _WARM_TREND_Q12 and seen_ms < _WARM_ANYWAY_MS):
            found |= COLD
        elif knows_air != 0 and fall <= 0:
            signals[_READY + i] = _JUST_READY
            found |= WARM_AND_READY
    return found


@micropython.viper
def hides_gas(rows: ptr32, signals: ptr32, elapsed_ms: int) -> int:
    """Whether warm-up is so steep that it could lift the signal out of standing gas, and look like recovery.

    Warm-up only ever slows down. So in an alarm this holds until some channel rises faster than that allows.
    """
    ms = elapsed_ms if elapsed_ms < 2048 else 2048
    steep = 0
    for i in range(signals[_COUNT]):
        at = i * _ROW
        level = signals[_SMOOTH_Q24 + i] >> 12
        if level == 0 or rows[at + _LAGGED_Q24] == 0:
            rows[at + _LAGGED_Q24] = level << 12
            rows[at + _PACE_Q24] = 0
        ahead = level - (rows[at + _LAGGED_Q24] >> 12)
        rows[at + _LAGGED_Q24] += ahead * ms  # 4 s
        pace = rows[at + _PACE_Q24] >> 12
        rows[at + _PACE_Q24] -= pace * (elapsed_ms >> 5 if elapsed_ms < 1 << 17 else 4096)  # 131 s
        if signals[_ALARM]:
            if ahead > pace + (signals[_LIMIT_Q12 + i] >> 2):
                return 0
            steep = 1
        elif ahead > pace:
            rows[at + _PACE_Q24] = ahead << 12
        if signals[_TREND_Q12 + i] > _ZERO + _STEEP_Q12 and signals[_READY + i] == 0:
            steep = 1
    return steep


@micropython.viper
def await_the_lost(rows: ptr32, signals: ptr32) -> int:
    """At the end of an alarm: a channel that was lost in it may come back in gas, and is checked."""
    for i in range(signals[_COUNT]):
        if signals[_AIR_Q24 + i] != 0 and signals[_SMOOTH_Q24 + i] == 0 and signals[_READY + i] != 0:
            signals[_READY + i] = 0
            signals[_EXPECTED_Q12 + i] = signals[_AIR_Q24 + i] >> 12
            rows[i * _ROW + _SEEN_MS] = 0
            rows[i * _ROW + _TOLERANCE_Q24] = _SAME_AIR_Q12 << 12
    return 0


def new_table(channels: "Sequence[Channel]") -> ptr32:
    rows = words(_ROW * len(channels))
    for i, channel in enumerate(channels):
        # Our firmware, which declares a period, waits that out itself. Other loggers may not.
        rows[i * _ROW + _PLUNGE_MS] = 0 if channel.period_ms else 8000
        rows[i * _ROW + _TOLERANCE_Q24] = ANOTHER_DAY_Q12 << 12
    return rows


def tolerance_q12(rows: ptr32, signals: ptr32) -> int:
    """The widest tolerance among the channels that are still to be checked."""
    widest = 0
    for i in range(signals[_COUNT]):
        if signals[_EXPECTED_Q12 + i]:
            widest = max(widest, rows[i * _ROW + _TOLERANCE_Q24] >> 12)
    return widest
