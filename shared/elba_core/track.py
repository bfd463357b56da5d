"""One channel from power-on: its phase, and what it learns and expects in each.

    OUT ---a reading---> SETTLING ---in time---> READY
     ^-------------------a fault-------------------'

A channel that is out keeps its references. One that has readings guards its set point, but only one that
is ready has a say in a trace.
"""

from elba_core import tuning
from elba_core.channel import COLD, FALLS, RAILED, RISES, SHORTED, Channel, direction_of, is_voc
from elba_core.compat import const
from elba_core.fixed import HIGHEST, share
from elba_core.health import Health
from elba_core.noise import Noise
from elba_core.references import References
from elba_core.set_point import SetPoint
from elba_core.trace import PLUME, RECOVERING, STANDING
from elba_core.warmup import WarmUp

OUT = const(0)
SETTLING = const(1)
READY = const(2)


class Track:
    def __init__(self, channel: Channel, least_air: int, most_air: int) -> None:
        """The data sheet's range for clean air is given as levels; 0 where it is unknown."""
        self.direction = direction_of(channel)
        self.health = Health(channel.period_ms)
        self.warm_up = WarmUp(self.direction == RISES)
        self.noise = Noise()
        self.air = References(tuning.VOC_SCALE if is_voc(channel) else 1, least_air, most_air)
        self.set_point = SetPoint()
        self.phase = OUT
        self.settling_s = tuning.LEARNING_S  # until it is ready
        self.span_ms = 0  # of the last reading
        self.unlearned_ms = 0  # of the readings since the last tick
        self.last_level = 0  # at that tick
        self.is_cold = False

    def fault(self) -> int:
        return self.health.fault or (COLD if self.is_cold else 0)

    def sense(self, level: int, span_ms: int) -> None:
        """Follows each good reading."""
        self.unlearned_ms += span_ms
        if span_ms > tuning.SWITCHED_OFF_MS and span_ms >> 2 > self.span_ms:
            self._restart(level)
        self.span_ms = span_ms
        self.set_point.check(level, span_ms)

    def tick(self, level: int, ln_q12: int, finding: int, in_alarm: bool) -> bool:
        """Learns from the readings since the last tick. False if there were none to learn from."""
        if self.health.fault:
            self._go_out(level)
            return False
        seconds = self.unlearned_ms // 1000
        if not (seconds and level) or self._stays_cold(level):
            return False
        self.unlearned_ms %= 1000
        is_first = not self.last_level
        if self.phase == OUT:
            self._come_in(level, seconds)
        self._learn_noise(level, ln_q12, seconds, finding)
        self._follow_quickly(level, seconds, finding, in_alarm)
        self.last_level = level
        self.warm_up.age(seconds)
        if self.phase == SETTLING:
            self._settle(level, seconds, in_alarm)
        if self.phase == READY:
            self._follow_slowly(level, seconds, finding, in_alarm)
        self._place_set_point()
        if is_first:
            self.set_point.check(level, self.span_ms)  # a slow channel cannot wait for its next reading
        return True

    def _restart(self, level: int) -> None:
        """The heater may have been off, so only the usual air still means anything."""
        self.unlearned_ms = 1000
        self.warm_up.restart()
        self.set_point.place(0, HIGHEST)
        if self.last_level and not self.set_point.raised:
            self.air.begin(level, level)
            self.last_level = level

    def _go_out(self, level: int) -> None:
        railed = self.health.fault == RAILED or self.health.fault == SHORTED
        if railed and self.phase != OUT and self.air.origin - level > share(self.air.size, tuning.RAIL_Q8):
            self.set_point.switch(True)
        self.phase = OUT
        self.set_point.place(self.set_point.raise_below, HIGHEST)

    def _stays_cold(self, level: int) -> bool:
        was_cold = self.is_cold
        can_tell = self.direction != RISES and self.warm_up.age_s >= tuning.PLUNGE_S
        self.is_cold = can_tell and level > self.air.cold_above()
        if self.is_cold:
            self.phase = OUT
            self.unlearned_ms = 0
        elif was_cold:
            self._restart(level)
        return self.is_cold

    def _come_in(self, level: int, seconds: int) -> None:
        if self.last_level:
            self.settling_s = max(self.settling_s, tuning.RETURN_S) + seconds
        else:
            # An alarm from before a reset, with no air to go by, stands until the reading has risen far.
            is_blind = self.set_point.raised and not self.air.usual
            self.air.begin(level, level + 2 * self.air.size if is_blind else level)
            self.warm_up.watch(seconds)
        self.last_level = level
        self.phase = SETTLING

    def _settle(self, level: int, seconds: int, in_alarm: bool) -> None:
        air = self.air
        self.settling_s -= seconds
        if in_alarm and not air.usual:
            self.settling_s = max(self.settling_s, tuning.READY_S)  # gas is never learned
        elif air.usual - level > air.size and not in_alarm:
            self.settling_s = max(self.settling_s, 1)  # it may yet turn out to be gas
        if self.settling_s <= 0:
            self.phase = READY
            if not air.usual:
                air.adopt(max(air.recent, air.fast))

    def _learn_noise(self, level: int, ln_q12: int, seconds: int, finding: int) -> None:
        noise, age_s, departure = self.noise, self.warm_up.age_s, level - self.air.fast
        is_young = age_s < tuning.LEARNING_S
        time_constant_s = max(min(tuning.DEVIATION_S, age_s // 3), tuning.DEVIATION_READINGS * seconds)
        if finding >= RECOVERING:
            time_constant_s *= tuning.DEVIATION_SLOWER
        if age_s >= tuning.PLUNGE_S:
            noise.learn_deviation(departure, seconds, time_constant_s)
        noise.learn_jitter(level - self.last_level, seconds, time_constant_s)
        noise.learn_trend(0 if finding == PLUME else departure, seconds, is_young)
        noise.learn_step(ln_q12, is_young)

    def _follow_quickly(self, level: int, seconds: int, finding: int, in_alarm: bool) -> None:
        air, warm_up, is_event = self.air, self.warm_up, in_alarm or finding >= STANDING
        if self.phase == SETTLING or finding != PLUME:
            air.follow_fast(level, seconds)
        if warm_up.age_s < tuning.LEARNING_S or not air.usual:
            explained = warm_up.explain(level - self.last_level, seconds, in_alarm)
            sinking = 0 if is_event else warm_up.sinking(seconds)
            air.follow_warm_up(level, explained, sinking, warm_up.climbing(seconds))
        elif is_event:
            air.forget_clean_spell(seconds)
        elif self.phase == READY:
            air.follow_air(level, seconds)
        air.keep_origin(is_event, in_alarm or finding == STANDING)

    def _follow_slowly(self, level: int, seconds: int, finding: int, in_alarm: bool) -> None:
        air, warm_up = self.air, self.warm_up
        is_warm = warm_up.age_s >= tuning.WARM_S
        if not in_alarm and finding != PLUME:
            air.follow_usual(level, seconds, is_warm)  # a start never moves it toward gas
            air.follow_background(level, seconds, warm_up.settling_rate())
        if not is_warm:
            air.check_start(level, warm_up.shortfall())
        air.measure_lag(level, seconds)

    def _place_set_point(self) -> None:
        air, age_s = self.air, self.warm_up.age_s
        may_release = age_s >= tuning.PLUNGE_S and (self.phase == READY or not air.usual)
        self.set_point.place(
            air.gas_below(self.warm_up.shortfall()) - self.noise.blur() if age_s >= tuning.HEATING_S else 0,
            air.clear_above() if may_release else HIGHEST,
        )

    def limit(self, sensitivity: int) -> int:
        """The departure that makes a plume on this channel; 0 while it has no say."""
        return self.noise.limit(sensitivity, self.air.scale) if self.phase == READY else 0

    def highest_air(self, limit: int) -> int:
        """Far more things than gas raise a resistance, so a rise must be larger to count."""
        return HIGHEST if self.direction == FALLS else self.air.band_top() + max(limit, tuning.LEAST_RISE)

    def recall(self, usual: int, age_s: int, swing: int) -> None:
        """Takes stored air, unless it has its own."""
        if usual and not self.air.usual:
            self.air.recall(usual, age_s, swing)
            self.settling_s = min(self.settling_s, tuning.READY_S - self.warm_up.age_s)

    def zero(self, level: int, force: bool) -> None:
        """Only a forced zero moves the usual air, or a series of zeros could learn any gas."""
        self.set_point.switch(False)
        if self.health.fault or not self.last_level:
            return
        self.air.accept(level)
        self.last_level = level
        if force:
            self.is_cold = False
            self.air.vouch(level if self.air.usual and self.warm_up.age_s >= tuning.PLUNGE_S else 0)
        self._place_set_point()
