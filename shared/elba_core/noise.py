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
        trend_s = tuning.SPEED_S if age_s < tuning.LEARNING_S else tuning.TREND_S  # warm-up curves quickly
        self.trend = follow(self.trend, departure if is_calm else 0, seconds, trend_s)
        size = error if error > 0 else -error
        most = tuning.DEVIATION_OUTLIER * self.deviation + _LEAST_CHANGE
        if size > most:
            size = most
        memory_s = age_s // 3 if age_s < 3 * tuning.DEVIATION_S else tuning.DEVIATION_S
        if memory_s < tuning.DEVIATION_READINGS * seconds:
            memory_s = tuning.DEVIATION_READINGS * seconds
        memory_s *= 1 if is_calm else tuning.DEVIATION_SLOWER
        self.deviation = follow(self.deviation, size if size < ONE else ONE, seconds, memory_s)

    def learn_jitter(self, move: int, seconds: int, age_s: int) -> None:
        if move:
            zigzag = min(abs(move), abs(self.last_move), ONE) if (move > 0) != (self.last_move > 0) else 0
            self.last_move = move
            self.jitter = follow(self.jitter, zigzag, seconds, min(age_s, tuning.DEVIATION_S))

    def learn_step(self, ln_q12: int, is_young: bool) -> None:
        """The smallest change seen. A step's size depends on the level, so it may grow after a rest."""
        change = abs(ln_q12 - self.last_ln_q12) << 12
        if change:
            if is_young or self.is_resting:
                self.step += _LEAST_CHANGE + (self.step if is_young else self.step >> 3)
            self.step = min(change, self.step, tuning.LARGEST_STEP)
        self.last_ln_q12, self.is_resting = ln_q12, not change

    def limit(self, sensitivity: int) -> int:
        restless = tuning.LIMIT_DEVIATIONS[sensitivity] * self.deviation
        coarse = tuning.LIMIT_STEPS * self.step
        limit = restless if restless > coarse else coarse
        return limit if limit > self.least_limit else self.least_limit
