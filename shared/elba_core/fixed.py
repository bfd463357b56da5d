"""Integer arithmetic that the models share.

Conventions of the whole core:

- A name carries its scale: `ln_q12` is ln R times 2**12.
- Tables hold no negative number, because viper's loads are not sign-extended alike on every chip.
  A signed quantity is stored above a `_ZERO`.
- Every intermediate stays under 2**30, so 32-bit, 64-bit and unbounded integers agree, and nothing allocates.
- A filter of time constant tau moves by `elapsed / tau` of its error, up to a cap. It keeps 12 bits more
  than its input, which carries the remainder.
- Viper sees only constants of its own file, so a few are repeated where kernels need them.
"""

from elba_core.compat import micropython


@micropython.viper
def isqrt(square: int) -> int:
    """The floor of the square root, for 0 <= square < 2**30."""
    bit = 1 << 28 if square >> 14 else 1 << 12
    root = 0
    while bit:
        trial = root + bit
        root >>= 1
        if square >= trial:
            square -= trial
            root += bit
        bit >>= 2
    return root


def clamp(value: int, low: int, high: int) -> int:
    return low if value < low else high if value > high else value
