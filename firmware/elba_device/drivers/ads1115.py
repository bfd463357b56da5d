"""Texas Instruments ADS1115: a 16-bit converter with four inputs (data sheet SBAS444)."""

from elba_core.compat import const
from elba_device.sensing.analog import Converter
from elba_device.sensing.schedule import ROUND_DONE, BadReply

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from machine import SoftI2C

    from elba_device.sensing.readings import Readings

_REG_RESULT = const(b"\x00")
_REG_CONFIG = const(1)

# The configuration's high byte.
_START = const(0x80)  # reads back as "not converting"
_TO_GROUND = const(0x40)  # with the input's number in bits 5-4
_RANGE_4V = const(0x02)  # 125 uV a step
_RANGE_1V = const(0x06)  # a quarter of that
_SINGLE_SHOT = const(0x01)
# Its low byte, with the rate in bits 7-5.
_NO_COMPARATOR = const(0x03)

_FULL_SCALE = const(0x7FFF)
_FINE_BELOW_UV = const(600_000)  # well under the fine range's end, so that noise cannot switch to and fro


class Driver(Converter):
    """A module with a 1k load gives tens of millivolts in clean air, so small signals get a finer range.

    The range sets the input's impedance too. The host allows the change only where that cannot show.
    """

    def __init__(self, spec: "dict[str, Any]", bus: "SoftI2C", readings: "Readings") -> None:
        super().__init__(spec, bus, readings)
        self.conversion_ms: int = spec["conversion_ms"]
        self.config = bytearray((_REG_CONFIG, 0, spec["rate"] << 5 | _NO_COMPARATOR))
        self.reply = bytearray(2)
        self._may_refine = bytes([each["fine"] for each in spec["inputs"]])

    def run(self) -> "Iterator[int]":
        inputs, count = self.inputs, len(self.inputs)
        convert, result = self._convert, self._result
        fine = bytearray(self._may_refine)
        while True:
            for index in range(count):
                while True:
                    convert(inputs[index].pin, _RANGE_1V if fine[index] else _RANGE_4V)
                    yield self.conversion_ms
                    code = result()
                    if code < _FULL_SCALE or not fine[index]:
                        break
                    fine[index] = False
                pin_uv = code * 125 >> 2 if fine[index] else code * 125
                if pin_uv < _FINE_BELOW_UV:
                    fine[index] = self._may_refine[index]
                inputs[index].take(pin_uv)
            yield ROUND_DONE

    def _convert(self, pin: int, range_bits: int) -> None:
        self.config[1] = _START | _TO_GROUND | pin << 4 | range_bits | _SINGLE_SHOT
        self.bus.writeto(self.address, self.config)

    def _result(self) -> int:
        # There is no checksum. But a chip that is still busy, has lost power meanwhile or is
        # another chip does not read back what we wrote, and neither does a data line that is stuck.
        bus, address, reply = self.bus, self.address, self.reply
        bus.readfrom_into(address, reply)
        if reply[0] != self.config[1] or reply[1] != self.config[2]:
            raise BadReply("the ADS1115 did not convert")
        bus.writeto(address, _REG_RESULT)
        bus.readfrom_into(address, reply)
        return ((reply[0] ^ 0x80) << 8 | reply[1]) - 0x8000
