"""Whether the battery is good, low or empty, ignoring the dips that heaters and sounder cause."""

from elba_core.compat import const

GOOD = const(0)
LOW = const(1)
EMPTY = const(2)
NAMES = ("good", "low", "empty")

_HOLD_MS = const(20_000)
_HYSTERESIS_MV = const(100)


class Battery:
    def __init__(self, limits: "dict[str, int] | None") -> None:
        self.low_mv = limits["low_mv"] if limits else 0
        self.empty_mv = limits["empty_mv"] if limits else 0
        self._differs_ms = 0
        self.charge = GOOD

    def step(self, elapsed_ms: int, mv: int) -> bool:
        """True when `charge` has changed."""
        if 2 * mv <= self.empty_mv:
            found = GOOD  # no cell reads this low and runs the board: it is on USB, with none fitted
        elif mv < self.empty_mv:
            found = EMPTY
        else:
            found = LOW if mv < self.low_mv + (_HYSTERESIS_MV if self.charge else 0) else GOOD
        self._differs_ms = 0 if found == self.charge else self._differs_ms + elapsed_ms
        if self._differs_ms < _HOLD_MS:
            return False
        self.charge = found
        self._differs_ms = 0
        return True
