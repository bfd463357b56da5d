"""What the models are fed: how far each level lies outside its band of clean air, in units of its limit."""

from elba_core.compat import const, micropython, ptr32, words
from elba_core.fixed import BIAS

_MOST_Q8 = const(2047)  # the models' sums of squares stay within a word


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


class Evidence:
    def __init__(self, count: int) -> None:
        self.lows = words(count)
        self.highs = words(count)
        self.per_limit_q4 = words(count)  # 0 for a channel that has no say
        self.z_q8 = words(count)  # signed: negative for a fall

    def set_band(self, channel: int, low: int, high: int, limit: int) -> None:
        self.lows[channel] = low
        self.highs[channel] = high
        self.per_limit_q4[channel] = (1 << 28) // limit if limit else 0

    def weigh(self, levels: ptr32, doubt: int) -> int:
        """Fills `z_q8`, widening each band by `doubt`. Returns the bits by which it is shifted down."""
        return _weigh(self.z_q8, levels, self.lows, self.highs, self.per_limit_q4, len(levels), doubt, BIAS)
