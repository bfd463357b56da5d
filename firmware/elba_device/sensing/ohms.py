"""From the voltage at a converter's pin to a sensor's resistance, in MicroPython's small integers."""

from elba_core.channel import FRESH, OPEN, RAILED, SHORTED
from elba_core.compat import TYPE_CHECKING, const

if TYPE_CHECKING:
    from typing import Any

ONE_Q16 = const(65536)


def scale(value: int, numerator: int, denominator: int) -> int:
    """`value * numerator // denominator`, for arguments below 2**24 and a result below 2**30.

    The product would become a big integer on the heap, so this divides as it multiplies, five bits at a time.
    """
    quotient = rest = 0
    for shift in (20, 15, 10, 5, 0):
        rest = (rest << 5) + (value >> shift & 31) * numerator
        quotient = (quotient << 5) + rest // denominator
        rest %= denominator
    return quotient


class Circuit:
    """A sensor in series with its load. The host has folded in any divider, and the converter's own input."""

    def __init__(self, spec: "dict[str, Any]") -> None:
        self.ohms = 0
        self._load_ohm: int = spec["load_ohm"]
        self._ratio_q16: int = spec["ratio_q16"]  # the most that the pin can see, over the supply
        self._to_ground: bool = spec["to_ground"]
        self._bottom_uv: int = spec["bottom_uv"]  # the least: an ADS1115 drives a current out of its input
        # What that current makes of a module's absence, as its load goes with it.
        self._unplugged_from_uv: int = spec["unplugged_uv"][0]
        self._unplugged_to_uv: int = spec["unplugged_uv"][1]
        self._open_uv: int = spec["open_uv"]  # no more than this across the load is no current at all
        self._short_ohm: int = spec["short_ohm"]
        self._floor_uv: int = spec["floor_uv"]
        self._ceiling_uv: int = spec["ceiling_uv"]
        self._rises: bool = spec["rises"]
        self._nearly_open = False
        self._pin_uv = self._top_uv = 0  # what `ohms` was worked out from

    def shows_load(self, pin_uv: int) -> bool:
        """Whether the pin is held lower than it could be without the module."""
        return self._bottom_uv // 2 < pin_uv <= self._unplugged_from_uv

    def measure(self, pin_uv: int, supply_uv: int) -> int:
        """The channel's status. If that is FRESH, `ohms` is its reading."""
        top_uv = scale(supply_uv, self._ratio_q16, ONE_Q16)
        if self._unplugged_from_uv < pin_uv < self._unplugged_to_uv:
            return OPEN
        load_uv = top_uv - pin_uv if self._to_ground else pin_uv - self._bottom_uv
        if load_uv <= self._open_uv:
            # A plug comes out at once. An oxidising gas takes the sensor there by degrees.
            return RAILED if self._nearly_open else OPEN
        self._nearly_open = self._rises and load_uv < 2 * self._open_uv
        if not self._floor_uv < pin_uv < self._ceiling_uv:
            return RAILED
        # A frozen input must give a frozen resistance, whatever the noise in the supply's reading.
        if pin_uv != self._pin_uv or abs(top_uv - self._top_uv) > top_uv >> 10:
            self._pin_uv, self._top_uv = pin_uv, top_uv
            self.ohms = scale(self._load_ohm, max(top_uv - self._bottom_uv - load_uv, 0), load_uv)
        return SHORTED if self.ohms < self._short_ohm else FRESH
