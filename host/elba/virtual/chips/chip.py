"""What all the fakes on the bus have in common."""

import errno

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Protocol

    class World(Protocol):
        """The air around the board."""

        @property
        def temp_c(self) -> float: ...
        @property
        def rh_pct(self) -> float: ...
        @property
        def air_ohms(self) -> list[float]: ...
        def ohms(self, channel: int) -> float: ...
        def heat(self, channel: int, power: float) -> None: ...
        def power(self, on: bool) -> None: ...

    # What a converter's pin is tied to: volts, the ohms behind them, and whether they are frozen.
    Source = tuple[float, float, bool]


UNPLUGGED = "unplugged"
FROZEN = "frozen"
SHORTED = "shorted"
SATURATED = "saturated"
COLD = "cold"  # an analog sensor's heater has burnt out
FAILURES = (UNPLUGGED, FROZEN, SHORTED, SATURATED, COLD)

OPEN_OHM = 1e15


def no_acknowledge() -> OSError:
    return OSError(errno.ENODEV)


def divided(volts: float, ohms: float, divider: "Sequence[float]") -> "tuple[float, float]":
    """The volts and ohms of a source, as they are seen through a divider, if there is one."""
    if not divider:
        return volts, ohms
    share = divider[1] / (ohms + divider[0] + divider[1])
    return volts * share, (ohms + divider[0]) * share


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
