"""The one-class nearest-neighbour model of gas (Fan et al. 2022, section 2.2.4), learned in phase 2.

A point is the evidence, cut back to one limit in length: clean air lies about the origin, and each gas
at one place on the unit sphere, whatever its strength. The distance is Khan and Ahmad's JKNN ratio,
and Platt scaling turns it into a probability.
"""

from elba_core.compat import const, micropython, ptr8, ptr32, words
from elba_core.fixed import BIAS, fill, root

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence

CAPACITY = const(24)
NEAREST = const(3)  # both J and K
FEWEST = const(6)  # stored points before the model votes
UNIT = const(120)  # a point's bytes are 128 + UNIT * coordinate
MIN_SPACING = const(30)  # the same gas over and over must not make its own noise look far away
ANCHOR_LOGIT = const(3)

# 512 / (1 + exp(-x)) - 256 for x = 0, 0.5 ... 6
_SIGMOID_Q8 = const(b"\x00\x3f\x76\xa3\xc3\xd9\xe8\xf1\xf7\xfa\xfd\xfe\xff\xff")


@micropython.viper
def _place(store: ptr8, index: int, z_q8: ptr32, count: int, scale_q16: int, bias: int) -> int:
    for i in range(count):
        store[index * count + i] = 128 + (((z_q8[i] - bias) * scale_q16 + 32768) >> 16)
    return 0


@micropython.viper
def _search(squares: ptr32, store: ptr8, spacing: ptr8, stored: int, count: int, query: int) -> int:
    """Fills in the squared distances of the three points nearest to point `query`, and sums their spacing."""
    first = second = third = 0x3FFFFFFF  # squared distance << 8 | index
    start = query * count
    at = 0
    for index in range(stored):
        key = 0
        for i in range(count):
            difference = store[at + i] - store[start + i]
            key += difference * difference
        at += count
        key = (key << 8) | index
        if key < third and index != query:
            third = key
            if key < second:
                third = second
                second = key
                if key < first:
                    second = first
                    first = key
    squares[0] = first >> 8
    squares[1] = second >> 8
    squares[2] = third >> 8
    return spacing[first & 0xFF] + spacing[second & 0xFF] + spacing[third & 0xFF]


@micropython.viper
def _twice_sigmoid_q8(table: ptr8, logit_q5: int) -> int:
    size = logit_q5 if logit_q5 > 0 else 0 - logit_q5
    if size > 6 << 5:
        size = 6 << 5
    low = table[size >> 4]
    size = low + (((table[(size >> 4) + 1] - low) * (size & 15)) >> 4)
    return 256 + size if logit_q5 >= 0 else 256 - size


class Neighbours:
    def __init__(self, count: int) -> None:
        self.count = count
        self.store = bytearray((CAPACITY + 1) * count)  # the last point is the query
        self.spacing = bytearray(CAPACITY)  # each point's mean distance to its own nearest
        self.squares = words(NEAREST)
        self.stored = 0
        self.oldest = 0
        self.stale = 0  # slices that `refresh` has left to do
        # Platt's line, as the two ratios at which its logit is +-ANCHOR_LOGIT.
        self.gas_q8 = 128
        self.air_q8 = 128 * UNIT // MIN_SPACING

    def recall(self, points: "Sequence[int]", spacing: "Sequence[int]", platt_q8: "Sequence[int]") -> None:
        fill(self.store, points, 128)
        fill(self.spacing, spacing)
        self.stored, self.oldest, self.stale = len(spacing), len(spacing) % CAPACITY, 0
        self.gas_q8, self.air_q8 = platt_q8

    def score_q8(self, z_q8: ptr32, length_q8: int) -> int:
        """Twice the probability that the evidence, whose length is given, is of a known gas."""
        gas, air = self.gas_q8, self.air_q8
        ratio_q8 = self.ratio_q8(z_q8, _scale_q16(length_q8))
        return _twice_sigmoid_q8(_SIGMOID_Q8, (air + gas - 2 * ratio_q8) * (ANCHOR_LOGIT << 5) // (air - gas))

    def ratio_q8(self, z_q8: ptr32, scale_q16: int) -> int:
        """The scaled evidence's mean distance to its nearest points, over their own spacing."""
        _place(self.store, CAPACITY, z_q8, self.count, scale_q16, BIAS)
        spacing = _search(self.squares, self.store, self.spacing, self.stored, self.count, CAPACITY)
        return (_summed_distance(self.squares) << 8) // spacing

    def remember(self, z_q8: ptr32, length_q8: int) -> None:
        """Stores the evidence as gas, in place of the oldest point once the store is full."""
        oldest = self.oldest
        _place(self.store, oldest, z_q8, self.count, _scale_q16(length_q8), BIAS)
        self.spacing[oldest] = MIN_SPACING
        self.oldest = (oldest + 1) % CAPACITY
        if self.stored < CAPACITY:
            self.stored += 1
        self.stale = self.stored + 1 if self.stored >= FEWEST else 0

    def refresh(self, z_q8: ptr32) -> None:
        """One slice of the work that new points bring: a point's spacing or, last, half the way to air."""
        self.stale -= 1
        if self.stale:
            index = self.stale - 1
            _search(self.squares, self.store, self.spacing, self.stored, self.count, index)
            spacing = _summed_distance(self.squares) // NEAREST
            self.spacing[index] = MIN_SPACING if spacing < MIN_SPACING else spacing if spacing < 255 else 255
        else:
            self.air_q8 = max(self.ratio_q8(z_q8, 0) // 2, self.gas_q8 + 64)


def _scale_q16(length_q8: int) -> int:
    return (UNIT << 16) // (length_q8 if length_q8 > 256 else 256)


def _summed_distance(squares: ptr32) -> int:
    return root(squares[0], 256, 0) + root(squares[1], 256, 0) + root(squares[2], 256, 0)
