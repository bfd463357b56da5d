"""Latch, mute, peak hold and the tick's reference. No I/O and no clock: time comes with each step."""

from elba_core.compat import const
from elba_core.states import AIR, FAULT, GAS, WARMUP

_MUTE_MS = const(60_000)

# The alarm's condition, which is kept through a reset.
QUIET = const(0)
RAISED = const(1)
LATCHED = const(2)  # the gas has gone, and nobody has acknowledged it


class Alarm:
    def __init__(self, latching: bool, condition: int = QUIET) -> None:
        self.latching = latching
        self._state = WARMUP
        self.level = 0
        self.condition = condition
        self.muted_ms = 0
        self.peak = 0
        self.reference = 0  # the level at which the tick is at rest

    def step(self, elapsed_ms: int, state: int, level: int) -> None:
        if self.muted_ms:
            self.muted_ms = max(0, self.muted_ms - elapsed_ms)
        if state == GAS:
            if self.condition == QUIET:
                self.muted_ms = 0  # a muted fault does not mute gas
                self.peak = self.reference = 0
            self.condition = RAISED
        elif self.condition == RAISED:
            self.condition = LATCHED if self.latching else QUIET
            self.reference = 0
        elif state == AIR:
            self.reference = 0
        self._state = state
        self.level = level
        if level > self.peak:
            self.peak = level

    def shown(self) -> int:
        return GAS if self.condition else self._state

    def mute(self) -> bool:
        """False if nothing sounds."""
        if self.condition == QUIET and self._state != FAULT:
            return False
        self.muted_ms = _MUTE_MS
        return True

    def acknowledge(self) -> bool:
        """False unless the alarm is latched, with the gas gone."""
        if self.condition != LATCHED:
            return False
        self.condition = QUIET
        self.muted_ms = 0
        return True

    def refer(self) -> None:
        """Brings the tick to rest at the present level. Outside an alarm, also clears the peak."""
        self.reference = self.level
        if self.condition == QUIET:
            self.peak = self.level
