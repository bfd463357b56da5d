"""The Mahalanobis model (Fan et al. 2022, section 2.2.2): the channels' noise taken as correlated.

`elba fit` supplies the inverse of an MCD estimate. Left to itself the device correlates signs, which
outliers cannot sway either, and inverts that by Gauss-Seidel, one column in each tick.
"""

from elba_core.compat import const, micropython, ptr32, words

# As in signals.py
_ZERO = const(1 << 22)
_COUNT = const(0)
_NOISE_Q12 = const(10 * 16)
_Z_Q8 = const(18 * 16)

SHRINK_Q8 = const(220)  # correlations count 86 %, so that identical channels still have an inverse
MOST_Q8 = const(2047)


@micropython.viper
def squared_distance_q16(precision_q8: ptr32, signals: ptr32) -> int:
    """`precision_q8` is the inverse of the correlation matrix; signed, as the evidence is."""
    count = signals[_COUNT]
    total = 0
    for i in range(count):
        z = signals[_Z_Q8 + i] - _ZERO
        if z:
            at = i * count
            row = 0
            for j in range(count):
                row += (precision_q8[at + j] - _ZERO) * (signals[_Z_Q8 + j] - _ZERO)
            total += (((row + 128) >> 8) * z) >> 4
    return 0 if total < 0 else total << 4 if total < 1 << 26 else 0x3FFFFFFF


@micropython.viper
def learn(precision_q8: ptr32, agreement_q16: ptr32, signals: ptr32, column: int) -> int:
    """Takes the last samples of noise into the mean products of their signs, and improves one column."""
    count = signals[_COUNT]
    for i in range(count):
        ours = signals[_NOISE_Q12 + i]
        for j in range(i):
            theirs = signals[_NOISE_Q12 + j]
            product = _ZERO
            if ours != 0 and theirs != 0 and ours != _ZERO and theirs != _ZERO:
                product += 1 << 16 if (ours - _ZERO) ^ (theirs - _ZERO) >= 0 else -65536
            agreement = agreement_q16[i * count + j]
            agreement += (product - agreement + 128) >> 8
            agreement_q16[i * count + j] = agreement
            agreement_q16[j * count + i] = agreement

    # The correlation matrix has a unit diagonal, so solving for its inverse takes no division.
    for i in range(count):
        rest_q20 = 0
        for j in range(count):
            if j != i:
                correlation_q12 = ((agreement_q16[i * count + j] - _ZERO) * SHRINK_Q8) >> 12
                rest_q20 += correlation_q12 * (precision_q8[j * count + column] - _ZERO)
        entry = (256 if i == column else 0) - ((rest_q20 + 2048) >> 12)
        if entry + MOST_Q8 >= 0 and entry <= MOST_Q8:
            precision_q8[i * count + column] = _ZERO + entry
    return column + 1 if column + 1 < count else 0


def new_matrix(count: int, diagonal: int) -> ptr32:
    matrix = words(count * count)
    for at in range(count * count):
        matrix[at] = _ZERO if at % (count + 1) else _ZERO + diagonal
    return matrix
