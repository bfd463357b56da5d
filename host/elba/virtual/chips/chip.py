"""What all the fakes on the bus have in common."""

import errno

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Protocol

    class World(Protocol):
        """The air around the board."""

        @property
        def temp_c(self) -> float: ...
        @property
        def rh_pct(self) -> float: ...
        def ohms(self, channel: int) -> float: ...


UNPLUGGED = "unplugged"
FROZEN = "frozen"
SHORTED = "shorted"
SATURATED = "saturated"
FAILURES = (UNPLUGGED, FROZEN, SHORTED, SATURATED)


def no_acknowledge() -> OSError:
    return OSError(errno.ENODEV)


def clamp(value: float, lowest: int, highest: int) -> int:
    return max(lowest, min(round(value), highest))


class Chip:
    def __init__(self, clock_ms: "Callable[[], float]") -> None:
        self.failure: str | None = None
        self.channels: list[int] = []  # those whose sensor is inside the chip
        self._clock_ms = clock_ms
        self._held: dict[object, float] = {}
        self.power_on()

    def power_on(self) -> None:
        """Puts every register in its reset state."""
        raise NotImplementedError

    def write(self, data: bytes) -> None:
        raise NotImplementedError

    def read(self, count: int) -> bytes:
        raise NotImplementedError

    def heating(self) -> bool:
        return False

    def _sensed(self, what: object, value: float, lowest: float, highest: float) -> float:
        """`value` as the chip sees it: itself, unless the chip has failed."""
        if self.failure == FROZEN:
            return self._held.setdefault(what, value)
        self._held[what] = value
        return lowest if self.failure == SHORTED else highest if self.failure == SATURATED else value
