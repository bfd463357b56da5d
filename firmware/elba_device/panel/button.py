"""One button's gestures. A press of 70 ms always counts, and one under 30 ms never does."""

from machine import Pin

from elba_core.compat import const
from elba_device import clock

POLL_MS = const(40)

NONE = const(0)
PRESS = const(1)
DOUBLE_PRESS = const(2)  # follows the PRESS that its first half was
HOLD = const(3)
LONG_HOLD = const(4)

_DEBOUNCE_MS = const(30)
_DEBOUNCE_STEP_MS = const(5)
_DOUBLE_MS = const(500)
_HOLD_MS = const(2000)
_LONG_HOLD_MS = const(6000)
_STUCK_MS = const(12_000)  # a button that is leaned on in a bag must not zero the device


class Button:
    def __init__(self, gpio: int, active_low: bool) -> None:
        self._pin = Pin(gpio, Pin.IN, Pin.PULL_UP if active_low else Pin.PULL_DOWN)
        self._down_level = 0 if active_low else 1
        self._down = True  # one that is down at power-on counts as stuck
        self._since = 0
        self._may_double = False
        self.holding = NONE  # the gesture that letting go now would make

    def poll(self, now: int) -> int:
        """The gesture that has just ended, or NONE."""
        down = self._pin.value() == self._down_level
        if down != self._down and (self._down or self._stays_down()):
            self._down, self._since = down, now
            gesture, self.holding = self.holding, PRESS if down else NONE
            if gesture == PRESS and self._may_double:
                gesture = DOUBLE_PRESS
            if not down:
                self._may_double = gesture == PRESS
            return gesture
        if self.holding:
            held_ms = clock.ticks_diff(now, self._since)
            if held_ms >= _HOLD_MS:
                self.holding = (
                    NONE if held_ms >= _STUCK_MS else LONG_HOLD if held_ms >= _LONG_HOLD_MS else HOLD
                )
        elif self._may_double and clock.ticks_diff(now, self._since) > _DOUBLE_MS:
            self._may_double = False
        return NONE

    def _stays_down(self) -> bool:
        """On a DevKit, the USB bridge pulls BOOT low for a moment whenever the port opens or closes.

        This waits once for each press. To wait for the next poll instead would miss a quick tap.
        """
        for _ in range(_DEBOUNCE_MS // _DEBOUNCE_STEP_MS):
            clock.sleep_ms(_DEBOUNCE_STEP_MS)
            if self._pin.value() != self._down_level:
                return False
        return True
