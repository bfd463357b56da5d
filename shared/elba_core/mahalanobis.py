"""The Mahalanobis model (Fan et al. 2022, section 2.2.2): the channels' noise taken as correlated.

`elba fit` supplies the inverse of an MCD estimate. Left to itself the device correlates signs, which
outliers cannot sway either, and inverts that by Gauss-Seidel, one column in each tick.
"""

from elba_core.compat import const, micropython, ptr32, words

ZERO = const(2048)  # of the evidence and of the precision matrix

SHRINK_Q8 = const(220)  # correlations count 86 %, so that identical channels still have an inverse
AGREEMENT_ZERO = const(1 << 16)


@micropython.viper
def _squared_distance(z_q8: ptr32, precision_q8: ptr32, count: int) -> int:
    total = 0
    at = 0
    for i in range(count):
        z = z_q8[i] - ZERO
        if z:
            row = 0
            for j in range(count):
                row += (precision_q8[at + j] - ZERO) * (z_q8[j] - ZERO)
            total += ((row >> 8) * z) >> 4
        at += count
    return 0 if total < 0 else total << 4 if total < 1 << 26 else (1 << 30) - 1


@micropython.viper
def _correlate(
    precision_q8: ptr32, agreement_q16: ptr32, response_q12: ptr32, trend_q12: ptr32, count: int, column: int
) -> int:
    for i in range(count):
        ours = response_q12[i] - trend_q12[i]
        for j in range(i):
            theirs = response_q12[j] - trend_q12[j]
            agreement = AGREEMENT_ZERO
            if ours != 0 and theirs != 0:
                agreement = 2 * AGREEMENT_ZERO if ours ^ theirs >= 0 else 0
            agreement = agreement_q16[i * count + j] + ((agreement - agreement_q16[i * count + j]) >> 8)
            agreement_q16[i * count + j] = agreement
            agreement_q16[j * count + i] = agreement

    # The correlation matrix has a unit diagonal, so solving for its inverse takes no division.
    for i in range(count):
        rest_q20 = 0
        for j in range(count):
            if j != i:
                correlation_q12 = ((agreement_q16[i * count + j] - AGREEMENT_ZERO) * SHRINK_Q8) >> 12
                rest_q20 += correlation_q12 * (precision_q8[j * count + column] - ZERO)
        entry = (256 if i == column else 0) - ((rest_q20 + 2048) >> 12)
        if entry > -ZERO and entry < ZERO:
            precision_q8[i * count + column] = ZERO + entry
    return 0


class Mahalanobis:
    STATE = ("precision_q8", "agreement_q16", "column", "fitted")

    def __init__(self, count: int) -> None:
        self.count = count
        self.precision_q8 = words(count * count)  # the inverse correlation, above ZERO
        self.agreement_q16 = words(count * count)  # the mean product of two channels' signs
        self.column = 0
        self.fitted = 0  # the host's estimate is better than the device's, and is kept
        for at in range(count * count):
            self.precision_q8[at] = ZERO + (0 if at % (count + 1) else 256)
            self.agreement_q16[at] = AGREEMENT_ZERO

    def squared_distance_q16(self, z_q8: ptr32) -> int:
        return _squared_distance(z_q8, self.precision_q8, self.count)

    def learn(self, response_q12: ptr32, trend_q12: ptr32) -> None:
        """Takes one reading of clean air."""
        if not self.fitted:
            _correlate(
                self.precision_q8, self.agreement_q16, response_q12, trend_q12, self.count, self.column
            )
            self.column = (self.column + 1) % self.count
