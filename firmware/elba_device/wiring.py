"""Builds the device from its board.json, and starts it. An overlay, which takes the constructors with it."""

import json

from elba_core.compat import TYPE_CHECKING
from elba_device import clock
from elba_device.console.console import Console
from elba_device.console.port import Port
from elba_device.instrument import Instrument
from elba_device.panel.panel import Panel
from elba_device.sensing.sensors import Sensors

if TYPE_CHECKING:
    from typing import Any


def wire(board_path: str) -> "tuple[Port, Sensors, Instrument, Panel, Console]":
    """Switches nothing on, so a failure here leaves nothing to undo."""
    with open(board_path) as file:
        config = _shared(json.load(file), {})
    port = Port()
    sensors = Sensors(config)
    instrument = Instrument(config, sensors, port)
    return port, sensors, instrument, Panel(config, instrument), Console(config, instrument, port)


def switch_on(sensors: Sensors, panel: Panel, console: Console) -> int:
    """Returns the tick from which the samples are timed."""
    panel.start(clock.ticks_ms())
    console.greet()
    now = clock.ticks_ms()
    sensors.start(now)
    return now


def _shared(value: "Any", strings: "dict[str, str]") -> "Any":
    """`value`, with one object for all the equal strings in it. Each copy would hold 32 bytes for good."""
    if isinstance(value, dict):
        for key in value:
            value[key] = _shared(value[key], strings)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            value[index] = _shared(item, strings)
    return strings.setdefault(value, value) if isinstance(value, str) else value
