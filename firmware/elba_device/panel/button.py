"""One button's gestures. A press of 70 ms always counts, and one under 30 ms never does."""

from machine import Pin

from elba_core.compat import const
from elba_device import clock

NONE = const(0)
PRESS = const(1)
DOUBLE_PRESS = const(2)  # follows the PRESS that its first half was
HOLD = const(3)
LONG_HOLD = const(4)

_POLL_MS = const(40)
_DEBOUNCE_MS = const(30)
_DEBOUNCE_POLL_MS = const(5)
_DOUBLE_MS = const(500)
_HOLD_MS = const(2000)
_LONG_HOLD_MS = const(6000)
_STUCK_MS = const(12_000)  # a button that is leaned on in a bag must not zero the device


class Button:
    def __init__(self, gpio: int, active_low: bool) -> None:
        self._pin = Pin(gpio, Pin.IN, Pin.PULL_UP if active_low else Pin.PULL_DOWN)
        self._down_level = 0 if active_low else 1
        self._down = True  # one that is down at power-on counts as stuck
        self._fell = self._since = 0
        self._may_double = False
        self.poll_ms = _POLL_MS  # until it must be polled again
        self.holding = NONE  # the gesture that letting go now would make

    def poll(self, now: int) -> int:
        """The gesture that has just ended, or NONE."""
        down = self._pin.value() == self._down_level
        if down and not self._down:
            self._debounce(now)
            return NONE
        self.poll_ms = _POLL_MS
        if self._down and not down:
            return self._let_go(now)
        if self.holding:
            held_ms = clock.ticks_diff(now, self._since)
            if held_ms >= _HOLD_MS:
                self.holding = (
                    NONE if held_ms >= _STUCK_MS else LONG_HOLD if held_ms >= _LONG_HOLD_MS else HOLD
                )
        elif self._may_double and clock.ticks_diff(now, self._since) > _DOUBLE_MS:
            self._may_double = False
        return NONE

    def _debounce(self, now: int) -> None:
        """On a DevKit, the USB bridge pulls BOOT low for a moment whenever the port opens or closes."""
        if not self.is_bouncing():
            self.poll_ms, self._fell = _DEBOUNCE_POLL_MS, now
        elif clock.ticks_diff(now, self._fell) >= _DEBOUNCE_MS:
            self.poll_ms, self._since = _POLL_MS, self._fell
            self._down, self.holding = True, PRESS

    def is_bouncing(self) -> bool:
        """Whether the pin has gone down, and it is too soon to call that a press."""
        return self.poll_ms == _DEBOUNCE_POLL_MS

    def _let_go(self, now: int) -> int:
        gesture = DOUBLE_PRESS if self.holding == PRESS and self._may_double else self.holding
        self._down, self._since, self.holding = False, now, NONE
        self._may_double = gesture == PRESS
        return gesture
