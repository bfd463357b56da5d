"""Runs each chip on its own clock, so that none waits for another.

A driver is a generator. Where a blocking driver would sleep, it yields the milliseconds to wait;
when it has read everything once, it yields ROUND_DONE. Resuming a generator allocates nothing.
If the chip fails, the generator is dropped, and the next round begins with a new one: so a chip
that is plugged back is set up again by the same lines that set it up at power-on.
"""

import errno

from elba_core.channel import INVALID, SILENT
from elba_core.compat import TYPE_CHECKING, const
from elba_device import clock

if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from machine import SoftI2C

    from elba_device.sensing.readings import Readings

ROUND_DONE = const(-1)


class BadReply(Exception):
    """The chip answered, but with nothing that can be trusted. The argument says why."""


class Part:
    def __init__(self, spec: "dict[str, Any]", bus: "SoftI2C", readings: "Readings") -> None:
        self.names: list[str] = spec["names"]  # what goes missing if this part does
        self.problem = ""
        self.due_ms = 0
        self._bus = bus
        self._readings = readings
        self._address: int = spec["address"]
        self._period_ms: int = spec["period_ms"]
        self._lead_ms: int = spec["lead_ms"]
        self._round_ms = 0
        self._steps = self.run()

    def run(self) -> "Iterator[int]":
        """Sets the chip up, then reads it round after round. May raise OSError or BadReply."""
        raise NotImplementedError

    def fail(self, status: int) -> None:
        """Reports that this round gave nothing."""
        raise NotImplementedError

    def start(self, now_ms: int, sample_period_ms: int) -> None:
        """Times the rounds to end just before a sample is taken, when they are freshest."""
        delay_ms = -self._lead_ms % min(sample_period_ms, self._period_ms)
        self.due_ms = self._round_ms = clock.ticks_add(now_ms, delay_ms)

    def stop(self) -> None:
        """Switches off whatever the part heats."""

    def resume(self) -> None:
        try:
            wait_ms = next(self._steps)
        except OSError as error:
            held = error.args[0] == errno.ETIMEDOUT
            self._restart(SILENT, "the bus is held low" if held else "no answer at " + hex(self._address))
        except BadReply as error:
            self._restart(INVALID, error.args[0])
        else:
            if wait_ms != ROUND_DONE:
                # Counted from now, as the bus took time; one more, as the next tick may be about to fall.
                self.due_ms = clock.ticks_add(clock.ticks_ms(), wait_ms + 1)
                return
            self.problem = ""
        late_ms = clock.ticks_diff(clock.ticks_ms(), self._round_ms)
        periods = max(1, late_ms // self._period_ms)  # rounds lost in a stall are not made up for
        self.due_ms = self._round_ms = clock.ticks_add(self._round_ms, periods * self._period_ms)

    def _restart(self, status: int, problem: str) -> None:
        self.problem = problem
        self.fail(status)
        self._steps = self.run()
