"""Integer arithmetic that the models share.

Conventions of the whole core:

- A name carries its scale: `ln_q12` is ln R times 2**12.
- Tables hold no negative number, because viper's loads are not sign-extended alike on every chip.
- Every intermediate stays under 2**30, so 32-bit, 64-bit and unbounded integers agree, and nothing allocates.
- A filter of time constant tau moves by `elapsed / tau` of its error, up to a cap. It keeps 12 bits more
  than its input, which carries the remainder.
- Kernels neither call nor divide. Viper has no `-> None`, so one with nothing to say returns 0.
"""

from elba_core.compat import const, micropython

_MAX_SCORE = const(0xFFFE)


@micropython.viper
def root(square: int, times_q8: int, shift: int) -> int:
    """The square root, rounded down, times a factor and 2**shift. It saturates at 16 bits."""
    bit = 1 << 28 if square >> 14 else 1 << 12
    result = 0
    while bit:
        trial = result + bit
        result >>= 1
        if square >= trial:
            square -= trial
            result += bit
        bit >>= 2
    result = ((result * times_q8) >> 8) << shift
    return result if result < _MAX_SCORE else _MAX_SCORE
