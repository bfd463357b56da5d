"""The BME680 and BME688 in forced mode, from Bosch's data sheets.

Raw values are found by searching the data sheet's integer formulas. The driver uses the floating-point ones.
"""

from .chip import Chip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .chip import World

# One specimen's calibration.
_T1, _T2, _T3 = 26178, 26304, 3
_H1, _H2, _H3, _H4, _H5, _H6, _H7 = 763, 1021, 0, 45, 20, 120, -100
_G1, _G2, _G3 = -33, -11457, 18
_HEAT_RANGE, _HEAT_VALUE, _SWITCHING_ERROR = 1, 43, -2

_RANGE_1 = (1, 1, 1, 1, 1, 0.99, 1, 0.992, 1, 1, 0.998, 0.995, 1, 0.99, 1, 1)
_RANGE_2_OHM = (
    8000000, 4000000, 2000000, 1000000, 499500.4995, 248262.1648, 125000, 63004.03226,
    31281.28128, 15625, 7812.5, 3906.25, 1953.125, 976.5625, 488.28125, 244.140625,
)  # fmt: skip
_OVERSAMPLING = (0, 1, 2, 4, 8, 16, 16, 16)
_STABLE_AFTER_MS = 20


class Bme68x(Chip):
    """`steps` has a channel and its degrees C for each step. The one nearest the set-point is sensed."""

    def __init__(
        self, clock_ms: "Callable[[], float]", world: "World", steps: "list[tuple[int, int]]", is_688: bool
    ) -> None:
        self.heater_broken = False
        self.late_ms = 0  # by how much each measurement outlasts the data sheet's time
        self.set_points: dict[int, int] = {}  # for each channel, the degrees C at which it was last read
        self._world = world
        self._steps = steps
        self._is_688 = is_688
        super().__init__(clock_ms)
        self.channels = [channel for channel, _ in steps]

    def power_on(self) -> None:
        memory = self._memory = bytearray(256)
        self._pointer = 0
        self._step = -1
        self._done_ms: float | None = None
        memory[0xD0] = 0x61
        memory[0xF0] = int(self._is_688)
        for at, word in ((0xE9, _T1), (0x8A, _T2), (0xEB, _G2)):
            memory[at] = word & 0xFF
            memory[at + 1] = word >> 8 & 0xFF
        for at, value in (
            (0x8C, _T3), (0xE1, _H2 >> 4), (0xE2, _H2 << 4 | _H1 & 15), (0xE3, _H1 >> 4), (0xE4, _H3),
            (0xE5, _H4), (0xE6, _H5), (0xE7, _H6), (0xE8, _H7), (0xED, _G1), (0xEE, _G3),
            (0x00, _HEAT_VALUE), (0x02, _HEAT_RANGE << 4 | 0x06), (0x04, _SWITCHING_ERROR << 4 | 0x03),
        ):  # fmt: skip
            memory[at] = value & 0xFF

    def heating(self) -> bool:
        self._catch_up()
        return self._done_ms is not None and self._runs_gas()

    def write(self, data: bytes) -> None:
        self._catch_up()
        self._pointer = data[0]
        for at in range(0, len(data) - 1, 2):  # pairs of register and value: writes do not step on
            register, value = data[at], data[at + 1]
            if register == 0xE0 and value == 0xB6:
                self.power_on()
            elif 0x50 <= register <= 0x75 and self._done_ms is None:  # a measurement locks them
                self._memory[register] = value
                if register == 0x74 and value & 3 == 1:
                    self._begin()

    def read(self, count: int) -> bytes:
        self._catch_up()
        return bytes(self._memory[self._pointer : self._pointer + count])

    def _runs_gas(self) -> bool:
        return bool(self._memory[0x71] & (0x20 if self._is_688 else 0x10))

    def _heat_ms(self) -> int:
        wait = self._memory[0x64 + (self._memory[0x71] & 15)]
        return (wait & 63) << 2 * (wait >> 6) if self._runs_gas() else 0

    def _begin(self) -> None:
        memory = self._memory
        cycles = sum(
            [_OVERSAMPLING[bits & 7] for bits in (memory[0x74] >> 5, memory[0x74] >> 2, memory[0x72])]
        )
        self._done_ms = self._clock_ms() + 5.3 + 1.963 * cycles + self._heat_ms() + self.late_ms
        memory[0x1D] = 0x20  # measuring

    def _catch_up(self) -> None:
        if self._done_ms is None or self._clock_ms() < self._done_ms:
            return
        self._done_ms = None
        memory = self._memory
        memory[0x1D] = 0x80
        memory[0x74] &= 0xFC
        centi_c = round(100 * self._sensed("temp", self._world.temp_c, -40, 85))
        milli_pct = 1000 * self._sensed("rh", self._world.rh_pct, 0, 100)
        temp_adc = _least(1 << 20, lambda adc: _centi_c(adc) >= centi_c) if memory[0x74] >> 5 else 0x80000
        hum_adc = (
            _least(1 << 16, lambda adc: _milli_pct(adc, centi_c) >= milli_pct) if memory[0x72] & 7 else 0x8000
        )
        memory[0x22:0x27] = (temp_adc << 4).to_bytes(3, "big") + hum_adc.to_bytes(2, "big")
        at = 0x2C if self._is_688 else 0x2A
        memory[at : at + 2] = (self._gas_word() if self._runs_gas() else 0).to_bytes(2, "big")

    def _gas_word(self) -> int:
        memory = self._memory
        res_heat = memory[0x5A + (memory[0x71] & 15)]
        celsius = _least(512, lambda c: _res_heat(c) >= res_heat)
        count = len(self._steps)
        upcoming = [(self._step + 1 + ahead) % count for ahead in range(count)]
        self._step = min(upcoming, key=lambda step: abs(self._steps[step][1] - celsius))
        channel = self._steps[self._step][0]
        self.set_points[channel] = celsius
        ohms = self._sensed(channel, self._world.ohms(channel), 0, 1e10)
        gas_range = _least(16, lambda r: self._ohms(900, r) <= ohms)
        adc = _least(1024, lambda a: self._ohms(a, gas_range) <= ohms)
        stable = self._heat_ms() >= _STABLE_AFTER_MS and not memory[0x70] & 0x08 and not self.heater_broken
        return adc << 6 | 0x20 | (0x10 if stable else 0) | gas_range

    def _ohms(self, adc: int, gas_range: int) -> float:
        if self._is_688:
            return 1e6 * (262144 >> gas_range) / (4096 + 3 * (adc - 512))
        span = (1340 + 5 * _SWITCHING_ERROR) * _RANGE_1[gas_range]
        return span * _RANGE_2_OHM[gas_range] / (adc - 512 + span)


def _least(count: int, holds: "Callable[[int], bool]") -> int:
    """The least number below `count` from which on `holds` does; the last one if there is none."""
    low, high = 0, count - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle + 1, high)
    return low


def _centi_c(adc: int) -> int:
    x = (adc >> 3) - 2 * _T1
    fine = (x * _T2 >> 11) + (((x >> 1) * (x >> 1) >> 12) * 16 * _T3 >> 14)
    return (5 * fine + 128) >> 8


def _milli_pct(adc: int, centi_c: int) -> int:
    gain = _H2 * (centi_c * _H4 // 100 + (centi_c * (centi_c * _H5 // 100) >> 6) // 100 + 16384) >> 10
    x = (adc - 16 * _H1 - (centi_c * _H3 // 100 >> 1)) * gain
    bend = (128 * _H6 + centi_c * _H7 // 100) >> 4
    return (x + (bend * ((x >> 14) * (x >> 14) >> 10) >> 1) >> 10) * 1000 >> 12


def _res_heat(celsius: int) -> int:
    x = (_G1 + 784) * (((_G2 + 154009) * celsius * 5 // 100 + 3276800) // 10) // 2
    return ((x // (_HEAT_RANGE + 4) // (131 * _HEAT_VALUE + 65536) - 250) * 34 + 50) // 100
