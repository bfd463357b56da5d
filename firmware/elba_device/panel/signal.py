"""A buzzer or an LED that pulses by itself, as long as it is polled."""

from machine import PWM, Pin

from elba_core.compat import const
from elba_device import clock

NEVER_MS = const(60_000)
_HALF_DUTY = const(32768)


class Signal:
    def __init__(self, gpio: "int | None", hz: int = 0, active_low: bool = False) -> None:
        """With `hz`, the pin carries a tone. With no `gpio`, the part is not fitted."""
        self._off_level = int(active_low)
        self._pin = None if gpio is None else Pin(gpio, Pin.OUT, value=self._off_level)
        self._tone = PWM(self._pin, freq=hz, duty_u16=0) if self._pin and hz else None
        self._lit = False
        self._on_ms = 0
        self._period_ms = 0
        self._began = 0
        self._once_ms = 0

    def repeat(self, now: int, on_ms: int, period_ms: int) -> None:
        """A new length of pulse begins at once. A new period alone keeps the beat."""
        if on_ms != self._on_ms:
            self._began = now
            self._once_ms = 0
        self._on_ms, self._period_ms = on_ms, period_ms

    def once(self, now: int, on_ms: int) -> None:
        """One pulse now, in place of the next."""
        self._began = now
        self._once_ms = on_ms

    def poll(self, now: int) -> int:
        """Returns the milliseconds until the next edge."""
        if not (self._pin and (self._on_ms or self._once_ms or self._lit)):
            return NEVER_MS
        phase_ms = clock.ticks_diff(now, self._began)
        if phase_ms >= self._once_ms:
            self._once_ms = 0
            if phase_ms >= self._period_ms:
                self._began, phase_ms = now, 0
        on_ms = self._once_ms or self._on_ms
        if self._lit != (phase_ms < on_ms):
            self.switch(not self._lit)
        if self._lit:
            return on_ms - phase_ms
        return self._period_ms - phase_ms if on_ms else NEVER_MS

    def switch(self, lit: bool) -> None:
        self._lit = lit
        if self._tone:
            self._tone.duty_u16(_HALF_DUTY if lit else 0)
        elif self._pin:
            self._pin.value(self._off_level ^ lit)
