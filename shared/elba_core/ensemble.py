"""The four models, their vote and the guarded veto (Fan et al. 2022, section 2.2.4)."""

from elba_core import gaussian, tuning
from elba_core.bouts import Bouts
from elba_core.compat import const, ptr32, words
from elba_core.fixed import BIAS, root
from elba_core.mahalanobis import Mahalanobis
from elba_core.neighbours import FEWEST, Neighbours
from elba_core.states import BOUTS, GAUSSIAN, MAHALANOBIS, NEIGHBOURS, NO_SCORE, THRESHOLD_Q8

VETO = const(16)  # among `members`, after the four models' bits
EVERY_MEMBER = const(31)
_TWO_OR_MORE = const(0xFEE8)  # bit n is set if n has two bits or more: a 2-2 tie is a plume


class Ensemble:
    def __init__(self, count: int) -> None:
        self.count = count
        self.mahalanobis = Mahalanobis(count)
        self.bouts = Bouts()
        self.neighbours = Neighbours(count)
        self.per_threshold_q8 = 256 * tuning.CHANNELS_TO_DOUBLE // (tuning.CHANNELS_TO_DOUBLE - 1 + count)
        self._members = EVERY_MEMBER
        self.to_remember = 0
        self.quiet_q16 = tuning.QUIET_Q8 * tuning.QUIET_Q8
        self.scores = words(4)
        self.scores[NEIGHBOURS] = NO_SCORE

    def seat(self, members: int) -> None:
        """For studies: only the models with a bit here count."""
        self._members = members

    def vote(self, z_q8: ptr32, shift: int, elapsed_ms: int) -> int:
        """Scores one step's evidence, which is shifted down by `shift` bits. Returns a bit for each model."""
        scores = self.scores
        square = gaussian.squared_distance_q16(z_q8, self.count, BIAS)
        if square < self.quiet_q16:
            if scores[GAUSSIAN]:
                scores[GAUSSIAN] = scores[MAHALANOBIS] = scores[BOUTS] = 0
                scores[NEIGHBOURS] = NO_SCORE
                self.bouts.rest()
            return 0
        scores[GAUSSIAN] = apart = root(square, self.per_threshold_q8, shift)
        together = root(self.mahalanobis.squared_distance_q16(z_q8), self.per_threshold_q8, shift)
        scores[MAHALANOBIS] = together
        scores[BOUTS] = bout = self.bouts.score_q8(together, elapsed_ms)
        votes = 1 << GAUSSIAN if apart >= THRESHOLD_Q8 else 0
        if together >= THRESHOLD_Q8:
            votes |= 1 << MAHALANOBIS
        if bout >= THRESHOLD_Q8:
            votes |= 1 << BOUTS
        if together < tuning.SEARCH_Q8 or self.neighbours.stored < FEWEST:
            scores[NEIGHBOURS] = NO_SCORE
            return votes
        if together < tuning.WEAK_Q8 or scores[NEIGHBOURS] == NO_SCORE:
            self._search(z_q8)  # stronger evidence needs no third vote, and is searched once a tick
        return votes | (1 << NEIGHBOURS) if scores[NEIGHBOURS] >= THRESHOLD_Q8 else votes

    def _search(self, z_q8: ptr32) -> None:
        self.scores[NEIGHBOURS] = self.neighbours.score_q8(z_q8, self._length_q8(z_q8))

    def _length_q8(self, z_q8: ptr32) -> int:
        return root(gaussian.squared_distance_q16(z_q8, self.count, BIAS), 256, 0)

    def carries(self, votes: int) -> bool:
        """Two votes decide, but evidence that is weak and like no known gas is vetoed."""
        members, scores = self._members, self.scores
        if not _TWO_OR_MORE >> (votes & members) & 1:
            return votes & members == members & ~VETO != 0  # a model that is left alone decides alone
        if members & VETO and members & (1 << NEIGHBOURS):
            return scores[NEIGHBOURS] >= THRESHOLD_Q8 or scores[MAHALANOBIS] >= tuning.WEAK_Q8
        return True

    def learn_air(self, z_q8: ptr32) -> None:
        """Phase 1, and the work that phase 2 has left."""
        self.to_remember = tuning.POINTS_PER_PLUME
        self.mahalanobis.learn()
        if self.neighbours.stale:
            self.neighbours.refresh(z_q8)

    def learn_plume(self, z_q8: ptr32, is_whole: bool) -> None:
        """Phase 2: stores the step just scored, if no channel is missing and no draught is so strong."""
        if self.scores[NEIGHBOURS] != NO_SCORE:
            self._search(z_q8)
        if self.to_remember and is_whole and self.scores[MAHALANOBIS] >= tuning.STRONG_Q8:
            self.neighbours.remember(z_q8, self._length_q8(z_q8))
            self.to_remember -= 1
