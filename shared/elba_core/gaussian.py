"""The one-class Gaussian model (Fan et al. 2022, section 2.2.1): the channels taken as independent.

The paper averages one-sided probabilities, which saturate and cannot see a rise. This scores the
distance in the exponent of the same density.
"""

from elba_core.compat import const, micropython, ptr32

# As in signals.py
_ZERO = const(1 << 22)
_COUNT = const(0)
_Z_Q8 = const(18 * 16)


@micropython.viper
def squared_distance_q16(signals: ptr32) -> int:
    total = 0
    for i in range(signals[_COUNT]):
        z = signals[_Z_Q8 + i] - _ZERO
        total += z * z
    return total
