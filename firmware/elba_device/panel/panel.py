"""Turns the instrument's state into sound, light and picture, and the button into commands."""

from elba_core.compat import TYPE_CHECKING, const
from elba_core.states import AIR, FAULT, GAS, TRACE
from elba_device import clock
from elba_device.alarm import LATCHED, RAISED
from elba_device.errors import Refused
from elba_device.panel import button
from elba_device.panel.signal import Signal

if TYPE_CHECKING:
    from typing import Any

    from elba_device.bump import BumpTest
    from elba_device.instrument import Instrument
    from elba_device.panel.screen import Screen

# Pulses, as (on, period) in milliseconds.
_OFF = (0, 0)
_GAS = (250, 500)
_TRACE = (60, 1000)
_LATCHED = (120, 1000)
_FAULT = (700, 4000)
_NOT_READY = (1000, 2000)
_LOW_BATTERY = (150, 15_000)
_CONFIDENCE = (60, 15_000)

_SOUNDING = (GAS, FAULT)
_CLICK_MS = const(4)
_TICK_AT_REST_MS = const(1000)
_LEVELS_PER_DOUBLING = const(8)
_SELF_TEST_MS = const(300)
_CHIRP_MS = const(40)
_REFUSAL_MS = const(600)
_BUMP_PASSED_MS = const(1500)


def tick_ms(rise: int) -> int:
    """The time between ticks at `rise` levels above the reference: from 2 s down to 31 ms."""
    steps = min(max(rise + _LEVELS_PER_DOUBLING, 0), 6 * _LEVELS_PER_DOUBLING)
    octave_ms = 2 * _TICK_AT_REST_MS >> steps // _LEVELS_PER_DOUBLING
    return octave_ms - octave_ms * (steps % _LEVELS_PER_DOUBLING) // (2 * _LEVELS_PER_DOUBLING)


class Panel:
    def __init__(self, config: "dict[str, Any]", instrument: "Instrument") -> None:
        self._instrument = instrument
        buzzer, led, key = config["buzzer"], config["led"], config["button"]
        self._buzzer = Signal(buzzer["pin"], buzzer["hz"]) if buzzer else Signal(None)
        self._led = Signal(led["pin"], 0, led["active_low"]) if led else Signal(None)
        self._button = button.Button(key["pin"], key["active_low"]) if key else None
        self._holding = button.NONE
        self._bump: BumpTest | None = None
        self.screen: Screen | None = None
        if config["display"]:
            from elba_device.panel import screen

            self.screen = screen.Screen(instrument, config["display"]["address"])

    def start(self, now: int) -> None:
        """Sounds and lights once, so that a person can tell that both work."""
        self._signal(now)
        self._buzzer.once(now, _SELF_TEST_MS)
        self._led.once(now, _SELF_TEST_MS)
        self.poll(now)

    def show(self, now: int) -> None:
        """Follows a step of the detector."""
        self._signal(now)
        if self._bump is not self._instrument.bump:
            if self._bump and self._bump.has_passed and not self._instrument.alarm.condition:
                self._buzzer.once(now, _BUMP_PASSED_MS)  # a trace has no siren, which is under test too
            self._bump = self._instrument.bump
        self._buzzer.poll(now)
        self._led.poll(now)
        if self.screen:
            self.screen.step()

    def _signal(self, now: int) -> None:
        instrument = self._instrument
        alarm, low_battery = instrument.alarm, instrument.battery.charge
        sound, light = _LOW_BATTERY if low_battery else _OFF, _NOT_READY
        if alarm.condition == RAISED:
            sound = light = _GAS
        elif alarm.condition == LATCHED:
            sound = light = _LATCHED
        elif alarm.shown() == FAULT:
            sound = light = _FAULT
        elif alarm.shown() == TRACE:
            light = _TRACE
        elif alarm.shown() == AIR:
            light = _OFF if low_battery else _CONFIDENCE
        homing = alarm.muted_ms and alarm.condition
        if homing or light is _TRACE or light is _CONFIDENCE:
            self._buzzer.repeat(now, _CLICK_MS, tick_ms(instrument.detector.level - alarm.reference))
        elif alarm.muted_ms:
            self._buzzer.repeat(now, 0, 0)
        else:
            self._buzzer.repeat(now, sound[0], sound[1])
        self._led.repeat(now, light[0], light[1])

    def poll(self, now: int) -> int:
        """Returns the milliseconds until it must be polled again."""
        key = self._button
        if key:
            gesture = key.poll(now)
            if gesture:
                self._obey(gesture, now)
            if key.holding != self._holding:
                self._holding = key.holding
                self._prompt(now)
        wait_ms = min(self._buzzer.poll(now), self._led.poll(now))
        return min(wait_ms, key.poll_ms) if key else wait_ms

    def _prompt(self, now: int) -> None:
        if self._holding >= button.HOLD:
            self._buzzer.once(now, _CHIRP_MS if self._holding == button.HOLD else 5 * _CHIRP_MS)
            self._instrument.tell("let go: zero" if self._holding == button.HOLD else "let go: force zero")

    def _obey(self, gesture: int, now: int) -> None:
        instrument = self._instrument
        alarm = instrument.alarm
        pulse_ms = _CHIRP_MS
        try:
            if gesture >= button.HOLD:
                instrument.zero(gesture == button.LONG_HOLD)
            elif alarm.shown() in _SOUNDING:
                alarm.refer()
                instrument.mute()
            elif instrument.bump:
                instrument.bump = None
            elif gesture == button.DOUBLE_PRESS:
                instrument.start_bump()
            else:
                alarm.refer()
        except Refused:
            instrument.tell("not now: not ready" if gesture == button.DOUBLE_PRESS else "no zero in an alarm")
            pulse_ms = _REFUSAL_MS
        self._signal(now)
        self._buzzer.once(now, pulse_ms)

    def work(self) -> bool:
        """Draws or sends a part of the picture. False if it is up to date."""
        return self.screen.work() if self.screen else False

    def stop(self) -> None:
        self._buzzer.switch(False)
        self._led.switch(False)
        if self.screen:
            self.screen.off()

    def last_call(self) -> None:
        """Says, with three long tones, that the device is about to switch itself off."""
        for lit in (True, False) * 3:
            self._buzzer.switch(lit)
            self._led.switch(lit)
            clock.sleep_ms(800 if lit else 200)
