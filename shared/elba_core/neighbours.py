"""The one-class nearest-neighbour model of gas (Fan et al. 2022, section 2.2.4), learned in phase 2.

A point is the evidence, cut back to one limit in length: clean air lies about the origin, and each gas
at one place on the unit sphere, whatever its strength. The distance is Khan and Ahmad's JKNN ratio,
and Platt scaling turns it into a probability.
"""

from elba_core.compat import const, micropython, ptr8, ptr32, words
from elba_core.fixed import clamp, isqrt

_ZERO = const(2048)  # as in evidence.py

CAPACITY = const(32)
NEAREST = const(3)  # both J and K
FEWEST = const(6)  # stored points before the model votes
UNIT = const(120)  # a point's bytes are 128 + UNIT * coordinate
MIN_SPACING = const(30)  # the same gas over and over must not make its own noise look far away
ANCHOR_LOGIT = const(3)

# 512 / (1 + exp(-x)) - 256 for x = 0, 0.5 ... 6
_SIGMOID_Q8 = b"\x00\x3f\x76\xa3\xc3\xd9\xe8\xf1\xf7\xfa\xfd\xfe\xff\xff"


@micropython.viper
def _place(point: ptr8, z_q8: ptr32, count: int, scale_q16: int) -> int:
    for i in range(count):
        point[i] = 128 + (((z_q8[i] - _ZERO) * scale_q16 + 32768) >> 16)
    return 0


@micropython.viper
def _search(nearest: ptr32, store: ptr8, stored: int, count: int, query: int) -> int:
    """Finds the three points nearest to point `query`, as squared distance << 8 | index."""
    first = second = third = 0x3FFFFFFF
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
    nearest[0] = first
    nearest[1] = second
    nearest[2] = third
    return 0


class Neighbours:
    STATE = ("store", "spacing", "stored", "oldest", "stalest", "gas_q8", "air_q8")

    def __init__(self, count: int) -> None:
        self.count = count
        self.store = bytearray((CAPACITY + 1) * count)  # the last row is the query
        self.query = memoryview(self.store)[CAPACITY * count :]
        self.spacing = bytearray(CAPACITY)  # each point's mean distance to its own nearest
        self.nearest = words(NEAREST)
        self.stored = 0
        self.oldest = 0
        self.stalest = 0
        # Platt's line, as the two ratios at which its logit is +-ANCHOR_LOGIT.
        self.gas_q8 = 128
        self.air_q8 = 256 * UNIT // MIN_SPACING

    def place(self, z_q8: ptr32, length_q8: int) -> None:
        """Makes the evidence, whose length is given, the query."""
        _place(self.query, z_q8, self.count, (UNIT << 16) // max(length_q8, 256))

    def ratio_q8(self) -> int:
        """The query's mean distance to its nearest points, over those points' own spacing."""
        distance = self._distance_from(CAPACITY)
        spacing = 0
        for j in range(NEAREST):
            spacing += self.spacing[self.nearest[j] & 0xFF]
        return (distance << 8) // spacing

    def score_q8(self) -> int:
        """Twice the probability that the query is a known gas."""
        spread = max(self.air_q8 - self.gas_q8, 1)
        logit_q5 = (self.air_q8 + self.gas_q8 - 2 * self.ratio_q8()) * (ANCHOR_LOGIT << 5) // spread
        size = min(abs(logit_q5), 6 << 5)
        low = _SIGMOID_Q8[size >> 4]
        size = low + (((_SIGMOID_Q8[(size >> 4) + 1] - low) * (size & 15)) >> 4)
        return 256 + size if logit_q5 >= 0 else 256 - size

    def remember(self) -> None:
        """Stores the query as gas, in place of the oldest point once the store is full."""
        at = self.oldest * self.count
        for i in range(self.count):
            self.store[at + i] = self.query[i]
        self.spacing[self.oldest] = MIN_SPACING
        self.oldest = (self.oldest + 1) % CAPACITY
        self.stored = min(self.stored + 1, CAPACITY)
        self.stalest = self.stored + 1

    def refresh(self) -> None:
        """One slice of the work that a new point brings: one point's spacing or, last, where air lies."""
        if self.stalest == 0 or self.stored < FEWEST:
            return
        self.stalest -= 1
        if self.stalest:
            index = self.stalest - 1
            self.spacing[index] = clamp(self._distance_from(index) // NEAREST, MIN_SPACING, 255)
        else:
            for i in range(self.count):
                self.query[i] = 128
            self.air_q8 = max(self.ratio_q8(), 2 * self.gas_q8)

    def _distance_from(self, index: int) -> int:
        nearest = self.nearest
        _search(nearest, self.store, self.stored, self.count, index)
        return isqrt(nearest[0] >> 8) + isqrt(nearest[1] >> 8) + isqrt(nearest[2] >> 8)
