"""The detector: readings in, a state out.

                                 .-> evidence -> ensemble -> trace
    ohms -> health -> intake -> level
                                 '-> set point ------------> gas

That path runs in every step. Each channel learns, and places its band and its set point, in a tick
every few steps. The host reads the detector through the attributes and methods that have a comment here.
"""

from elba_core import tuning
from elba_core.channel import MAX_CHANNELS, RISES, Channel, direction_of
from elba_core.climate import Climate
from elba_core.compat import TYPE_CHECKING, const, ptr8, ptr32, words
from elba_core.ensemble import Ensemble
from elba_core.evidence import Evidence
from elba_core.fixed import BIAS, root, share
from elba_core.intake import Intake, level_of_ohms
from elba_core.states import AIR, FAULT, GAS, LEARNING, NORMAL, TRACE, WARMUP
from elba_core.trace import CALM, STANDING, Trace
from elba_core.track import Track

if TYPE_CHECKING:
    from collections.abc import Sequence

_LONGEST_STEP_MS = const(1 << 24)


class Detector:
    def __init__(
        self,
        channels: "Sequence[Channel]",
        sensitivity: int = NORMAL,
        air_ranges: "Sequence[Sequence[int]]" = (),
    ) -> None:
        """`air_ranges` has each channel's least and most ohms in clean air, or 0 where unknown."""
        count = len(channels)
        if not 1 <= count <= MAX_CHANNELS:
            raise ValueError(f"{count} channels; the detector takes 1 to {MAX_CHANNELS}")
        self.channels = channels
        self.sensitivity = sensitivity
        self.tracks = [_track(channels[i], air_ranges[i] if air_ranges else (0, 0)) for i in range(count)]
        self.climate = Climate()
        self.intake = Intake([track.direction == RISES for track in self.tracks])
        self.evidence = Evidence(count)
        self.ensemble = Ensemble(count)
        self.trace = Trace()
        self.spans_ms = words(count)
        self.since_tick_ms = 0
        self.quiet_state = WARMUP

        self.state = WARMUP  # one of elba_core.states
        self.level = 0  # 0 outside a trace or gas, then up to 100, as the square root of the fall
        self.bouts_per_min = 0  # surges of the last minute
        self.votes = 0  # a bit for each model
        self.faults = bytearray(count)  # each channel's fault, or 0
        self.faulty = 0  # a bit for each channel that has one

    def step(self, elapsed_ms: int, ohms: ptr32, status: ptr8, temp_centi_c: int, rh_centi_pct: int) -> int:
        """Takes the readings whose status is FRESH, and returns the state. Allocates nothing."""
        if not 0 < elapsed_ms < _LONGEST_STEP_MS:
            elapsed_ms = _LONGEST_STEP_MS if elapsed_ms > 0 else 1
        self.since_tick_ms += elapsed_ms
        seconds = (self.since_tick_ms + 500) // 1000 if self.since_tick_ms > tuning.TICK_MS else 0
        self.climate.measure(elapsed_ms, temp_centi_c, rh_centi_pct)
        if seconds:
            self.climate.tick(seconds)
        in_alarm = self._sense(elapsed_ms, ohms, status)
        self._vote(elapsed_ms)
        if seconds:
            self._tick(seconds, in_alarm)
            in_alarm = self._in_alarm()
        return self._conclude(in_alarm)

    def _sense(self, elapsed_ms: int, ohms: ptr32, status: ptr8) -> bool:
        tracks, spans_ms, levels = self.tracks, self.spans_ms, self.intake.levels
        for i in range(len(tracks)):
            spans_ms[i] = tracks[i].health.check(elapsed_ms, ohms[i], status[i])
        self.intake.take(ohms, spans_ms, self.climate.correction, self.climate.mirrored_correction)
        in_alarm = False
        for i in range(len(tracks)):
            if spans_ms[i]:
                tracks[i].sense(levels[i], spans_ms[i])
            in_alarm = in_alarm or tracks[i].set_point.raised
        return in_alarm

    def _vote(self, elapsed_ms: int) -> None:
        shift = self.evidence.weigh(
            self.intake.levels, self.climate.doubt + tuning.WANDER * (elapsed_ms >> 10)
        )
        self.votes = votes = self.ensemble.vote(self.evidence.z_q8, shift, elapsed_ms)
        self.trace.vote(votes != 0 and self.ensemble.carries(votes, not self.trace.linger_ms), elapsed_ms)

    def _tick(self, seconds: int, in_alarm: bool) -> None:
        self.since_tick_ms = 0
        self.bouts_per_min = self.ensemble.bouts.per_minute(seconds)
        is_held_too_long = self.trace.age(seconds, in_alarm)
        finding, intake = self.trace.finding(), self.intake
        for i in range(len(self.tracks)):
            track = self.tracks[i]
            if is_held_too_long:
                track.air.rebase(intake.levels[i])
            is_read = track.tick(intake.levels[i], intake.ln_q12[i], finding, in_alarm)
            self.ensemble.mahalanobis.observe(i, track.noise.error if is_read else 0)
        if finding < STANDING and not in_alarm:
            self.ensemble.learn_air(self.evidence.z_q8)
        elif not self.faulty:
            self.ensemble.learn_plume(self.evidence.z_q8)
        self._survey(finding >= STANDING)

    def _survey(self, in_trace: bool) -> None:
        """Gathers what the channels now say: faults, bands, a standing trace and readiness."""
        self.faulty = 0
        is_standing = is_ready = False
        for i in range(len(self.tracks)):
            track = self.tracks[i]
            self.faults[i] = fault = track.fault()
            if fault:
                self.faulty |= 1 << i
            limit = track.limit(self.sensitivity)
            self.evidence.set_band(i, track.air.band_bottom(), track.highest_air(limit), limit)
            if limit:
                is_ready = True
                is_standing = is_standing or self._stands(track, limit, in_trace)
        self.trace.stand(is_standing)
        self.quiet_state = AIR if is_ready else LEARNING if self._is_learning() else WARMUP

    def _stands(self, track: Track, limit: int, in_trace: bool) -> bool:
        lag = track.air.lag - self.climate.standing_doubt
        if lag <= 0:
            return False
        margin = track.air.margin(self.sensitivity, limit)
        return lag > (share(margin, tuning.STANDING_ENDS_Q8) if in_trace else margin)

    def _is_learning(self) -> bool:
        for track in self.tracks:
            if track.warm_up.age_s >= tuning.PLUNGE_S and not track.air.usual:
                return True
        return False

    def _in_alarm(self) -> bool:
        for track in self.tracks:
            if track.set_point.raised:
                return True
        return False

    def _conclude(self, in_alarm: bool) -> int:
        in_trace = self.trace.linger_ms or self.trace.is_standing
        self.level = self._level() if in_alarm or in_trace else 0
        self.state = GAS if in_alarm else FAULT if self.faulty else TRACE if in_trace else self.quiet_state
        return self.state

    def _level(self) -> int:
        largest = 0
        for i in range(len(self.tracks)):
            size = self.size_q12(i)
            if size > largest:
                largest = size
        return root(min(largest, 8 << 12) * 1250, 4, 0) or 1  # 100 at a fall of 8.0

    def response_q12(self, channel: int) -> int:
        """ln(R / R before the trace or alarm); negative for a fall. Outside one, against the last seconds."""
        track = self.tracks[channel]
        if not track.last_level or (self.faults[channel] and not track.set_point.raised):
            return 0
        rise = (self.intake.levels[channel] - track.air.origin) >> 12
        return -rise if track.direction == RISES else rise

    def size_q12(self, channel: int) -> int:
        """The size of the response; in an alarm, at least the fall from the usual air."""
        track, size = self.tracks[channel], abs(self.response_q12(channel))
        if track.set_point.raised and track.last_level:
            return max(size, (track.air.gas_below(0) + track.air.size - self.intake.levels[channel]) >> 12)
        return size

    def scores_q8(self) -> ptr32:
        """Each model's, or NO_SCORE; 256 is its threshold. The same table for the detector's whole life."""
        return self.ensemble.scores

    def evidence_q8(self) -> "list[int]":
        """What the models were last fed: 256 is one limit, and gas is negative."""
        return [z - BIAS for z in self.evidence.z_q8]

    def limit(self, channel: int) -> int:
        """The departure from the fast reference that makes a plume, once the channel is ready."""
        return self.tracks[channel].noise.limit(self.sensitivity, self.tracks[channel].air.scale)

    def errors(self) -> "list[int] | None":
        """Each channel's noise, if this step learned from calm air."""
        is_calm = self.state in (LEARNING, AIR) and self.trace.finding() == CALM
        return [track.noise.error for track in self.tracks] if is_calm and not self.since_tick_ms else None

    def past_set_point(self, channel: int) -> bool:
        """Whether this channel holds the alarm up."""
        return self.tracks[channel].set_point.raised

    def is_plume(self) -> bool:
        """Whether the models' vote holds the trace up, and not only a standing level."""
        return self.trace.linger_ms > 0

    def air_differs(self) -> bool:
        """Whether the alarm is about the air that the sensors started in: no channel saw it come."""
        if self.state != GAS:
            return False
        for i in range(len(self.tracks)):
            track = self.tracks[i]
            is_warm = track.warm_up.age_s >= tuning.WARM_S
            if track.set_point.raised and (is_warm or track.air.is_sudden(self.intake.levels[i])):
                return False
        return True

    def knows_air(self) -> bool:
        """Whether it has learned the usual air, or been given it."""
        for track in self.tracks:
            if track.air.usual:
                return True
        return False

    def channels_knowing_air(self) -> int:
        """How many have their usual air. A slow or faulty one learns it after the others."""
        count = 0
        for track in self.tracks:
            if track.air.usual:
                count += 1
        return count

    def ready_in_s(self) -> int:
        """The time left in warm-up or learning; otherwise 0."""
        if self.state > LEARNING:
            return 0
        soonest_s = tuning.LEARNING_S
        for track in self.tracks:
            soonest_s = min(
                soonest_s, track.settling_s - (track.health.waited_ms + track.unlearned_ms) // 1000
            )
        return max(soonest_s, 1)

    def references_q12(self, channel: int) -> "tuple[int, int, int, int]":
        """As ln R in the present climate, or 0: the fast reference, background, usual air and set point."""
        track, climate = self.tracks[channel], self.climate
        correction = climate.mirrored_correction if track.direction == RISES else climate.correction
        air, ln_q12 = track.air, self.intake.ln_q12_of
        return (
            ln_q12(channel, air.fast, correction),
            ln_q12(channel, air.background, correction),
            ln_q12(channel, air.usual, correction),
            ln_q12(channel, track.set_point.raise_below, correction),
        )

    def zero(self, force: bool = False) -> bool:
        """Takes the present air for clean. Refused in an alarm, unless forced."""
        if self.state == GAS and not force:
            return False
        for i in range(len(self.tracks)):
            self.tracks[i].zero(self.intake.levels[i], force)
        self.trace.end()
        self._survey(False)
        self._conclude(False)
        return True

    def resume_alarm(self) -> None:
        """Before any step: an alarm that a reset cut off goes on, until every channel has seen it end."""
        for track in self.tracks:
            track.set_point.switch(True)
        self._conclude(True)


def _track(channel: Channel, air_range: "Sequence[int]") -> Track:
    mirrored = direction_of(channel) == RISES
    least, most = level_of_ohms(air_range[0], mirrored), level_of_ohms(air_range[1], mirrored)
    return Track(channel, most, least) if mirrored else Track(channel, least, most)
