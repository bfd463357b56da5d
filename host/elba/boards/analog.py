"""Checks what a board hangs on an analog input, and works out the numbers that the device needs for it."""

import difflib
import math
from dataclasses import replace
from typing import Any

from elba.boards.catalogue import (
    ADS1115_FINE_VOLTS,
    ADS1115_FULL_SCALE_VOLTS,
    ANALOG_PARTS,
    BUS_SENSORS,
    PIN_LIMIT_VOLTS,
    AnalogPart,
    Chip,
)
from elba.boards.circuit import Circuit, divider_ratio
from elba.boards.loading import Loading, parallel
from elba.boards.schema import BoardFile, Input, Mistake, Place, Sensor

_ADS1115_OFFSET_VOLTS = 0.0004  # three steps of its 4.096 V range
_BIAS_TOLERANCE = 0.15  # allowed for on the ADS1115's input current, of which TI gives only a typical value
_LOW_MQ_AIR_OHM = 30e3  # MQs come from many makers, and some lie this far below Hanwei's range
_SHORT_OHM = 100  # no sensor gets this low in any gas
_MAX_RATIO = 1000  # of sensor to load, which keeps ohms within the device's integers
_AIR_MARGIN = 2  # clean air differs by about this factor from one day to another
_FINE_SOURCE_OHM = 6000  # from here, the ADS1115's change of range moves a reading by about 0.3 %


def analog_part(sensor: Sensor, table: Place) -> AnalogPart | None:
    """What the catalogue knows of the sensor. One that it does not know must describe itself."""
    part = ANALOG_PARTS.get(sensor.part)
    if part is None and (sensor.air_ohm is None or sensor.direction is None):
        close = difflib.get_close_matches(sensor.part.upper(), [*ANALOG_PARTS, *BUS_SENSORS], cutoff=0.5)
        guess = f" Did you mean {' or '.join(close)}?" if close else ""
        raise Mistake(
            (*table, "part"),
            f"{sensor.part} is not a part that Elba knows.{guess} "
            "For another analog sensor, give its air_ohm and direction",
        )
    return part


def air_range_ohm(sensor: Sensor, part: AnalogPart | None) -> tuple[float, float]:
    """The least and the most that a healthy specimen reads in clean air, or 0 if that is not known."""
    if part is None or (part.cycle and sensor.heater and sensor.heater.model_fields_set & {"volts", "mw"}):
        return 0, 0  # the range of a cycled part does not hold under steady heat
    least, most = part.air_range_ohm
    return min(least, sensor.air_ohm or least), max(most, sensor.air_ohm or most)


def build_circuit(file: BoardFile, chip: Chip, sensor: Sensor, where: Input, table: Place) -> Circuit:
    if sensor.load_ohm is None:
        raise Mistake(
            table, "'load_ohm' is missing: the resistor in series with the sensor (1000 on most modules)"
        )
    part = ANALOG_PARTS.get(sensor.part)
    if part and sensor.load_ohm < part.min_load_ohm:
        raise Mistake(
            (*table, "load_ohm"), f"a load under {part.min_load_ohm:g} ohm lets gas burn the {sensor.part}"
        )
    own = where.address is None
    circuit = Circuit(
        sensor.supply_volts or file.supply.volts,
        sensor.load_ohm,
        sensor.divider_ohm,
        sensor.sensor_to_ground,
        chip.adc_full_scale_volts if own else ADS1115_FULL_SCALE_VOLTS,
        4095 if own else 32768,
    )
    _check_pin_volts(circuit.top_volts, where, sensor.divider_ohm, table)
    if sensor.load_on_module and not sensor.divider_ohm:
        raise Mistake(
            (*table, "input"),
            f"with the module unplugged, {where} would float and could read as clean air. Fit a pull-down, "
            "divider_ohm = [0, 1000000]; or, if the load stays on your board, say load_on_module = false",
        )
    return circuit


def element_limits(
    chip: Chip, circuit: Circuit, sensor: Sensor, where: Input, air_ohm: float, measured: bool, table: Place
) -> dict[str, Any]:
    """The device's view of `circuit`, with the voltages at which a reading turns into a fault."""
    upper, lower = circuit.divider_ohm or (0, math.inf)
    fine = parallel(circuit.load_ohm + upper, lower) <= _FINE_SOURCE_OHM
    # The input's current matters near the open end, which is a small signal unless the load is a pull-up.
    loading = _loading(where, fine and not circuit.sensor_to_ground)
    loaded = replace(circuit, divider_ohm=loading.divider(circuit.divider_ohm))
    bottom, top_bias = loading.ends_volts(circuit)
    floor, ceiling = _window(chip, where)
    top = loaded.top_volts
    if circuit.sensor_to_ground:
        # Unplugged, the pin rises to the supply: so the supply's uncertainty decides what counts as open.
        open_volts = top * (0.01 if measured and where.address is not None else 0.06)
        readable = floor, min(ceiling, top - open_volts)
    else:
        least_volts = 1.2 * top / _MAX_RATIO * circuit.load_ohm / 1e6
        open_volts = max(floor, _ADS1115_OFFSET_VOLTS + _BIAS_TOLERANCE * bottom, least_volts)
        readable = open_volts, ceiling
    candidates = [air_ohm]
    if sensor.part.startswith("MQ-") and sensor.air_ohm is None:
        candidates.append(_LOW_MQ_AIR_OHM)
    if all(problems := [_unreadable(loaded, where, ohms, *readable) for ohms in candidates]):
        raise Mistake((*table, "load_ohm"), problems[0])

    # A module takes its load with it, and the input's current then lifts the pin to where a sensor could.
    unplugged = loading.bias_volts(circuit.divider_ohm, math.inf) if sensor.load_on_module else 0
    band = unplugged * (1 - _BIAS_TOLERANCE), unplugged * (1 + _BIAS_TOLERANCE)
    if not circuit.sensor_to_ground and bottom + loaded.pin_volts(air_ohm) > band[1]:
        open_volts = max(open_volts, band[1] - bottom)
    return {
        "resistors": [circuit.load_ohm, *(circuit.divider_ohm or ())],
        "load_on_module": sensor.load_on_module,
        "load_ohm": round(loaded.effective_load_ohm),
        "ratio_q16": round(65536 * (top + top_bias) / circuit.supply_volts),
        "supply_uv": _uv(circuit.supply_volts),
        "measured": measured,
        "to_ground": circuit.sensor_to_ground,
        "bottom_uv": _uv(bottom),
        "open_uv": _uv(open_volts),
        "unplugged_uv": [_uv(volts) for volts in band],
        "short_ohm": _SHORT_OHM,
        "floor_uv": _uv(floor),
        "ceiling_uv": _uv(ceiling),
        "fine": fine and where.address is not None and not circuit.sensor_to_ground,
    }


def _unreadable(circuit: Circuit, where: Input, air_ohm: float, lowest: float, highest: float) -> str:
    """Why a sensor with this resistance in clean air could not be read; empty if it could."""
    for ohms in (air_ohm * _AIR_MARGIN, air_ohm / _AIR_MARGIN):
        volts = circuit.pin_volts(ohms)
        if not lowest < volts < highest:
            side, limit = ("below the floor", lowest) if volts <= lowest else ("above the ceiling", highest)
            return (
                f"clean air (about {air_ohm:,.0f} ohm, and {ohms:,.0f} on some days) puts "
                f"{1000 * volts:,.1f} mV on {where}, {side} of {round(1000 * limit, 1):,g} mV. "
                "Bring load_ohm nearer to the sensor's resistance"
                + (", or use an ADS1115" if where.address is None else "")
                + "; if you have measured your sensor, give its air_ohm"
            )
    return ""


def rail_input(
    kind: str, chip: Chip, where: Input, volts: float, divider_ohm: tuple[float, float] | None
) -> dict[str, Any]:
    """The input that measures the supply or the battery, whose table is named `kind`."""
    ratio = divider_ratio(divider_ohm)
    _check_pin_volts(volts * ratio, where, divider_ohm, (kind,))
    floor, ceiling = _window(chip, where)
    if not max(2 * floor, 0.3) < volts * ratio < ceiling / 1.05:
        raise Mistake(
            (kind, "divider_ohm"),
            f"the {kind} puts {volts * ratio:.2f} V on {where}; "
            f"to be measured, it must lie between {max(2 * floor, 0.3):.2f} and {ceiling / 1.05:.2f} V",
        )
    loading = _loading(where, fine=False)
    pin_volts = volts * divider_ratio(loading.divider(divider_ohm)) + loading.bias_volts(divider_ohm, 0)
    return {
        "kind": kind,
        "pin": where.pin,
        "resistors": list(divider_ohm or ()),
        "ratio_q16": round(65536 * pin_volts / volts),
        "supply_uv": _uv(volts),
        "fine": False,
    }


def _loading(where: Input, fine: bool) -> Loading:
    if where.address is None:
        return Loading()
    return Loading.of_ads1115(ADS1115_FINE_VOLTS if fine else ADS1115_FULL_SCALE_VOLTS)


def _check_pin_volts(
    volts: float, where: Input, divider_ohm: tuple[float, float] | None, table: Place
) -> None:
    if volts > PIN_LIMIT_VOLTS:
        cause = "this divider lets" if divider_ohm else "with no divider_ohm, the circuit lets"
        raise Mistake(
            (*table, "divider_ohm" if divider_ohm else "input"),
            f"{cause} {volts:.2g} V reach {where}, which takes 3.3 V. "
            "Two equal resistors, divider_ohm = [10000, 10000], halve the voltage",
        )


def _window(chip: Chip, where: Input) -> tuple[float, float]:
    """The voltages between which the converter follows its input. An ADS1115 reads on through zero."""
    return chip.adc_volts if where.address is None else (-1.0, ADS1115_FULL_SCALE_VOLTS - 0.001)


def _uv(volts: float) -> int:
    return round(volts * 1e6)
