"""How restless a channel is in clean air, and so how large a plume must be to count: its limit."""

from elba_core import tuning
from elba_core.compat import const
from elba_core.fixed import ONE, follow

_LEAST_CHANGE = const(1 << 12)  # that the intake can tell


class Noise:
    def __init__(self) -> None:
        self.deviation = tuning.FIRST_DEVIATION  # the mean size of `error`
        self.error = 0  # the last departure from the fast reference, less its trend
        self.trend = 0
        self.jitter = 0  # the mean size of the level's zigzags, which gas and warm-up do not make
        self.last_move = 0
        self.step = tuning.FIRST_STEP  # of the converter
        self.last_ln_q12 = 0

    def recall(self, deviation: int, step: int) -> None:
        self.deviation, self.step = deviation, step

    def learn_deviation(self, departure: int, seconds: int, time_constant_s: int) -> None:
        self.error = error = departure - self.trend
        most = tuning.DEVIATION_OUTLIER * self.deviation + _LEAST_CHANGE
        size = min(abs(error), most, ONE)
        self.deviation = follow(self.deviation, size, seconds, time_constant_s)

    def learn_jitter(self, move: int, seconds: int, time_constant_s: int) -> None:
        zigzag = min(abs(move), abs(self.last_move), ONE) if (move > 0) != (self.last_move > 0) else 0
        self.last_move = move
        self.jitter = follow(self.jitter, zigzag, seconds, time_constant_s)

    def learn_trend(self, departure: int, seconds: int, is_young: bool) -> None:
        self.trend = follow(self.trend, departure, seconds, tuning.WATCH_S if is_young else tuning.TREND_S)

    def learn_step(self, ln_q12: int, is_young: bool) -> None:
        """The smallest change seen lately. It creeps up, since a step's size in ln R depends on the level."""
        change = abs(ln_q12 - self.last_ln_q12) << 12
        self.last_ln_q12 = ln_q12
        if change:
            step = self.step + _LEAST_CHANGE + (self.step if is_young else self.step >> 5)
            self.step = min(change, step, tuning.LARGEST_STEP)

    def blur(self) -> int:
        """How far a level may be from the truth for a few readings."""
        return max(tuning.SET_POINT_JITTERS * self.jitter, self.step)

    def limit(self, sensitivity: int, scale: int) -> int:
        restless = tuning.LIMIT_DEVIATIONS[sensitivity] * self.deviation
        return max(restless, tuning.LIMIT_STEPS * self.step, tuning.LEAST_LIMIT * scale)
