"""How restless a channel is in clean air, and so how large a plume must be to count: its limit."""

from elba_core import tuning
from elba_core.compat import const
from elba_core.fixed import ONE, follow

_LEAST_CHANGE = const(1 << 12)  # that the intake can tell


class Noise:
    def __init__(self, scale: int) -> None:
        self.least_limit = tuning.LEAST_LIMIT * scale
        self.error = 0  # the last departure from the fast reference, less its trend
        self.trend = 0
        self.deviation = tuning.FIRST_DEVIATION  # the mean size of the error
        self.jitter = 0  # the mean size of the level's zigzags, which gas and warm-up do not make
        self.last_move = 0
        self.step = tuning.FIRST_STEP  # of the converter
        self.last_ln_q12 = 0
        self.is_resting = False

    def recall(self, deviation: int, step: int) -> None:
        self.deviation, self.step = deviation, step

    def learn(self, departure: int, seconds: int, age_s: int, is_calm: bool) -> None:
        """From each tick's departure from the fast reference."""
        self.error = error = departure - self.trend
        trend_s = tuning.WATCH_S if age_s < tuning.LEARNING_S else tuning.TREND_S
        self.trend = follow(self.trend, departure if is_calm else 0, seconds, trend_s)
        if age_s >= tuning.PLUNGE_S:
            size = error if error > 0 else -error
            most = tuning.DEVIATION_OUTLIER * self.deviation + _LEAST_CHANGE
            if size > most:
                size = most
            time_constant_s = _memory_s(age_s, seconds) * (1 if is_calm else tuning.DEVIATION_SLOWER)
            self.deviation = follow(self.deviation, size if size < ONE else ONE, seconds, time_constant_s)

    def review(self, move: int, ln_q12: int, seconds: int, age_s: int) -> None:
        zigzag = min(abs(move), abs(self.last_move), ONE) if (move > 0) != (self.last_move > 0) else 0
        self.last_move = move
        self.jitter = follow(self.jitter, zigzag, seconds, _memory_s(age_s, seconds))
        self._learn_step(abs(ln_q12 - self.last_ln_q12) << 12, age_s < tuning.LEARNING_S)
        self.last_ln_q12 = ln_q12

    def _learn_step(self, change: int, is_young: bool) -> None:
        """The smallest change seen. A step's size depends on the level, so it may grow after a rest."""
        if change:
            if is_young or self.is_resting:
                self.step += _LEAST_CHANGE + (self.step if is_young else self.step >> 3)
            self.step = min(change, self.step, tuning.LARGEST_STEP)
        self.is_resting = not change

    def blur(self) -> int:
        """How far a level may be from the truth for a few readings."""
        return max(tuning.SET_POINT_JITTERS * self.jitter, self.step)

    def limit(self, sensitivity: int) -> int:
        restless = tuning.LIMIT_DEVIATIONS[sensitivity] * self.deviation
        coarse = tuning.LIMIT_STEPS * self.step
        limit = restless if restless > coarse else coarse
        return limit if limit > self.least_limit else self.least_limit


def _memory_s(age_s: int, seconds: int) -> int:
    """Short at first, so that warm-up is soon forgotten."""
    memory_s = age_s // 3 if age_s < 3 * tuning.DEVIATION_S else tuning.DEVIATION_S
    least_s = tuning.DEVIATION_READINGS * seconds
    return memory_s if memory_s > least_s else least_s
