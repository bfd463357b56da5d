"""The one-class Gaussian model (Fan et al. 2022, section 2.2.1): the channels taken as independent.

The paper averages one-sided probabilities, which saturate and cannot see a rise. This scores the
distance in the exponent of the same density.
"""

from elba_core.compat import const, micropython, ptr32

_ZERO = const(2048)  # as in evidence.py


@micropython.viper
def squared_distance_q16(z_q8: ptr32, count: int) -> int:
    total = 0
    for i in range(count):
        z = z_q8[i] - _ZERO
        total += z * z
    return total
