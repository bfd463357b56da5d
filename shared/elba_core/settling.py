"""Watches over a channel from its first reading until it is warm and its air is known.

Until then two things are evidence of gas: a large fall from the running maximum, and settling far
from the air that the channel is expected to find.
"""

from elba_core.channel import Channel
from elba_core.compat import TYPE_CHECKING, const, micropython, ptr8, ptr32, words

if TYPE_CHECKING:
    from collections.abc import Sequence

_RISES = const(2)  # as in channel.py
_RESPONSE_ZERO = const(1 << 18)  # as in baseline.py
_LASTING_ZERO = const(1 << 20)  # as in evidence.py

ANOTHER_DAY_Q12 = const(2425)  # just under 0.6; clean air can differ by 0.5 between days
_FALL_Q12 = const(1024)  # evidence starts at 0.25, and is certain at 0.3
_WARM_TREND_Q12 = const(120)  # rising by less than 0.001 a second
_WARM_ANYWAY_MS = const(270_000)
_RISE_TO_COME = const(45)  # times the trend: the slow part of warm-up lasts up to 25 minutes

# What `tick` finds, on any channel.
COLD = const(1)
READY = const(2)
UNCHECKED = const(4)
DIFFERS = const(8)

# One row for each channel.
_SEEN_MS = const(0)
_SETTLE_MS = const(1)
_TOLERANCE_Q24 = const(2)
_ROW = const(3)


@micropython.viper
def _watch(
    rows: ptr32,
    ready: ptr8,
    lasting_q8: ptr32,
    home_q12: ptr32,
    expected_q12: ptr32,
    smooth_q24: ptr32,
    trend_q12: ptr32,
    directions: ptr8,
    count: int,
    elapsed_ms: int,
    creep_q24: int,
    doubt_q12: int,
    knows_air: int,
) -> int:
    found = 0
    for i in range(count):
        at = i * _ROW
        level = smooth_q24[i] >> 12
        if level != 0 and ready[i] != 0:
            found |= READY
            continue
        ready[i] = 0
        lasting_q8[i] = _LASTING_ZERO
        tolerance = rows[at + _TOLERANCE_Q24] + creep_q24
        if tolerance > ANOTHER_DAY_Q12 << 12:
            tolerance = ANOTHER_DAY_Q12 << 12
        rows[at + _TOLERANCE_Q24] = tolerance
        if level == 0:
            rows[at + _SEEN_MS] = 0
            home_q12[i] = 0
            continue

        if level > home_q12[i]:
            home_q12[i] = level
        fall = home_q12[i] - level - doubt_q12 - _FALL_Q12
        if fall > 0:
            lasting_q8[i] = _LASTING_ZERO - 2 * fall

        seen_ms = rows[at + _SEEN_MS]
        if seen_ms < _WARM_ANYWAY_MS or seen_ms < rows[at + _SETTLE_MS]:
            rows[at + _SEEN_MS] = seen_ms + (elapsed_ms if seen_ms else 1)
        if seen_ms < rows[at + _SETTLE_MS]:
            found |= COLD | UNCHECKED if expected_q12[i] else COLD
            continue
        trend = trend_q12[i] - _RESPONSE_ZERO
        if expected_q12[i]:
            # A cold sensor reads low, so its shortfall counts only beyond what it may still rise.
            shortfall = expected_q12[i] - level
            to_come = trend * _RISE_TO_COME if trend > 0 else 0
            if directions[i] == _RISES:
                shortfall = 0 - shortfall
                to_come = 0
            if shortfall >= tolerance >> 12:
                found |= UNCHECKED
                if shortfall - to_come >= tolerance >> 12:
                    found |= DIFFERS
                    lasting_q8[i] = _LASTING_ZERO + (1024 if directions[i] == _RISES else -1024)
                continue
            expected_q12[i] = 0
        if trend > _WARM_TREND_Q12 and seen_ms < _WARM_ANYWAY_MS:
            found |= COLD
        elif knows_air != 0 and fall <= 0:
            ready[i] = 2  # just now; leak.py makes it 1
            found |= READY
    return found


class Settling:
    STATE = ("rows", "ready", "expected_q12")

    def __init__(self, channels: "Sequence[Channel]", directions: ptr8) -> None:
        self.count = len(channels)
        self.directions = directions
        self.rows = words(_ROW * self.count)
        self.ready = bytearray(self.count)
        self.expected_q12 = words(self.count)  # 0 where nothing is expected, or it has been met
        for i, channel in enumerate(channels):
            self.rows[i * _ROW + _SETTLE_MS] = max(30_000, 2 * min(channel.period_ms, 600_000))

    def expect(self, channel: int, air_q12: int, tolerance_q12: int) -> None:
        """The channel should settle within the tolerance of this air. The tolerance grows as air wanders."""
        self.expected_q12[channel] = air_q12
        self.rows[channel * _ROW + _TOLERANCE_Q24] = tolerance_q12 << 12

    def tolerance_q12(self) -> int:
        """The widest tolerance among the channels that are still to be checked."""
        widest = 0
        for i in range(self.count):
            if self.expected_q12[i]:
                widest = max(widest, self.rows[i * _ROW + _TOLERANCE_Q24] >> 12)
        return widest

    def tick(
        self,
        lasting_q8: ptr32,
        home_q12: ptr32,
        smooth_q24: ptr32,
        trend_q12: ptr32,
        elapsed_ms: int,
        creep_q24: int,
        doubt_q12: int,
        knows_air: int,
    ) -> int:
        """For each channel that is not ready, writes its evidence and its running maximum."""
        return _watch(
            self.rows,
            self.ready,
            lasting_q8,
            home_q12,
            self.expected_q12,
            smooth_q24,
            trend_q12,
            self.directions,
            self.count,
            elapsed_ms,
            creep_q24,
            doubt_q12,
            knows_air,
        )
