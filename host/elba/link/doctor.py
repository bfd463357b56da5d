"""Examines a device from the port inward, and says what to do about each problem."""

import platform
import re
from collections.abc import Iterator
from dataclasses import dataclass

from elba import boards
from elba.link import wording
from elba.link.client import Device
from elba.link.ports import Port, find_port
from elba.text import printable
from elba_device import VERSION

_LATE_SHARE = 0.01

# By the words in which the firmware names a problem; the first that matches counts.
_ADVICE = {
    "no answer": "Check the part's power, ground, SDA and SCL, and its address pin.",
    "bus": "Something holds SDA or SCL low. Unplug the I2C parts one at a time to find it.",
    "checksum": "Its answers arrive damaged. Shorten the I2C wires, or lower khz in the board file.",
    "off, or": "Check the sensors' supply, its switch, and the divider through which it is measured.",
    "too low": "The heaters draw more than this supply gives. Use a stronger one, or a shorter cable.",
    "too high": "Check the supply, and the divider's resistors against the board file.",
    "unplugged": "Check the module's power, ground and output wire, and load_ohm in the board file.",
    "shorted": "Its output is at the supply. Look for a solder bridge or swapped wires.",
    "railed": "Its voltage is past the converter's range. In clean air, check the divider and load_ohm.",
    "frozen": "Its reading no longer moves at all. Check the wire to the converter, or replace the sensor.",
    "silent": "Its converter or chip gives no readings. Check that part's power, SDA and SCL.",
    "invalid": "Its readings make no sense. Check its supply and heater.",
    "cannot write": "The flash is full or worn. Remove your own files from it.",
}
_OTHERWISE = "Check that this part is the one in the board file, and how it is wired."


@dataclass(frozen=True)
class Finding:
    subject: str
    text: str
    advice: str = ""  # empty if all is well


def examine(given_port: str | None, board: boards.Board | None = None) -> Iterator[Finding]:
    """Raises LinkError, with advice, where it can get no further."""
    yield Finding("computer", f"Elba {VERSION}, Python {platform.python_version()}, {platform.system()}")
    with Port(find_port(given_port)) as port:
        yield Finding("port", f"{port.name} is free, and may be opened")
        device = Device(given_port, port)
        yield from _check_versions(device, board)
        damaged = device.console.damaged
        yield from check_parts(device, board)
        yield from _check_status(device)
        if damaged := device.console.damaged - damaged:
            yield Finding(
                "link", f"{damaged} damaged lines", "Try a shorter cable, away from the heaters' wires."
            )


def check_parts(device: Device, board: boards.Board | None = None) -> list[Finding]:
    """The self-test's findings, as they stand now."""
    device.await_self_test()
    if board is None and device.identity.board in boards.names():
        board = boards.load(device.identity.board)
    answer = device.console.ask_intact("sensors")
    sensors = {line.fields.get("name"): line.fields for line in answer.of_kind("sensor")}
    findings = []
    for line in answer.of_kind("check"):
        part = line.fields.get("part", "")
        reading = sensors.get(part, {})
        problem = line.text or ("frozen" if reading.get("status") == "frozen" else "")
        if problem:
            advice = next((text for words, text in _ADVICE.items() if words in problem), _OTHERWISE)
            findings.append(
                Finding(printable(part), printable(problem), advice + _wires(board, part, problem))
            )
        elif reading.get("ohm", "").isdecimal():
            findings.append(Finding(printable(part), f"{wording.ohms(int(reading['ohm']))} ohm"))
        else:
            findings.append(
                Finding(printable(part), "connected; no reading is due yet" if reading else "works")
            )
    return findings


def _wires(board: boards.Board | None, part: str, problem: str) -> str:
    """Where the board file has the part."""
    words = {part, "SDA", "SCL"} if re.search("answer|bus|silent", problem) else {part}
    table = board.wiring() if board else []
    places = [f"{use} on {where}" for where, use in table if words & set(re.findall(r"[\w-]+", use))]
    return f" The board file has {'; '.join(places)}." if places else ""


def _check_versions(device: Device, board: boards.Board | None) -> Iterator[Finding]:
    identity = device.identity
    advice = "" if identity.version == VERSION else f"This computer has Elba {VERSION}. Match it: elba flash"
    yield Finding("firmware", f"Elba {identity.version} on MicroPython {identity.micropython}", advice)
    differs = board is not None and tuple(board.channels) != identity.channels
    advice = "The board file that you gave has other sensors. Put it on: elba flash --board FILE" * differs
    yield Finding(
        "board", f"{identity.board}, on an {identity.chip}; {identity.sensitivity} sensitivity", advice
    )


def _check_status(device: Device) -> Iterator[Finding]:
    lines = device.console.ask_intact("status").of_kind("status")
    said = {key: printable(value) for line in lines for key, value in line.fields.items()}
    numbers = {key: int(value) for key, value in said.items() if value.isdecimal()}
    state = f"{said.get('state')}, {wording.clock(numbers.get('up', 0))} after its start"
    yield Finding("detector", state + ("" if numbers.get("knows_air") else "; it has yet to learn clean air"))
    if "battery_mv" in numbers:
        advice = "Charge it." if said.get("battery") in ("low", "empty") else ""
        yield Finding("charge", f"{numbers['battery_mv'] / 1000:.2f} V", advice)
    late, steps = numbers.get("late", 0), numbers.get("n", 0)
    advice = "Lower sample_hz in the board file, or raise the I2C speed." * (late > 3 + _LATE_SHARE * steps)
    yield Finding("timing", f"{late} of {steps} samples were late", advice)
