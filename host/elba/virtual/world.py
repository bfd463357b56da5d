"""The air around a virtual board. This module also runs on MicroPython."""

import math

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

_RISE_MS = 3000
_RECOVERY_MS = 15_000
_HEATER_LAG_MS = 1000
_COLD_LN = 5.0  # how much higher an unheated element is


class World:
    """Steady air, with a little noise. Subclasses play the simulator or a recording.

    Set `gas` to a fall of ln R, which each channel follows with a lag, times its weight in `pattern`.
    """

    def __init__(self, air_ohms: "Sequence[float]", noise: float = 0.001) -> None:
        self.air_ohms = list(air_ohms)
        self.noise = noise
        self.gas = 0.0
        self.pattern = [1.0 - 0.2 * (index % 3) for index in range(len(air_ohms))]
        self.temp_c = 22.0
        self.rh_pct = 45.0
        self.clock_ms: Callable[[], int] = lambda: 0  # the board attaches its own
        self._felt = 0.0
        self._felt_ms = 0
        self._random = 1
        self._chills: dict[int, tuple[float, float, int]] = {}  # by channel: from, to, and since when

    def advance(self) -> None:
        """Catches up with the clock. The board calls it before a chip measures."""
        now_ms = self.clock_ms()
        lag_ms = _RISE_MS if self.gas > self._felt else _RECOVERY_MS
        self._felt = self.gas + (self._felt - self.gas) * math.exp((self._felt_ms - now_ms) / lag_ms)
        self._felt_ms = now_ms

    def ohms(self, channel: int) -> float:
        chill = self._chill(channel)
        response = self._felt * self.pattern[channel] * min(1 - chill / _COLD_LN, 1)
        return self.air_ohms[channel] * math.exp(self._jitter() + chill - response)

    def heat(self, channel: int, power: float) -> None:
        """An analog sensor's heater gets this share of its due. Resistance goes inversely with it."""
        chill = self._chill(channel) if channel in self._chills else _COLD_LN
        self._chills[channel] = chill, min(-math.log(power), _COLD_LN), self.clock_ms()

    def power(self, on: bool) -> None:
        """The board has been switched on or off. Here, the sensors on its bus need no warming up."""

    def _chill(self, channel: int) -> float:
        start, end, since_ms = self._chills.get(channel, (0, 0, 0))
        return end + (start - end) * math.exp(max((since_ms - self.clock_ms()) / _HEATER_LAG_MS, -50))

    def _jitter(self) -> float:
        """Roughly normal, and the same on every platform."""
        total = 0
        for _ in range(3):
            self._random = self._random * 1021 % 1_048_573
            total += self._random
        return (total / 1_048_573 - 1.5) * 2 * self.noise
