"""The Mahalanobis model (Fan et al. 2022, section 2.2.2): the channels taken as they move in everyday air.

A draught or a dip of the supply moves them all one way, and this distance counts that as one piece of
evidence, not as many. The device correlates signs, which outliers cannot sway, and inverts the matrix by
Gauss-Seidel, one column in each tick. `elba fit` gives it an MCD estimate to start from.
"""

from elba_core import tuning
from elba_core.compat import const, micropython, ptr8, ptr32, words
from elba_core.fixed import BIAS, fill

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence

MOST_Q8 = const(2047)  # of an entry of the inverse


@micropython.viper
def _squared_distance_q16(precision_q8: ptr32, z_q8: ptr32, count: int, bias: int) -> int:
    total = 0
    for i in range(count):
        z = z_q8[i] - bias
        if z:
            at = i * count
            row = 0
            for j in range(count):
                row += (precision_q8[at + j] - bias) * (z_q8[j] - bias)
            total += (((row + 128) >> 8) * z) >> 4
    return 0 if total < 0 else total << 4 if total < 1 << 26 else 0x3FFFFFFF


@micropython.viper
def _correlate(agreement_q16: ptr32, signs: ptr8, count: int, gain_q12: int, bias: int) -> int:
    for i in range(count):
        for j in range(i):
            product = bias + (((signs[i] - 1) * (signs[j] - 1)) << 16)
            agreement = agreement_q16[i * count + j]
            agreement += ((product - agreement) * gain_q12 + 2048) >> 12
            agreement_q16[i * count + j] = agreement
            agreement_q16[j * count + i] = agreement
    return 0


@micropython.viper
def _solve(
    precision_q8: ptr32, agreement_q16: ptr32, count: int, column: int, shrink_q8: int, bias: int
) -> int:
    """The correlation matrix has a unit diagonal, so solving for its inverse takes no division."""
    for i in range(count):
        rest_q20 = 0
        for j in range(count):
            if j != i:
                correlation_q12 = ((agreement_q16[i * count + j] - bias) * shrink_q8) >> 12
                rest_q20 += correlation_q12 * (precision_q8[j * count + column] - bias)
        entry = (256 if i == column else 0) - ((rest_q20 + 2048) >> 12)
        if entry + MOST_Q8 >= 0 and entry <= MOST_Q8:
            precision_q8[i * count + column] = bias + entry
    return 0


class Mahalanobis:
    def __init__(self, count: int) -> None:
        self.count = count
        self.agreement_q16 = _matrix(count, 0)  # signed: the mean products of the channels' signs
        self.precision_q8 = _matrix(count, 256)  # signed: the inverse of the correlation matrix
        self.signs = bytearray(count)  # each plus one
        self.ticks = 8  # as if it had begun with a few that show no correlation
        self.column = 0

    def recall(self, agreement_q16: "Sequence[int]", precision_q8: "Sequence[int]") -> None:
        fill(self.agreement_q16, agreement_q16, BIAS)
        fill(self.precision_q8, precision_q8, BIAS)
        self.ticks = tuning.AGREEMENT_TICKS

    def squared_distance_q16(self, z_q8: ptr32) -> int:
        return _squared_distance_q16(self.precision_q8, z_q8, self.count, BIAS)

    def observe(self, channel: int, error: int) -> None:
        self.signs[channel] = 2 if error > 0 else 0 if error else 1

    def learn(self) -> None:
        """Takes in what was observed, and improves one column of the inverse."""
        count = self.count
        if self.ticks < tuning.AGREEMENT_TICKS:
            self.ticks += 1
        _correlate(self.agreement_q16, self.signs, count, 4096 // self.ticks, BIAS)
        _solve(self.precision_q8, self.agreement_q16, count, self.column, tuning.SHRINK_Q8, BIAS)
        self.column = (self.column + 1) % count


def _matrix(count: int, diagonal: int) -> ptr32:
    matrix = words(count * count)
    for at in range(count * count):
        matrix[at] = BIAS if at % (count + 1) else BIAS + diagonal
    return matrix
