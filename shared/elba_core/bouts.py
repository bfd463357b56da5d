"""The bout detector (Fan et al. 2022, section 2.2.3), on the Mahalanobis score.

A bout is a stretch in which a smoothed signal's slope grows; its amplitude is by how much. Two low-pass
stages stand in for the Gaussian kernel: they approach its shape, and need no future readings.
"""

from elba_core import tuning
from elba_core.compat import const
from elba_core.fixed import clamp, follow
from elba_core.states import THRESHOLD_Q8

_MOST_Q8 = const(512)  # so that a bout's vote lasts for no longer than the smoothing does
_MINUTE_S = const(60)


class Bouts:
    def __init__(self) -> None:
        self.rest()
        self.per_minute_q16 = 0

    def rest(self) -> None:
        self.once_q16 = 0
        self.twice_q16 = 0
        self.slope_q8 = 0
        self.start_q8 = 0  # the slope when it began to grow
        self.height_q8 = 0  # the last bout against the threshold, fading

    def score_q8(self, source_q8: int, elapsed_ms: int) -> int:
        lag_ms = tuning.BOUT_MS
        gain_q8 = (elapsed_ms << 8) // lag_ms if 2 * elapsed_ms < lag_ms else 128
        self.once_q16 += (source_q8 - (self.once_q16 >> 8)) * gain_q8
        slope_q8 = (self.once_q16 - self.twice_q16) >> 8
        self.twice_q16 += slope_q8 * gain_q8
        height_q8 = self.height_q8 - elapsed_ms // (lag_ms >> 8)
        if slope_q8 < 0:
            slope_q8 = 0  # recovery that slows down is no bout
        if slope_q8 > self.slope_q8:
            height_q8 = clamp(((slope_q8 - self.start_q8) << 8) // tuning.BOUT_Q8, height_q8, _MOST_Q8)
            if height_q8 >= THRESHOLD_Q8 > self.height_q8:
                self.per_minute_q16 += 1 << 16
        else:
            self.start_q8 = slope_q8
        self.slope_q8 = slope_q8
        self.height_q8 = height_q8 if height_q8 > 0 else 0
        return self.height_q8

    def per_minute(self, seconds: int) -> int:
        """Ages the count by so many seconds, and returns it."""
        if self.per_minute_q16 < 1 << 10:
            return 0
        self.per_minute_q16 = follow(self.per_minute_q16, 0, seconds, _MINUTE_S)
        return min((self.per_minute_q16 + (1 << 15)) >> 16, 99)
