"""The ESP32's own converter, with the factory's calibration, and oversampled."""

from machine import ADC, Pin

from elba_core.compat import const
from elba_device.sensing.analog import Converter
from elba_device.sensing.schedule import ROUND_DONE, BadReply

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from machine import SoftI2C

    from elba_device.sensing.readings import Readings


class Driver(Converter):
    """One reading comes in steps of 1 mV, under several of noise. The mean of 64 is eight times quieter."""

    def __init__(self, spec: "dict[str, Any]", bus: "SoftI2C", readings: "Readings") -> None:
        super().__init__(spec, bus, readings)
        self.oversampling: int = spec["oversampling"]
        self._adcs = [ADC(Pin(each.pin), atten=ADC.ATTN_11DB) for each in self.inputs]

    def run(self) -> "Iterator[int]":
        while True:
            for index in range(len(self._adcs)):
                self.inputs[index].take(self._mean_uv(self._adcs[index]))
            yield ROUND_DONE

    def _mean_uv(self, adc: ADC) -> int:
        total_uv = 0
        try:
            for _ in range(self.oversampling):
                total_uv += adc.read_uv()
        except OSError as error:  # as on a chip without calibration fuses
            raise BadReply(f"the chip's ADC fails: {error}") from None
        return total_uv // self.oversampling
