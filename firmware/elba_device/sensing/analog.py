"""What hangs on a converter's inputs: sensing elements, the sensors' supply and the battery."""

from elba_core.channel import FRESH, INVALID, NOT_DUE, OPEN, SILENT
from elba_core.compat import const
from elba_device.sensing.ohms import ONE_Q16, Circuit, scale
from elba_device.sensing.schedule import Part

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from machine import SoftI2C

    from elba_device.sensing.heater import Heater
    from elba_device.sensing.readings import Readings

_HEATER_IN_DOUBT = (OPEN, SILENT, INVALID)


class Input:
    def __init__(self, spec: "dict[str, Any]", readings: "Readings") -> None:
        self.pin: int = spec["pin"]
        self.heater: Heater | None = None
        self.readings = readings

    def take(self, pin_uv: int) -> None:
        raise NotImplementedError

    def fail(self, status: int) -> None:
        """The converter gave nothing in this round."""


class Element(Input):
    """One metal-oxide sensor. It has a channel for each step of its heater's cycle that is read."""

    def __init__(self, spec: "dict[str, Any]", readings: "Readings") -> None:
        super().__init__(spec, readings)
        self.channels: list[int] = spec["channels"]
        self._circuit = Circuit(spec)
        self.supply_uv: int = spec["supply_uv"]
        self.measured: bool = spec["measured"]
        # These count readings.
        self.cooling: int = spec["cooling"]  # without its heater for this long, the element is cold
        self.reheating: int = spec["reheating"]  # and then needs this long
        self._cold: int = spec["heating"]
        self.plunging: int = spec["plunging"]  # a cold element may read as open for this long
        self._excused = self.cooling
        self._lost = 0
        self.faulty = False
        if spec["heater"]:
            from elba_device.sensing import heater

            self.heater = heater.Heater(spec["heater"])

    def take(self, pin_uv: int) -> None:
        readings = self.readings
        supply_uv = (self.measured and readings.supply_uv) or self.supply_uv
        status = self._circuit.measure(pin_uv, supply_uv)
        if self.measured and not readings.supply_usable:
            status = INVALID
        if self._excused:
            status = self._excuse(status, pin_uv)
        self._report(status)

    def fail(self, status: int) -> None:
        self._report(status)

    def _excuse(self, status: int, pin_uv: int) -> int:
        """At power-on a cold element hardly conducts. A module that is seen to be there gets more time."""
        self._excused -= 1
        if status != OPEN:
            self._excused = min(self._excused, self.cooling)
            return status
        if self.plunging and self._circuit.shows_load(pin_uv):
            self._excused, self.plunging = self.plunging, 0
        self._cold = max(self._cold, 1)  # there is no reading to give
        return FRESH

    def _report(self, status: int) -> None:
        readings = self.readings
        channel = self.heater.advance(readings.supply_uv) if self.heater else self.channels[0]
        if status != FRESH:
            readings.mark(self.channels, status)
            self.faulty = True
            if status in _HEATER_IN_DOUBT:
                self._lost = min(self._lost + 1, self.cooling)
                if self._lost == self.cooling:
                    self._cold = self.reheating
            return
        self._lost = 0
        if self._cold:  # as the heater comes up the resistance plunges, just as it does in gas
            self._cold -= 1
            return
        if self.faulty:
            self.faulty = False
            readings.mark(self.channels, NOT_DUE)
        if channel >= 0:
            readings.put(channel, self._circuit.ohms)


class Rail(Input):
    """A voltage behind a divider."""

    def __init__(self, spec: "dict[str, Any]", readings: "Readings") -> None:
        super().__init__(spec, readings)
        self.ratio_q16: int = spec["ratio_q16"]
        self.nominal_uv: int = spec["supply_uv"]
        self.absent_uv: int = spec["absent_uv"]  # below this, a wire is loose or the rail is not fitted

    def _rail_uv(self, pin_uv: int) -> int:
        return scale(pin_uv, ONE_Q16, self.ratio_q16) if pin_uv > 0 else 0


class Supply(Rail):
    def take(self, pin_uv: int) -> None:
        readings = self.readings
        supply_uv = self._rail_uv(pin_uv)
        readings.supply_usable = True
        if abs(supply_uv - self.nominal_uv) <= self.nominal_uv // 5:
            readings.supply_uv = supply_uv
            readings.supply_problem = ""
        elif supply_uv < self.absent_uv:
            # If the supply is really off, the sensors read as unplugged. If not, the last value serves.
            readings.supply_problem = "off, or its input is unplugged"
        else:
            readings.supply_usable = False
            readings.supply_problem = "too low" if supply_uv < self.nominal_uv else "too high"


class Battery(Rail):
    def take(self, pin_uv: int) -> None:
        battery_uv = self._rail_uv(pin_uv)
        self.readings.battery_mv = 0 if battery_uv < self.absent_uv else battery_uv // 1000

    def fail(self, status: int) -> None:
        self.readings.battery_mv = 0


class Converter(Part):
    """A driver that measures voltages."""

    def __init__(self, spec: "dict[str, Any]", bus: "SoftI2C", readings: "Readings") -> None:
        super().__init__(spec, bus, readings)
        kinds = {"element": Element, "supply": Supply, "battery": Battery}
        self.inputs: list[Input] = [kinds[each["kind"]](each, readings) for each in spec["inputs"]]

    def start(self, now_ms: int, sample_period_ms: int) -> None:
        super().start(now_ms, sample_period_ms)
        for each in self.inputs:
            if each.heater:
                each.heater.start()

    def stop(self) -> None:
        for each in self.inputs:
            if each.heater:
                each.heater.stop()

    def fail(self, status: int) -> None:
        for each in self.inputs:
            each.fail(status)
