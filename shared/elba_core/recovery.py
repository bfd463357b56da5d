"""When an alarm is over.

A sensor's tail lasts many minutes and air wanders meanwhile, so the response need not return to zero.
It must be small enough for those two to explain, and well below any level at which gas has stood.
"""

from elba_core.compat import const, micropython, ptr8, ptr32, words
from elba_core.fixed import clamp

_EITHER = const(0)  # as in channel.py
_FALLS = const(1)
_RISES = const(2)

_TAIL_Q12 = const(590)  # 0.14; more is gas, however strong the peak was
_FIRST_WANDER_Q12 = const(60)
_MOST_Q12 = const(2130)  # 0.52; just what clean air can differ by between days
_STANDING_MS = const(45_000)
_WARMING_MS = const(900_000)
_SHORTEST_MS = const(10_000)
_CONFIRM_MS = const(4_000)


@micropython.viper
def _measure(
    sides: ptr8,
    smooth_q24: ptr32,
    low_q12: ptr32,
    high_q24: ptr32,
    limit_q12: ptr32,
    step_q12: ptr32,
    count: int,
) -> int:
    """The largest departure from air, beyond noise. A rise counts unless the channel fell first."""
    largest = 0
    for i in range(count):
        if smooth_q24[i] == 0 or low_q12[i] == 0:
            continue
        size = low_q12[i] - (smooth_q24[i] >> 12)
        rise = (smooth_q24[i] - high_q24[i]) >> 12
        if sides[i] == _EITHER:
            if rise > 2 * limit_q12[i] + step_q12[i]:
                sides[i] = _RISES
            elif size > limit_q12[i] + step_q12[i]:
                sides[i] = _FALLS
        if rise > size and sides[i] == _RISES:
            size = rise
        size -= (limit_q12[i] >> 2) + (step_q12[i] >> 1)
        if size > largest:
            largest = size
    return largest


class Recovery:
    STATE = (
        "sides",
        "low_q12",
        "high_q24",
        "warming_q12",
        "size_q12",
        "peak_q12",
        "mean_q20",
        "standing_q20",
        "lowest_q20",
        "wander_q24",
        "age_ms",
        "steady_ms",
        "low_ms",
    )

    def __init__(self, count: int) -> None:
        self.count = count
        self.sides = bytearray(count)  # the way each channel has gone in this alarm
        # An alarm that began on the tail of another has two ideas of air. Anything between them will do.
        self.low_q12 = words(count)
        self.high_q24 = words(count)
        self.warming_q12 = words(count)  # how much the air's reading rose in 33 s, by warm-up
        self.begin(0)

    def begin(self, unsure_q12: int) -> None:
        """Starts an alarm whose reference may be off by `unsure_q12`, as the air of another day is."""
        self.size_q12 = 0
        self.peak_q12 = 0
        self.mean_q20 = 0
        self.standing_q20 = (unsure_q12 * 5 // 3) << 8  # the level at which gas stands; 0 until it is steady
        self.lowest_q20 = self.standing_q20  # what that may sink to
        self.wander_q24 = unsure_q12 << 12
        self.age_ms = self.steady_ms = self.low_ms = 0

    def refer(self, channel: int, side: int, air_q12: int, older_q12: int, warming_q12: int) -> None:
        """Says what is air for one channel; 0 leaves it out."""
        self.sides[channel] = side
        self.low_q12[channel] = min(air_q12, older_q12 or air_q12)
        self.high_q24[channel] = max(air_q12, older_q12) << 12
        self.warming_q12[channel] = clamp(warming_q12, 0, 128)

    def measure(self, smooth_q24: ptr32, limit_q12: ptr32, step_q12: ptr32) -> int:
        size = _measure(self.sides, smooth_q24, self.low_q12, self.high_q24, limit_q12, step_q12, self.count)
        self.size_q12 = size
        if size > self.peak_q12:
            self.peak_q12 = size
        return size

    def is_over(self, elapsed_ms: int, creep_q24: int) -> bool:
        ms = min(elapsed_ms, 16_000)
        self.age_ms = min(self.age_ms + ms, _WARMING_MS)
        if self.age_ms < _WARMING_MS:
            for i in range(self.count):
                self.high_q24[i] += (self.warming_q12[i] * ms) >> 3
        self.wander_q24 = min(self.wander_q24 + creep_q24, _MOST_Q12 << 12)
        self._follow_standing_gas(ms)
        explained = min(self.peak_q12 >> 3, _TAIL_Q12) + _FIRST_WANDER_Q12 + (self.wander_q24 >> 12)
        below_gas = ((self.standing_q20 >> 8) or self.peak_q12) * 3 // 5
        if self.size_q12 > min(explained, below_gas, _MOST_Q12):
            self.low_ms = 0
            return False
        self.low_ms += ms
        return self.low_ms >= _CONFIRM_MS and self.age_ms >= _SHORTEST_MS

    def _follow_standing_gas(self, ms: int) -> None:
        size = min(self.size_q12, 1 << 15)
        change = size - (self.mean_q20 >> 8)
        self.mean_q20 += (change * (ms >> 2)) >> 4  # 16 s
        self.steady_ms = min(self.steady_ms + ms, _STANDING_MS) if 12 * abs(change) < size else 0
        if self.standing_q20:
            # A plume on top can lift it only slowly.
            standing = self.standing_q20 >> 8
            change = min(size - standing, standing >> 2)
            is_gas = change < 0 and self.steady_ms == _STANDING_MS and size > _TAIL_Q12 + _TAIL_Q12 // 4
            change = (change * (ms >> 2)) >> (7 if is_gas else 9)  # 2 or 9 minutes
            self.standing_q20 = max(self.standing_q20 + change, self.lowest_q20)
        elif self.steady_ms == _STANDING_MS:
            self.standing_q20 = size << 8
            self.lowest_q20 = min(size // 3, _TAIL_Q12) << 8
