"""What humidity and temperature do to the sensors, and how far that can be trusted.

The climate is one number: the fall of ln R that it causes in a typical sensor.
"""

from elba_core import tuning
from elba_core.compat import const
from elba_core.fixed import clamp, follow, share

_COLDEST_CENTI_C = const(-5000)
_HOTTEST_CENTI_C = const(12_500)
_WETTEST_CENTI_PCT = const(11_000)  # hygrometers overshoot
_LONGEST_SLEW_MS = const(10_000)  # among slow readings, a glitch is still one reading


class Climate:
    def __init__(self) -> None:
        self.temp_centi_c = 2200  # these stand in for what is not measured
        self.rh_centi_pct = 4500
        self.measured = 0  # 0 until there is a measurement
        self.felt = 0
        self.recent = 0
        self.driest = 0  # these two fade
        self.dampest = 0
        self.usual = 0  # in which the usual air was learned
        self.learning_s = tuning.LEARNING_S
        self.correction = 0  # to add to a level
        self.mirrored_correction = 0
        self.doubt = 0  # how much of a plume may be climate
        self.standing_doubt = 0  # the same for a standing trace

    def measure(self, elapsed_ms: int, temp_centi_c: int, rh_centi_pct: int) -> None:
        """An impossible value, such as NO_CLIMATE, leaves the last one standing."""
        known = self.measured
        if _COLDEST_CENTI_C <= temp_centi_c <= _HOTTEST_CENTI_C:
            self.temp_centi_c = temp_centi_c
            known = 1
        if 0 <= rh_centi_pct <= _WETTEST_CENTI_PCT:
            self.rh_centi_pct = rh_centi_pct
            known = 1
        if known:
            warmth = (self.temp_centi_c - _COLDEST_CENTI_C + 1) * (tuning.PER_DEGREE // 100)
            self._slew(elapsed_ms, warmth + self.rh_centi_pct * (tuning.PER_RH_PCT // 100))

    def _slew(self, elapsed_ms: int, climate: int) -> None:
        if not self.measured:
            self.measured = self.felt = self.recent = self.driest = self.dampest = climate
        most = (
            tuning.CLIMATE_SLEW // 1000 * (elapsed_ms if elapsed_ms < _LONGEST_SLEW_MS else _LONGEST_SLEW_MS)
        )
        self.measured += clamp(climate - self.measured, -most, most)
        doubt = abs(self.measured - self.recent) - tuning.CLIMATE_NOISE
        self.doubt = doubt if doubt > 0 else 0

    def tick(self, seconds: int) -> None:
        if not self.measured:
            return
        self.felt = felt = follow(self.felt, self.measured, seconds, tuning.CLIMATE_LAG_S)
        self.recent = follow(self.recent, felt, seconds, tuning.CLIMATE_RECENT_S)
        self.driest = min(follow(self.driest, felt, seconds, tuning.CLIMATE_PAST_S), felt)
        self.dampest = max(follow(self.dampest, felt, seconds, tuning.CLIMATE_PAST_S), felt)
        if self.learning_s > 0:
            self.learning_s -= seconds
            self.usual = self.driest = self.dampest = felt
        most = tuning.USUAL_RATE * seconds
        self.usual += clamp(felt - self.usual, -most, most)
        self.correction = _correction(felt - self.usual)
        self.mirrored_correction = _correction(self.usual - felt)
        self.standing_doubt = share(max(felt - self.driest, self.dampest - felt), tuning.CLIMATE_PAST_Q8)

    def recall(self, usual: int) -> None:
        if usual:
            self.usual = usual
            self.learning_s = 0


def _correction(fall: int) -> int:
    """It may excuse a fall, but hardly make one."""
    return min(fall, tuning.MOST_EXCUSED) if fall > 0 else fall // tuning.DRY_SHARE
