"""The one-class Gaussian model (Fan et al. 2022, section 2.2.1): the channels taken as independent.

The paper averages one-sided probabilities, which saturate and cannot see a rise. This scores the
distance in the exponent of the same density.
"""

from elba_core.compat import micropython, ptr32


@micropython.viper
def squared_distance_q16(z_q8: ptr32, count: int, bias: int) -> int:
    total = 0
    for i in range(count):
        z = z_q8[i] - bias
        total += z * z
    return total
