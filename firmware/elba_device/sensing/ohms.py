"""From the voltage at a converter's pin to a sensor's resistance, in MicroPython's small integers."""

from elba_core.channel import FRESH, OPEN, RAILED, SHORTED
from elba_core.compat import const, micropython

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

ONE_Q16 = const(65536)


def scale(value: int, numerator: int, denominator: int) -> int:
    """`value * numerator // denominator`, for arguments below 2**24 and a result below 2**30."""
    return value * (numerator // denominator) + _fraction(value, numerator % denominator, denominator)


@micropython.viper
def _fraction(value: int, numerator: int, denominator: int) -> int:
    """The same, for a ratio below 1. The product would not fit a word, so it divides as it multiplies."""
    quotient = rest = 0
    bit = 1 << 23 if value >> 14 else 1 << 13
    while bit:
        quotient <<= 1
        rest = (rest << 1) + (numerator if value & bit else 0)
        while rest >= denominator:
            rest -= denominator
            quotient += 1
        bit >>= 1
    return quotient


class Circuit:
    """A sensor in series with its load. The host has folded in any divider, and the converter's own input."""

    def __init__(self, spec: "dict[str, Any]") -> None:
        self.ohms = 0
        self.load_ohm: int = spec["load_ohm"]
        self.ratio_q16: int = spec["ratio_q16"]  # the most that the pin can see, over the supply
        self.to_ground: bool = spec["to_ground"]
        self.bottom_uv: int = spec["bottom_uv"]  # the least: an ADS1115 drives a current out of its input
        # What that current makes of a module's absence, as its load goes with it.
        self._unplugged_from_uv: int = spec["unplugged_uv"][0]
        self._unplugged_to_uv: int = spec["unplugged_uv"][1]
        self.open_uv: int = spec["open_uv"]  # no more than this across the load is no current at all
        self.short_ohm: int = spec["short_ohm"]
        self.floor_uv: int = spec["floor_uv"]
        self.ceiling_uv: int = spec["ceiling_uv"]
        self.rises: bool = spec["rises"]
        self._nearly_open = False
        self.pin_uv = self._top_uv = 0  # what `ohms` was worked out from

    def shows_load(self, pin_uv: int) -> bool:
        """Whether the pin is held lower than it could be without the module."""
        return self.bottom_uv // 2 < pin_uv <= self._unplugged_from_uv

    def measure(self, pin_uv: int, supply_uv: int) -> int:
        """The channel's status. If that is FRESH, `ohms` is its reading."""
        ratio_q16 = self.ratio_q16  # in two halves, since the whole product would be a big integer
        top_uv = (supply_uv >> 12) * ratio_q16 + ((supply_uv & 0xFFF) * ratio_q16 >> 12) >> 4
        if self._unplugged_from_uv < pin_uv < self._unplugged_to_uv:
            return OPEN
        load_uv = top_uv - pin_uv if self.to_ground else pin_uv - self.bottom_uv
        if load_uv <= self.open_uv:
            # A plug comes out at once. An oxidising gas takes the sensor there by degrees.
            return RAILED if self._nearly_open else OPEN
        self._nearly_open = self.rises and load_uv < 2 * self.open_uv
        if not self.floor_uv < pin_uv < self.ceiling_uv:
            return RAILED
        # A frozen input must give a frozen resistance, whatever the noise in the supply's reading.
        if pin_uv != self.pin_uv or abs(top_uv - self._top_uv) > top_uv >> 10:
            self.pin_uv, self._top_uv = pin_uv, top_uv
            sensor_uv = top_uv - self.bottom_uv - load_uv
            self.ohms = scale(self.load_ohm, sensor_uv, load_uv) if sensor_uv > 0 else 0
        return SHORTED if self.ohms < self.short_ohm else FRESH
