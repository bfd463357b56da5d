"""The four models, their vote and the guarded veto (Fan et al. 2022, section 2.2.4)."""

from elba_core import bouts, gaussian, mahalanobis
from elba_core.compat import const, ptr32, words
from elba_core.fixed import root
from elba_core.neighbours import FEWEST, Neighbours

# As in states.py
_GAUSSIAN = const(0)
_MAHALANOBIS = const(1)
_BOUTS = const(2)
_NEIGHBOURS = const(3)
_THRESHOLD_Q8 = const(256)
_NO_SCORE = const(0xFFFF)

VETO = const(16)  # among `members`, after the four models' bits
_TWO_OR_MORE = const(0xFEE8)  # bit n is set if n has two bits or more: a 2-2 tie is gas

_CLEAR_AIR_Q8 = const(150)  # below this, no gas is near enough to be worth the search
WEAK_Q8 = const(384)  # from here on, the veto has no say
_POINTS_PER_ALARM = const(6)  # so that hours of one gas do not push the others out


class Ensemble:
    STATE = "precision_q8 agreement_q16 column fitted bouts to_remember scores"

    def __init__(self, count: int) -> None:
        self.precision_q8 = mahalanobis.new_matrix(count, 256)
        self.agreement_q16 = mahalanobis.new_matrix(count, 0)
        self.column = 0
        self.fitted = 0  # the host's precision is better than the device's, and is kept
        self.bouts = bouts.new_table(count)
        self.neighbours = Neighbours(count)
        # Noise in more channels reaches further, about as the far quantiles of the chi distribution do.
        self.per_threshold_q8 = 256 * 32 // (31 + count)
        self.members = 15 | VETO
        self.to_remember = 0
        self.scores = words(4)

    def vote(self, signals: ptr32, shift: int, elapsed_ms: int) -> int:
        """Scores one step's evidence, which is shifted down by `shift` bits. Returns a bit for each model."""
        scores = self.scores
        square = gaussian.squared_distance_q16(signals)
        scores[_GAUSSIAN] = apart = root(square, self.per_threshold_q8, shift)
        scores[_MAHALANOBIS] = together = root(
            mahalanobis.squared_distance_q16(self.precision_q8, signals), self.per_threshold_q8, shift
        )
        scores[_BOUTS] = bout = bouts.score_q8(self.bouts, signals, apart, together, elapsed_ms)
        votes = 1 << _BOUTS if bout >= _THRESHOLD_Q8 else 0
        if apart < _CLEAR_AIR_Q8 and together < _THRESHOLD_Q8:
            scores[_NEIGHBOURS] = _NO_SCORE
            return votes

        if apart >= _THRESHOLD_Q8:
            votes |= 1 << _GAUSSIAN
        if together >= _THRESHOLD_Q8:
            votes |= 1 << _MAHALANOBIS
        known = _NO_SCORE
        if self.neighbours.stored >= FEWEST:
            known = self.neighbours.score_q8(signals, root(square, 256, 0))
            if known >= _THRESHOLD_Q8:
                votes |= 1 << _NEIGHBOURS
        scores[_NEIGHBOURS] = known
        return votes

    def is_gas(self, votes: int) -> bool:
        """The majority decides, but evidence that is weak and like no known gas is vetoed."""
        members, scores = self.members, self.scores
        if not _TWO_OR_MORE >> (votes & members) & 1:
            return False
        is_strange = scores[_NEIGHBOURS] < _THRESHOLD_Q8 and members & VETO and members & 1 << _NEIGHBOURS
        return not (is_strange and scores[_GAUSSIAN] < WEAK_Q8)

    def learn_air(self, signals: ptr32) -> None:
        if not self.fitted:
            self.column = mahalanobis.learn(self.precision_q8, self.agreement_q16, signals, self.column)

    def begin_alarm(self) -> None:
        self.to_remember = _POINTS_PER_ALARM

    def learn_gas(self, signals: ptr32) -> None:
        """Phase 2: stores the step just scored, if both models of air are sure that it is none."""
        if self.to_remember and self.scores[_GAUSSIAN] >= WEAK_Q8 and self.scores[_MAHALANOBIS] >= WEAK_Q8:
            self.neighbours.remember(signals, root(gaussian.squared_distance_q16(signals), 256, 0))
            self.to_remember -= 1
