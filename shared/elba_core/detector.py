"""The detector: readings in, a state out.

    ohms -> health -> intake -> climate -> baseline -> evidence -> ensemble -> state

That path runs in every step. What changes slowly (noise, the slow reference, learning, the end of an
alarm) runs in a tick, every few steps.
"""

from elba_core import stored
from elba_core.baseline import RESPONSE_ZERO, Baseline
from elba_core.channel import FALLS, MAX_CHANNELS, RISES, Channel
from elba_core.climate import Climate
from elba_core.codec import Document
from elba_core.compat import TYPE_CHECKING, const, ptr8, ptr32
from elba_core.ensemble import Ensemble
from elba_core.evidence import Evidence
from elba_core.fixed import isqrt
from elba_core.health import Health
from elba_core.intake import Intake
from elba_core.leak import Leak
from elba_core.noise import Noise
from elba_core.recovery import Recovery
from elba_core.settling import ANOTHER_DAY_Q12, COLD, DIFFERS, READY, UNCHECKED, Settling
from elba_core.states import AIR, FAULT, GAS, LEARNING, NORMAL, WARMUP

if TYPE_CHECKING:
    from collections.abc import Sequence

LEARNING_MS = const(280_000)
_YOUNG_MS = const(600_000)  # until then, learning wants more readings than a tick in four seconds gives
_SETTLED_MS = const(3_600_000)  # and until then, the last of the warm-up may still show
_LONGEST_STEP_MS = const(1 << 24)
_HYSTERESIS_Q12 = const(295)
_SAME_AIR_Q12 = const(600)  # what a channel that was lost in gas may come back short by


class Detector:
    STATE = (
        "state",
        "quiet_state",
        "alarm",
        "level",
        "bouts_per_min",
        "air_differs",
        "knows_air",
        "found",
        "faulty",
        "age_ms",
        "since_tick_ms",
        "tick_ms",
    )

    def __init__(self, channels: "Sequence[Channel]", sensitivity: int = NORMAL) -> None:
        count = len(channels)
        if not 1 <= count <= MAX_CHANNELS:
            raise ValueError(f"{count} channels; the detector takes 1 to {MAX_CHANNELS}")
        self.channels = channels
        directions = bytes([channel.direction for channel in channels])
        self.health = Health(channels)
        self.intake = Intake(count)
        self.climate = Climate(count)
        self.baseline = Baseline(count)
        self.noise = Noise(count)
        self.settling = Settling(channels, directions)
        self.leak = Leak(directions)
        self.evidence = Evidence(channels, directions, sensitivity)
        self.ensemble = Ensemble(count)
        self.recovery = Recovery(count)

        self.state = WARMUP
        self.level = 0  # 0 to 100, as the square root of the response
        self.bouts_per_min = 0
        self.scores = self.ensemble.scores
        self.faults = self.health.faults
        self.air_differs = 0  # the alarm is that the air differs from last time
        self.knows_air = 0

        self.alarm = 0
        self.quiet_state = WARMUP  # the state when there is neither gas nor a fault
        self.found = 0  # by `settling`
        self.faulty = 0
        self.age_ms = 0
        self.since_tick_ms = 0
        self.tick_ms = 0

    @property
    def votes(self) -> int:
        return self.ensemble.votes

    def step(self, elapsed_ms: int, ohms: ptr32, status: ptr8, temp_centi_c: int, rh_centi_pct: int) -> int:
        """Takes one reading of the channels whose status is FRESH, and returns the state. Allocates nothing."""
        if not 0 < elapsed_ms < _LONGEST_STEP_MS:
            elapsed_ms = _LONGEST_STEP_MS if elapsed_ms > 0 else 1
        health, climate = self.health, self.climate
        baseline, evidence = self.baseline, self.evidence
        alarm = self.alarm
        faulty = health.check(ohms, status, elapsed_ms)
        self.intake.take(ohms, health.span_ms, health.faults, alarm)
        blur_q12 = climate.compensate(self.intake.ln_q12, temp_centi_c, rh_centi_pct, elapsed_ms)
        baseline.follow(climate.signal_q12, health.span_ms, alarm)
        shift = evidence.weigh(baseline.response_q12, blur_q12)
        if self.ensemble.is_gas(evidence.z_q8, shift, evidence.size_q6, elapsed_ms) and not alarm:
            self._raise_alarm()

        if self.alarm:
            size_q12 = self.recovery.measure(baseline.smooth_q24, evidence.limit_q12, self.noise.step_q12)
            self.level = max(1, isqrt((min(size_q12, 1 << 15) * 625) >> 11))
        self.since_tick_ms += elapsed_ms
        if self.since_tick_ms >= self.tick_ms or faulty != self.faulty:
            self.faulty = faulty
            self._tick(self.since_tick_ms)
        state = self.state = GAS if self.alarm else FAULT if faulty else self.quiet_state
        return state

    def _tick(self, elapsed_ms: int) -> None:
        self.since_tick_ms = 0
        self.bouts_per_min = self.ensemble.bouts.per_minute(elapsed_ms)
        calm = not (self.alarm or self.evidence.recovering) and self.quiet_state == AIR
        # How far clean air may have moved meanwhile: wander of 0.07 an hour, and errors in the climate slopes.
        creep_q24 = ((elapsed_ms * 21) >> 6) + self.climate.tick(self.intake.ln_q12, elapsed_ms, calm)
        if self.alarm:
            self.ensemble.learn_gas(elapsed_ms)
            if self.recovery.is_over(elapsed_ms, creep_q24) and not self._awaits_a_channel():
                self._end_alarm()
        else:
            self._learn_air(elapsed_ms, creep_q24)
        self._set_margins(elapsed_ms)
        self.tick_ms = 900 if self.alarm or self.age_ms < _YOUNG_MS or self.quiet_state != AIR else 3900

    def _learn_air(self, elapsed_ms: int, creep_q24: int) -> None:
        baseline, noise, evidence = self.baseline, self.noise, self.evidence
        doubt_q12 = self.climate.doubt_q12
        calm = not evidence.recovering and doubt_q12 < 200
        noise.tick(self.intake.ln_q12, baseline.response_q12, elapsed_ms, calm or not self.knows_air)
        evidence.set_limits(noise)
        if calm:
            self.ensemble.mahalanobis.learn(baseline.response_q12, noise.trend_q12)
        self.ensemble.neighbours.refresh()

        if self.age_ms < _SETTLED_MS and self._is_reading():
            self.age_ms += min(elapsed_ms, 20_000)
            if self.age_ms >= LEARNING_MS:
                self.knows_air = 1
        found = self.found = self.settling.tick(
            evidence.lasting_q8,
            self.leak.home_q12,
            baseline.smooth_q24,
            noise.trend_q12,
            elapsed_ms,
            creep_q24,
            doubt_q12,
            self.knows_air,
        )
        self._set_margins(0)
        self.leak.tick(
            evidence.lasting_q8,
            baseline.air_q24,
            evidence.onset_q12,
            self.settling.ready,
            elapsed_ms,
            creep_q24,
            doubt_q12,
        )
        if found & READY and not found & UNCHECKED:
            self.quiet_state = AIR
        elif self.quiet_state != LEARNING or found & UNCHECKED:
            self.quiet_state = WARMUP if self.knows_air or found & COLD or self.age_ms < 30_000 else LEARNING

    def _set_margins(self, elapsed_ms: int) -> None:
        self.evidence.set_margins(
            self.noise,
            self.baseline.air_q24,
            self.leak.home_q12,
            self.settling.ready,
            elapsed_ms,
            self.climate.doubt_q12,
            self.alarm,
        )

    def _is_reading(self) -> bool:
        for i in range(len(self.channels)):  # noqa: SIM110 (a generator would allocate)
            if self.baseline.smooth_q24[i]:
                return True
        return False

    def _awaits_a_channel(self) -> bool:
        """Whether a channel that may be in gas has given neither a reading nor a fault yet."""
        for i in range(len(self.channels)):
            if self.baseline.air_q24[i] and not self.baseline.smooth_q24[i] and not self.faults[i]:
                return True
        return False

    def _raise_alarm(self) -> None:
        unsure_q12 = 0
        if self.evidence.is_lasting():
            self.baseline.refer_to(self.leak.home_q12)
        if self.found & DIFFERS:
            self.baseline.refer_to(self.settling.expected_q12)
            tolerance_q12 = self.settling.tolerance_q12()
            self.air_differs = int(tolerance_q12 == ANOTHER_DAY_Q12)
            unsure_q12 = tolerance_q12 - _HYSTERESIS_Q12
        self.alarm = 1
        self.tick_ms = 0
        self.ensemble.begin_alarm()
        self.recovery.begin(unsure_q12)
        for i in range(len(self.channels)):
            # A channel that is not ready may be warming up, and then its rise means nothing.
            direction = self.channels[i].direction
            trusted = self.settling.ready[i] or (direction == RISES and self.settling.expected_q12[i])
            self.recovery.refer(
                i,
                direction if trusted else FALLS,
                self.baseline.air_q24[i] >> 12,
                self.leak.home_q12[i] if self.settling.ready[i] else 0,
                self.noise.trend_q12[i] - RESPONSE_ZERO if self.age_ms < _SETTLED_MS else 0,
            )

    def _end_alarm(self) -> None:
        baseline, recovery = self.baseline, self.recovery
        for i in range(len(self.channels)):
            # Recovery may go on as far as either reference, and those may be stale.
            now_q12, air_q12 = baseline.smooth_q24[i] >> 12, baseline.air_q24[i] >> 12
            home_q12 = self.leak.home_q12[i] or air_q12
            stale_q12 = (recovery.wander_q24 >> 12) + 16
            fall_q12 = now_q12 - min(air_q12, home_q12)
            fall_q12 += stale_q12 if fall_q12 > 0 or recovery.sides[i] == RISES else 0
            self.evidence.allow_recovery(i, fall_q12, max(air_q12, home_q12, now_q12) - now_q12 + stale_q12)
            if baseline.air_q24[i] and not baseline.smooth_q24[i]:
                self.settling.ready[i] = 0
                self.settling.expect(i, baseline.air_q24[i] >> 12, _SAME_AIR_Q12)  # it may come back in gas
            if not self.settling.ready[i]:
                self.leak.home_q12[i] = baseline.smooth_q24[i] >> 12
        self.leak.resume(baseline.smooth_q24, baseline.air_q24, recovery.wander_q24)
        self._accept_air()

    def _accept_air(self) -> None:
        self.alarm = self.level = self.air_differs = self.found = 0
        self.baseline.accept()
        self.noise.forget_trend()
        self.evidence.forget_lasting()
        self.ensemble.bouts.reset()

    def response_q12(self, channel: int) -> int:
        """ln(R / R_air) of one channel; negative for a fall."""
        return self.baseline.response_q12[channel] - RESPONSE_ZERO

    def zero(self, force: bool = False) -> bool:
        """Takes the present air for clean. Refused in an alarm, unless forced."""
        if self.alarm and not force:
            return False
        for i in range(len(self.channels)):
            self.evidence.allow_rise_to(i, max(self.baseline.air_q24[i] >> 12, self.leak.home_q12[i]))
            self.leak.home_q12[i] = self.baseline.smooth_q24[i] >> 12
            if force:
                self.settling.expect(i, 0, 0)
        self._accept_air()
        self.leak.restart(self.baseline.air_q24)
        self._set_margins(0)
        self.state = FAULT if self.faulty else self.quiet_state
        return True

    def load(self, parameters: Document) -> None:
        """Adopts fitted or saved parameters. Before any reading, their air is checked once the sensors settle."""
        stored.load_parameters(self, parameters, with_air=self.age_ms == 0 and not self.alarm)
        self.knows_air = 1

    def resume_alarm(self) -> None:
        """After `load` and before any step: the alarm that a reset cut off stands until the stored air is back."""
        self.baseline.refer_to(self.settling.expected_q12)
        self._raise_alarm()
        self.state = GAS

    def parameters(self) -> "Document | None":
        """What has been learned so far, if that includes the air."""
        return stored.parameters(self) if self.knows_air else None

    def snapshot(self) -> Document:
        """The whole state. A detector that restores it goes on exactly as this one does."""
        return stored.snapshot(self)

    def restore(self, snapshot: Document) -> None:
        stored.restore(self, snapshot)
