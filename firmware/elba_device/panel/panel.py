"""Turns the instrument's state into sound, light and picture, and the button into commands."""

from elba_core.compat import const
from elba_core.fixed import clamp
from elba_core.states import AIR, FAULT, GAS, TRACE
from elba_device.alarm import LATCHED
from elba_device.clock import sleep_ms, ticks_add
from elba_device.errors import Refused
from elba_device.panel import button
from elba_device.panel.signal import NEVER_MS, Signal

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from elba_device.bump import BumpTest
    from elba_device.instrument import Instrument
    from elba_device.panel.screen import Screen

# Pulses, as (on, period) in milliseconds.
_OFF = const((0, 0))
_PULSES = (  # of the LED by state, and of the buzzer in gas and a fault
    (1000, 2000),  # warm-up
    (1000, 2000),  # learning
    (60, 15_000),  # air: the confidence flash
    (60, 1000),  # trace
    (250, 500),  # gas
    (700, 4000),  # fault
)
_LATCHED = const((120, 1000))
_LOW_BATTERY = const((150, 15_000))

_CLICK_MS = const(4)
_TICK_AT_REST_MS = const(1000)
_LEVELS_PER_DOUBLING = const(8)
_SELF_TEST_MS = const(300)
_CHIRP_MS = const(40)
_REFUSAL_MS = const(600)
_BUMP_PASSED_MS = const(1500)


def tick_ms(rise: int) -> int:
    """The time between ticks at `rise` levels above the reference: from 2 s down to 31 ms."""
    steps = clamp(rise + _LEVELS_PER_DOUBLING, 0, 6 * _LEVELS_PER_DOUBLING)
    octave_ms = 2 * _TICK_AT_REST_MS >> steps // _LEVELS_PER_DOUBLING
    return octave_ms - octave_ms * (steps % _LEVELS_PER_DOUBLING) // (2 * _LEVELS_PER_DOUBLING)


class Panel:
    def __init__(self, config: "dict[str, Any]", instrument: "Instrument") -> None:
        self.instrument = instrument
        buzzer, led, key = config["buzzer"], config["led"], config["button"]
        self.buzzer = Signal(buzzer["pin"], buzzer["hz"]) if buzzer else Signal(None)
        self.led = Signal(led["pin"], 0, led["active_low"]) if led else Signal(None)
        self.button = button.Button(key["pin"], key["active_low"]) if key else None
        self.due = 0  # when it must be polled
        self.holding = button.NONE
        self.bump: BumpTest | None = None
        self.screen: Screen | None = None
        if config["display"]:
            from elba_device.panel import screen

            self.screen = screen.Screen(instrument, config["display"]["address"])

    def start(self, now: int) -> None:
        """Sounds and lights once, so that a person can tell that both work."""
        self._signal(now)
        self.buzzer.once(now, _SELF_TEST_MS)
        self.led.once(now, _SELF_TEST_MS)
        self.poll(now)

    def show(self, now: int) -> None:
        """Follows a step of the detector."""
        if self._signal(now):
            self.poll(now)
        if self.bump is not self.instrument.bump:
            self._follow_bump(now)
        if self.screen:
            self.screen.step()

    def _follow_bump(self, now: int) -> None:
        """A trace has no siren, so a test that passes without one sounds the buzzer itself."""
        if self.bump and self.bump.has_passed and not self.instrument.alarm.condition:
            self.buzzer.once(now, _BUMP_PASSED_MS)
            self.poll(now)
        self.bump = self.instrument.bump

    def _signal(self, now: int) -> bool:
        """True if a pulse has changed."""
        alarm, low_battery = self.instrument.alarm, self.instrument.battery.charge
        shown = alarm.shown()
        sound = light = _LATCHED if alarm.condition == LATCHED else _PULSES[shown]
        if shown == AIR and low_battery:
            light = _OFF
        if shown == TRACE or (shown == GAS and alarm.muted_ms) or light is _PULSES[AIR]:
            is_new = self.buzzer.repeat(now, _CLICK_MS, tick_ms(alarm.level - alarm.reference))
        else:
            if alarm.muted_ms or shown < GAS:
                sound = _LOW_BATTERY if low_battery and not alarm.muted_ms else _OFF
            is_new = self.buzzer.repeat(now, sound[0], sound[1])
        return self.led.repeat(now, light[0], light[1]) or is_new

    def poll(self, now: int) -> int:
        """Returns the milliseconds until it is `due` again. The button needs it sooner, when it moves."""
        key, wait_ms = self.button, NEVER_MS
        if key and (key.poll_ms or key.read() != key.level):
            gesture = key.poll(now)
            if gesture:
                self._obey(gesture, now)
            if key.holding != self.holding:
                self.holding = key.holding
                self._prompt(now)
            wait_ms = key.poll_ms or NEVER_MS
        wait_ms = min(wait_ms, self.buzzer.poll(now), self.led.poll(now))
        self.due = ticks_add(now, wait_ms)
        return wait_ms

    def _prompt(self, now: int) -> None:
        if self.holding >= button.HOLD:
            self.buzzer.once(now, _CHIRP_MS if self.holding == button.HOLD else 5 * _CHIRP_MS)
            self.instrument.tell("let go: zero" if self.holding == button.HOLD else "let go: force zero")

    def _obey(self, gesture: int, now: int) -> None:
        instrument = self.instrument
        alarm = instrument.alarm
        pulse_ms = _CHIRP_MS
        try:
            if gesture >= button.HOLD:
                instrument.zero(gesture == button.LONG_HOLD)
            elif alarm.shown() == GAS or alarm.shown() == FAULT:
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
        self.buzzer.once(now, pulse_ms)

    def work(self) -> bool:
        """Draws or sends a part of the picture. False if it is up to date."""
        return self.screen.work() if self.screen else False

    def stop(self) -> None:
        self.buzzer.switch(False)
        self.led.switch(False)
        if self.screen:
            self.screen.off()

    def last_call(self) -> None:
        """Says, with three long tones, that the device is about to switch itself off."""
        for lit in (True, False) * 3:
            self.buzzer.switch(lit)
            self.led.switch(lit)
            sleep_ms(800 if lit else 200)
