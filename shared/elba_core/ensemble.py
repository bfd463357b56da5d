"""The four models, their vote and the guarded veto (Fan et al. 2022, section 2.2.4)."""

from elba_core.bouts import Bouts
from elba_core.compat import const, ptr32, words
from elba_core.fixed import isqrt
from elba_core.gaussian import squared_distance_q16
from elba_core.mahalanobis import Mahalanobis
from elba_core.neighbours import FEWEST, Neighbours

_THRESHOLD_Q8 = const(256)  # as in states.py
_NO_SCORE = const(0xFFFF)

VETO = const(16)  # among `members`, after the four models' bits
_NEIGHBOURS = const(8)
_TWO_OR_MORE = const(0xFEE8)  # bit n is set if n has two bits or more: a 2-2 tie is gas

_CLEAR_AIR_Q8 = const(150)  # below this, no gas is near enough to be worth the search
WEAK_Q8 = const(384)  # from here on, the veto has no say
_POINTS_PER_ALARM = const(8)  # so that hours of one gas do not push the others out
_POINT_EVERY_MS = const(2000)


class Ensemble:
    STATE = ("to_remember", "next_point_ms", "members", "votes", "scores")

    def __init__(self, count: int) -> None:
        self.count = count
        self.mahalanobis = Mahalanobis(count)
        self.bouts = Bouts(count)
        self.neighbours = Neighbours(count)
        # Noise in more channels reaches further, about as the far quantiles of the chi distribution do.
        self.per_threshold_q8 = 256 * 32 // (31 + count)
        self.members = 15 | VETO
        self.scores = words(4)
        self.votes = 0
        self.to_remember = 0
        self.next_point_ms = 0

    def is_gas(self, z_q8: ptr32, shift: int, size_q6: ptr32, elapsed_ms: int) -> int:
        """Scores one step's evidence, which is `z_q8` shifted up by `shift` bits."""
        per_threshold = self.per_threshold_q8
        length = isqrt(squared_distance_q16(z_q8, self.count))
        gaussian = ((length * per_threshold) >> 8) << shift
        mahalanobis = ((isqrt(self.mahalanobis.squared_distance_q16(z_q8)) * per_threshold) >> 8) << shift
        if shift:
            gaussian = min(gaussian, _NO_SCORE - 1)
            mahalanobis = min(mahalanobis, _NO_SCORE - 1)
        bouts = self.bouts.score_q8(size_q6, gaussian, mahalanobis, elapsed_ms)
        scores = self.scores
        scores[0] = gaussian
        scores[1] = mahalanobis
        scores[2] = bouts
        scores[3] = _NO_SCORE
        if gaussian < _CLEAR_AIR_Q8 and mahalanobis < _THRESHOLD_Q8:
            self.votes = 4 if bouts >= _THRESHOLD_Q8 else 0
            return 0

        votes = (
            (gaussian >= _THRESHOLD_Q8) | (mahalanobis >= _THRESHOLD_Q8) << 1 | (bouts >= _THRESHOLD_Q8) << 2
        )
        vetoed = False
        neighbours = self.neighbours
        neighbours.place(z_q8, length)
        if neighbours.stored >= FEWEST:
            scores[3] = neighbours.score_q8()
            if scores[3] >= _THRESHOLD_Q8:
                votes |= _NEIGHBOURS
            elif self.members & VETO and self.members & _NEIGHBOURS:
                vetoed = gaussian < WEAK_Q8
        self.votes = votes
        return 0 if vetoed else _TWO_OR_MORE >> (votes & self.members) & 1

    def begin_alarm(self) -> None:
        self.to_remember = _POINTS_PER_ALARM
        self.next_point_ms = 0

    def learn_gas(self, elapsed_ms: int) -> None:
        """Phase 2: stores the step just scored, if both models of air are sure that it is none."""
        self.next_point_ms = max(self.next_point_ms - elapsed_ms, 0)
        if self.to_remember and not self.next_point_ms and min(self.scores[0], self.scores[1]) >= WEAK_Q8:
            self.neighbours.remember()
            self.to_remember -= 1
            self.next_point_ms = _POINT_EVERY_MS
