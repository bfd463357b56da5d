"""The ADS1115, from TI's data sheet SBAS444. Its oscillator is as slow as that allows."""

from .chip import Chip, clamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_RANGES_VOLTS = (6.144, 4.096, 2.048, 1.024, 0.512, 0.256, 0.256, 0.256)
_RATES = (8, 16, 32, 64, 128, 250, 475, 860)
_PAIRS = ((0, 1), (0, 3), (1, 3), (2, 3))


class Ads1115(Chip):
    def __init__(self, clock_ms: "Callable[[], float]", volts: "Callable[[int], float]") -> None:
        self._volts = volts
        super().__init__(clock_ms)

    def power_on(self) -> None:
        self._registers = [0x0000, 0x8583, 0x8000, 0x7FFF]
        self._pointer = 0
        self._done_ms: float | None = None
        self._converting = 0

    def write(self, data: bytes) -> None:
        self._catch_up()
        self._pointer = data[0] & 3
        if len(data) < 3 or self._pointer == 0:
            return
        value = data[1] << 8 | data[2]
        self._registers[self._pointer] = value
        continuous = not value & 0x0100
        if self._pointer == 1 and self._done_ms is None and (value & 0x8000 or continuous):
            self._begin(value)

    def read(self, count: int) -> bytes:
        self._catch_up()
        value = self._registers[self._pointer]
        if self._pointer == 1:
            value = value & 0x7FFF | (0x8000 if self._done_ms is None else 0)
        return (bytes((value >> 8, value & 0xFF)) + b"\xff" * count)[:count]

    def _begin(self, config: int) -> None:
        self._converting = config
        self._done_ms = self._clock_ms() + 1100 / _RATES[config >> 5 & 7]

    def _catch_up(self) -> None:
        if self._done_ms is None or self._clock_ms() < self._done_ms:
            return
        mux = self._converting >> 12 & 7
        volts = (
            self._volts(mux - 4) if mux >= 4 else self._volts(_PAIRS[mux][0]) - self._volts(_PAIRS[mux][1])
        )
        code = self._sensed(mux, volts, 0, 10) / _RANGES_VOLTS[self._converting >> 9 & 7] * 32768
        self._registers[0] = clamp(code, -32768, 32767) & 0xFFFF
        self._done_ms = None
        if not self._registers[1] & 0x0100:
            self._begin(self._registers[1])
