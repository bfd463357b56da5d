"""The detector: readings in, a state out.

    ohms -> health -> intake -> climate -> baseline -> evidence -> ensemble -> state

That path runs in every step. What changes slowly (noise, the slow references, learning, the end of an
alarm) runs in a tick, every few steps.
"""

from elba_core import (
    baseline,
    bouts,
    climate,
    evidence,
    health,
    intake,
    leak,
    noise,
    recovery,
    settling,
    stored,
)
from elba_core.channel import MAX_CHANNELS, Channel
from elba_core.codec import Document
from elba_core.compat import TYPE_CHECKING, const, ptr8, ptr32
from elba_core.ensemble import Ensemble
from elba_core.fixed import root
from elba_core.settling import ANOTHER_DAY_Q12, COLD, DIFFERS, READING, UNCHECKED, WARM_AND_READY
from elba_core.signals import new_table
from elba_core.states import AIR, FAULT, GAS, LEARNING, NORMAL, WARMUP

if TYPE_CHECKING:
    from collections.abc import Sequence

# As in signals.py
_ZERO = const(1 << 22)
_COUNT = const(0)
_ALARM = const(1)
_WARMED = const(6)
_RESPONSE_Q12 = const(8 * 16)
_HOME_Q12 = const(15 * 16)
_EXPECTED_Q12 = const(16 * 16)

_LEARNING_MS = const(270_000)  # of readings, so that it is ready five minutes after power-on
_YOUNG_MS = const(600_000)  # until then, learning wants a tick every second
_SETTLED_MS = const(3_600_000)  # and until then, the last of the warm-up may still show
_PAUSE_MS = const(20_000)
_LONGEST_STEP_MS = const(1 << 24)
_HYSTERESIS_Q12 = const(295)  # between the shortfall that raises an alarm and the one that ends it

# By sensitivity: a limit in scatters, its floor (Q12), and the lag at which a leak is evidence (Q12).
_SETTINGS = ((14, 62, 440), (10, 33, 370), (8, 24, 320))


class Detector:
    STATE = (  # all that a step can change, for snapshots
        "signals faults health intake climate noise settling leak evidence recovery sensitivity "
        "state level bouts_per_min votes faulty air_differs knows_air "
        "quiet_state found steep age_ms since_tick_ms tick_ms"
    )

    def __init__(self, channels: "Sequence[Channel]", sensitivity: int = NORMAL) -> None:
        count = len(channels)
        if not 1 <= count <= MAX_CHANNELS:
            raise ValueError(f"{count} channels; the detector takes 1 to {MAX_CHANNELS}")
        self.channels = channels
        self.sensitivity = sensitivity
        self.signals = new_table(channels)
        self.health = health.new_table(channels)
        self.intake = intake.new_table(count)
        self.climate = climate.new_table(count)
        self.noise = noise.new_table(self.signals)
        self.settling = settling.new_table(channels)
        self.leak = leak.new_table(count)
        self.evidence = evidence.new_table(count)
        self.recovery = recovery.new_table(count)
        self.ensemble = Ensemble(count)

        self.state = WARMUP
        self.level = 0  # 0 outside an alarm, then up to 100, as the square root of the response
        self.bouts_per_min = 0
        self.scores = self.ensemble.scores
        self.votes = 0
        self.faults = bytearray(count)
        self.faulty = 0  # a bit for each of those
        self.air_differs = 0  # the alarm is that the air differs from last time
        self.knows_air = 0

        self.quiet_state = WARMUP  # the state when there is neither gas nor a fault
        self.found = 0  # by `settling`
        self.steep = 0  # warm-up could hide gas
        self.age_ms = 0
        self.since_tick_ms = 0
        self.tick_ms = 0
        self.set_limits()

    def step(self, elapsed_ms: int, ohms: ptr32, status: ptr8, temp_centi_c: int, rh_centi_pct: int) -> int:
        """Takes the readings whose status is FRESH, and returns the state. Allocates nothing."""
        if not 0 < elapsed_ms < _LONGEST_STEP_MS:
            elapsed_ms = _LONGEST_STEP_MS if elapsed_ms > 0 else 1
        signals, faults = self.signals, self.faults
        faulty = health.check(self.health, signals, faults, ohms, status, elapsed_ms)
        intake.take(self.intake, signals, faults, ohms)
        climate.compensate(self.climate, signals, temp_centi_c, rh_centi_pct, elapsed_ms)
        baseline.follow(signals)
        self.votes = votes = self.ensemble.vote(signals, evidence.weigh(self.evidence, signals), elapsed_ms)

        if signals[_ALARM]:
            self._stay_or_end()
        elif votes and self.ensemble.is_gas(votes):
            self._raise_alarm()
        self.since_tick_ms = elapsed_ms = self.since_tick_ms + elapsed_ms
        if elapsed_ms > self.tick_ms or faulty != self.faulty:
            self.faulty = faulty
            self._tick()
        self.state = state = GAS if signals[_ALARM] else FAULT if faulty else self.quiet_state
        return state

    def _tick(self) -> None:
        signals = self.signals
        elapsed_ms = self.since_tick_ms
        self.since_tick_ms = 0
        self.bouts_per_min = (self.ensemble.bouts[bouts.PER_MINUTE_Q20] + (1 << 19)) >> 20
        climate.learn(self.climate, signals, elapsed_ms, self.state == AIR and not signals[_ALARM])
        if not signals[_ALARM]:
            self._learn_air(elapsed_ms)
            return
        if self.steep:
            self.steep = settling.hides_gas(self.settling, signals, elapsed_ms)
        recovery.age(self.recovery, signals, elapsed_ms)
        if elapsed_ms > _PAUSE_MS:
            self._stay_or_end()  # the gas may be long gone

    def _learn_air(self, elapsed_ms: int) -> None:
        signals, ensemble = self.signals, self.ensemble
        is_calm = noise.observe(self.noise, signals, elapsed_ms, self.knows_air)
        if ensemble.neighbours.stale:
            ensemble.neighbours.refresh(signals)
        elif is_calm:
            ensemble.learn_air(signals)
        self.set_limits()
        self.found = found = settling.watch(self.settling, signals, self.faults, elapsed_ms, self.knows_air)
        self.steep = 0 if self.quiet_state == AIR else settling.hides_gas(self.settling, signals, elapsed_ms)
        evidence.set_margins(self.evidence, signals, elapsed_ms)
        leak.follow(self.leak, signals, elapsed_ms, _SETTINGS[self.sensitivity][2])

        if self.age_ms < _SETTLED_MS and found & READING:
            self.age_ms += elapsed_ms if elapsed_ms < 20_000 else 20_000
            if self.age_ms >= _LEARNING_MS:
                self.knows_air = signals[_WARMED] = 1
        if found & WARM_AND_READY and not found & UNCHECKED:
            self.quiet_state = AIR
        elif self.quiet_state != LEARNING or found & UNCHECKED:
            self.quiet_state = WARMUP if self.knows_air or found & COLD or not found & READING else LEARNING
        self.tick_ms = 3800 if self.quiet_state == AIR and self.age_ms >= _YOUNG_MS else 800

    def set_limits(self) -> None:
        setting = _SETTINGS[self.sensitivity]
        evidence.set_limits(self.evidence, self.signals, setting[0], setting[1])

    def _raise_alarm(self) -> None:
        signals = self.signals
        unsure_q12 = 0
        if evidence.is_lasting(signals):
            baseline.refer_to(signals, _HOME_Q12)
        if self.found & DIFFERS:
            baseline.refer_to(signals, _EXPECTED_Q12)
            tolerance_q12 = settling.tolerance_q12(self.settling, signals)
            self.air_differs = int(tolerance_q12 == ANOTHER_DAY_Q12)
            unsure_q12 = tolerance_q12 - _HYSTERESIS_Q12
            self.steep = 0  # the stored air says when it is over
        signals[_ALARM] = 1
        self.tick_ms = 1800
        self.since_tick_ms = 0  # this step has done enough
        self.ensemble.begin_alarm()
        recovery.begin(self.recovery, signals, unsure_q12, self.age_ms < _SETTLED_MS)
        evidence.set_margins(self.evidence, signals, 0)
        self.level = _level(recovery.measure(self.recovery, signals))

    def _stay_or_end(self) -> None:
        signals, table = self.signals, self.recovery
        self.level = _level(recovery.measure(table, signals))
        if self.since_tick_ms == 0:  # in the step after a tick, to spread the work
            if recovery.is_over(table, signals, self.faults) and not self.steep:
                self._end_alarm()
            else:
                self.ensemble.learn_gas(signals)

    def _end_alarm(self) -> None:
        signals, table = self.signals, self.recovery
        settling.await_the_lost(self.settling, signals)
        evidence.allow_recovery(self.evidence, signals, recovery.unsure_q12(table), table[recovery.ROSE])
        leak.resume(self.leak, signals, table[recovery.WANDER_Q24])
        self._accept_air()

    def _accept_air(self) -> None:
        signals = self.signals
        signals[_ALARM] = self.level = self.air_differs = self.found = 0
        baseline.accept(signals)
        bouts.come_to_rest(self.ensemble.bouts, signals[_COUNT])
        evidence.set_margins(self.evidence, signals, 0)

    def response_q12(self, channel: int) -> int:
        """ln(R / R_air) of one channel; negative for a fall."""
        return self.signals[_RESPONSE_Q12 + channel] - _ZERO

    def zero(self, force: bool = False) -> bool:
        """Takes the present air for clean. Refused in an alarm, unless forced."""
        signals = self.signals
        if signals[_ALARM] and not force:
            return False
        if force:
            for i in range(signals[_COUNT]):
                signals[_EXPECTED_Q12 + i] = 0
        evidence.allow_rise_back(self.evidence, signals)
        self._accept_air()
        leak.restart(self.leak, signals)
        self.state = FAULT if self.faulty else self.quiet_state
        return True

    def load(self, parameters: Document) -> None:
        """Adopts fitted or saved parameters. At power-on, the sensors must then find their air."""
        stored.load_parameters(self, parameters, with_air=self.age_ms == 0 and self.state != GAS)
        self.knows_air = 1
        self.set_limits()

    def resume_alarm(self) -> None:
        """After `load` and before any step: an alarm that a reset cut off goes on."""
        baseline.refer_to(self.signals, _EXPECTED_Q12)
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


def _level(response_q12: int) -> int:
    return root(response_q12 * 1250, 4, 0) or 1  # 100 at a response of 8.0
