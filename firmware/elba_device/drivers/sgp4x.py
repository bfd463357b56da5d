"""Sensirion SGP40 (VOC) and SGP41 (VOC and NOx).

Their ticks follow the logarithm of a resistance that the chip does not tell. We report
16 * 2 ** (ticks / 2048) ohms, which puts the whole working range between 1 and 10**9.
"""

from elba_core.channel import RAILED
from elba_core.compat import const
from elba_device.clock import sleep_ms, ticks_diff, ticks_ms
from elba_device.drivers.sensirion import word
from elba_device.sensing.schedule import ROUND_DONE, BadReply, Part

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from machine import SoftI2C

    from elba_device.sensing.readings import Readings

# The chip's own humidity correction is left off: the detector makes one, and would make it twice.
_UNCORRECTED = const(b"\x80\x00\xa2\x66\x66\x93")
_MEASURE_VOC = b"\x26\x0f" + _UNCORRECTED
_MEASURE_BOTH = b"\x26\x19" + _UNCORRECTED
_CONDITION = b"\x26\x12" + _UNCORRECTED
_SELF_TEST = const(b"\x28\x0e")
_HEATER_OFF = const(b"\x36\x15")

_MEASURE_MS = const(50)
_SELF_TEST_MS = const(320)
_SETTLE_MS = const(8000)  # a round later conditioning has ended; over 10 s of it harms the NOx pixel
_LATE_MS = const(250)  # some SGP40s take this much longer than the data sheet says
_POLL_MS = const(25)
_SGP40_PASSED = const(0xD4)  # in the high byte
_SGP41_FAILED = const(0x0003)  # a bit for each pixel
_MAX_TICKS = const(53_000)  # 10**9 ohms
_COLD_AFTER = const(2)  # rounds lost; a single one is noise on the bus, not a chip without power


class Driver(Part):
    def __init__(self, spec: "dict[str, Any]", bus: "SoftI2C", readings: "Readings") -> None:
        super().__init__(spec, bus, readings)
        self.channels: list[int] = spec["channels"]
        self._has_nox = len(self.channels) == 2
        self._lost = _COLD_AFTER

    def run(self) -> "Iterator[int]":
        if self._lost >= _COLD_AFTER:
            yield from self._heat_up()
        reply = bytearray(3 * len(self.channels))
        while True:
            yield from self._ask(_MEASURE_BOTH if self._has_nox else _MEASURE_VOC, _MEASURE_MS, reply)
            for index, channel in enumerate(self.channels):
                ticks = word(reply, index)
                if 0 < ticks <= _MAX_TICKS:
                    self.readings.put(channel, round(16 * 2 ** (ticks / 2048)))
                else:
                    self.readings.status[channel] = RAILED
            self._lost = 0
            yield ROUND_DONE

    def _heat_up(self) -> "Iterator[int]":
        reply = bytearray(3)
        if self._has_nox:
            yield from self._require_sgp41(reply)
        self.bus.writeto(self.address, _HEATER_OFF)
        yield 1
        yield from self._ask(_SELF_TEST, _SELF_TEST_MS, reply)
        verdict = word(reply, 0)
        if verdict & _SGP41_FAILED if self._has_nox else verdict >> 8 != _SGP40_PASSED:
            raise BadReply("failed its self-test")
        began_ms = ticks_ms()
        while ticks_diff(ticks_ms(), began_ms) < _SETTLE_MS:
            yield from self._ask(_CONDITION if self._has_nox else _MEASURE_VOC, _MEASURE_MS, reply)
            yield ROUND_DONE

    def _require_sgp41(self, reply: bytearray) -> "Iterator[int]":
        """By the commands that it knows, since newer SGP40s report the SGP41's feature set."""
        try:
            yield from self._ask(_CONDITION, _MEASURE_MS, reply)
            return
        except OSError:
            pass
        yield from self._ask(_MEASURE_VOC, _MEASURE_MS, reply)
        raise BadReply("an SGP40, not an SGP41")

    def _ask(self, command: bytes, wait_ms: int, reply: bytearray) -> "Iterator[int]":
        """While it works on a command, the chip does not answer to its address."""
        self.bus.writeto(self.address, command)
        yield wait_ms
        for _ in range(_LATE_MS // _POLL_MS):
            try:
                self.bus.readfrom_into(self.address, reply)
                return
            except OSError:
                yield _POLL_MS
        self.bus.readfrom_into(self.address, reply)

    def fail(self, status: int) -> None:
        self._lost = min(self._lost + 1, _COLD_AFTER)
        self.readings.mark(self.channels, status)

    def stop(self) -> None:
        for _ in range((_SELF_TEST_MS + _LATE_MS) // _MEASURE_MS + 1):  # it may be busy
            try:
                self.bus.writeto(self.address, _HEATER_OFF)
                return
            except OSError:
                sleep_ms(_MEASURE_MS)
        self.bus.writeto(self.address, _HEATER_OFF)
