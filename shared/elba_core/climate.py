"""What humidity and temperature do to the sensors, and how far that can be trusted.

The climate is one number: the fall of ln R that it causes in a typical sensor.
"""

from elba_core import tuning
from elba_core.compat import const
from elba_core.fixed import clamp, follow, share

_COLDEST_CENTI_C = const(-5000)
_HOTTEST_CENTI_C = const(12_500)
_WETTEST_CENTI_PCT = const(11_000)  # hygrometers overshoot
_LONGEST_SLEW_S = const(10)  # among slow readings, a glitch is still one reading


class Climate:
    def __init__(self) -> None:
        self._per_centi_c = tuning.PER_DEGREE // 100
        self._per_centi_pct = tuning.PER_RH_PCT // 100
        self.warmth = (2200 - _COLDEST_CENTI_C) * self._per_centi_c  # 22 C, unless it is measured
        self.dampness = 4500 * self._per_centi_pct
        self.measured = 0  # 0 until there is a measurement
        self.felt = 0
        self.recent = 0
        self.driest = 0  # these two fade
        self.dampest = 0
        self.usual = 0  # in which the usual air was learned
        self.learning_s = tuning.LEARNING_S
        self.unreviewed_s = 0
        self.correction = 0  # to add to a level
        self.mirrored_correction = 0
        self.doubt = 0  # how much of a plume may be climate
        self.standing_doubt = 0  # the same for a standing trace

    def measure(self, temp_centi_c: int, rh_centi_pct: int) -> None:
        """An impossible value, such as NO_CLIMATE, leaves the last one standing."""
        known = self.measured
        if _COLDEST_CENTI_C < temp_centi_c <= _HOTTEST_CENTI_C:
            self.warmth = known = (temp_centi_c - _COLDEST_CENTI_C) * self._per_centi_c
        if 0 <= rh_centi_pct <= _WETTEST_CENTI_PCT:
            self.dampness = rh_centi_pct * self._per_centi_pct
            known = 1
        if known:
            self.measured = measured = self.warmth + self.dampness
            change = measured - self.recent if measured > self.recent else self.recent - measured
            self.doubt = change - tuning.CLIMATE_NOISE if change > tuning.CLIMATE_NOISE else 0

    def tick(self, seconds: int) -> None:
        if not self.measured:
            return
        if not self.felt:
            self.felt = self.recent = self.driest = self.dampest = self.measured
        most = tuning.CLIMATE_SLEW * (seconds if seconds < _LONGEST_SLEW_S else _LONGEST_SLEW_S)
        self.felt += clamp(follow(0, self.measured - self.felt, seconds, tuning.CLIMATE_LAG_S), -most, most)
        self.recent = follow(self.recent, self.felt, seconds, tuning.CLIMATE_RECENT_S)
        self.unreviewed_s += seconds
        if self.unreviewed_s >= tuning.REVIEW_S or self.learning_s > 0:
            self._review(self.felt, self.unreviewed_s)
        self.correction = _correction(self.felt - self.usual)
        self.mirrored_correction = _correction(self.usual - self.felt)
        to_driest, to_dampest = self.felt - self.driest, self.dampest - self.felt
        self.standing_doubt = share(
            to_driest if to_driest > to_dampest else to_dampest, tuning.CLIMATE_PAST_Q8
        )

    def _review(self, felt: int, seconds: int) -> None:
        self.unreviewed_s = 0
        self.driest = min(follow(self.driest, felt, seconds, tuning.CLIMATE_PAST_S), felt)
        self.dampest = max(follow(self.dampest, felt, seconds, tuning.CLIMATE_PAST_S), felt)
        most = tuning.USUAL_RATE * seconds
        self.usual += clamp(felt - self.usual, -most, most)
        if self.learning_s > 0:
            self.learning_s -= seconds
            self.usual = self.driest = self.dampest = felt

    def recall(self, usual: int) -> None:
        if usual:
            self.usual = usual
            self.learning_s = 0


def _correction(fall: int) -> int:
    """It may excuse a fall, but hardly make one."""
    if fall < 0:
        return fall // tuning.DRY_SHARE
    return fall if fall < tuning.MOST_EXCUSED else tuning.MOST_EXCUSED
