"""How much of a channel's behaviour its heater can explain.

An MQ starts high, plunges for a minute, sinks for a few more and then climbs for hours. A BME68x or an SGP
starts low and climbs. Whichever way it goes, warm-up only slows down, and gas that arrives speeds up.
"""

from elba_core import tuning
from elba_core.compat import const
from elba_core.fixed import ONE, clamp, fade, follow, share

_OLDEST_S = const(1 << 24)
_LONGEST_S = const(60)  # a pace says nothing about more than this


class WarmUp:
    def __init__(self) -> None:
        self.age_s = 0  # since the heater came on
        self.pace = 0  # the fastest that warm-up can still move the level, in a second

    def restart(self) -> None:
        self.age_s = self.pace = 0

    def age(self, seconds: int) -> None:
        if self.age_s < _OLDEST_S:
            self.age_s += seconds

    def explain(self, move: int, seconds: int) -> int:
        """The part of the level's last move that is warm-up."""
        pace = share(min(abs(move) // seconds, ONE // 2), tuning.PACE_MARGIN_Q8)
        if self.age_s < tuning.HEATING_S:
            self.pace = max(pace, follow(self.pace, pace, seconds, tuning.PACE_S))
            return move
        most = self.pace * min(seconds, _LONGEST_S)
        self.pace = min(self.pace, follow(self.pace, pace, seconds, tuning.PACE_S))
        return clamp(move, -most, most)

    def sinking(self, seconds: int) -> int:
        """How much further the level may sink in this time, whatever its pace."""
        return tuning.SINKING * min(seconds, _LONGEST_S) if self.age_s < tuning.LEARNING_S else 0

    def climbing(self, seconds: int) -> int:
        return tuning.CLIMBING * min(seconds, _LONGEST_S)

    def shortfall(self) -> int:
        """How far below the usual air a sensor of this age may read in clean air."""
        if self.age_s >= tuning.WARM_S:
            return 0
        cold = fade(tuning.COLD_START, self.age_s, tuning.COLD_START_HALF_LIFE_S)
        return cold + fade(tuning.SLOW_START, self.age_s, tuning.SLOW_START_HALF_LIFE_S)

    def settling_rate(self) -> int:
        """How fast it may still sink, in a second."""
        return tuning.SETTLING // self.age_s if self.age_s < tuning.SETTLING_S else 0
