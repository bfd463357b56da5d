"""A band for each channel's level, and how far the levels lie outside theirs."""

from elba_core.compat import const, micropython, ptr32, words
from elba_core.fixed import BIAS, HIGHEST, fill

_MOST_Q8 = const(2047)  # the models' sums of squares stay within a word


@micropython.viper
def _farthest(levels: ptr32, lows: ptr32, highs: ptr32, count: int) -> int:
    farthest = 0
    for i in range(count):
        outside = lows[i] - levels[i] if levels[i] < lows[i] else levels[i] - highs[i]
        if outside > farthest:
            farthest = outside
    return farthest


@micropython.viper
def _weigh(
    z_q8: ptr32, levels: ptr32, lows: ptr32, highs: ptr32, per_limit: ptr32, count: int, doubt: int, bias: int
) -> int:
    largest = 0
    for i in range(count):
        fall = lows[i] - doubt - levels[i]
        rise = levels[i] - doubt - highs[i]
        size = fall if fall > 0 else rise if rise > 0 else 0
        size = ((size >> 12) * per_limit[i]) >> 8
        z_q8[i] = bias - size if fall > 0 else bias + size
        largest |= size

    # Strong evidence is scaled down as a whole, which keeps its direction.
    shift = 0
    while largest >> shift > _MOST_Q8:
        shift += 1
    if shift:
        for i in range(count):
            z_q8[i] = bias + ((z_q8[i] - bias) >> shift)
    return shift


class Bands:
    def __init__(self, count: int) -> None:
        self.count = count
        self.lows = words(count)
        self.highs = words(count)
        fill(self.highs, self.lows, HIGHEST)

    def place(self, channel: int, low: int, high: int) -> None:
        self.lows[channel] = low if low > 0 else 0
        self.highs[channel] = high if high > 0 else 0

    def farthest(self, levels: ptr32) -> int:
        """0 if every level is inside its band."""
        return _farthest(levels, self.lows, self.highs, self.count)


class Evidence(Bands):
    """What the models are fed: each level's distance from its band of clean air, in units of its limit."""

    def __init__(self, count: int) -> None:
        Bands.__init__(self, count)
        self.per_limit_q4 = words(count)
        self.z_q8 = words(count)  # signed: negative for a fall

    def set_limit(self, channel: int, limit: int) -> None:
        """A channel whose limit is 0 has no say."""
        self.per_limit_q4[channel] = (1 << 28) // limit if limit else 0

    def weigh(self, levels: ptr32, doubt: int) -> int:
        """Fills `z_q8`, widening each band by `doubt`. Returns the bits by which it is shifted down."""
        return _weigh(self.z_q8, levels, self.lows, self.highs, self.per_limit_q4, self.count, doubt, BIAS)
