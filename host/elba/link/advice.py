"""What to do about each problem that the firmware finds with a part."""

import re
from collections.abc import Collection

from elba.boards import Board
from elba.boards.catalogue import BUS_SENSORS, SHT4X, SSD1306, BusPart

# By the words in which the firmware names a problem; the first that matches counts.
_ADVICE = {
    "no answer": "Check the part's power, ground, SDA and SCL, and its address pin.",
    "bus": "Something holds SDA or SCL low. Unplug the I2C parts one at a time to find it.",
    "ADC": "The wiring is not at fault: this happens on a chip whose ADC has no factory calibration. "
    "Use another board, or an ADS1115.",
    "an SGP40": 'Set part = "SGP40" in the board file, and flash again.',
    "checksum": "Its answers arrive damaged. Shorten the I2C wires, or lower khz in the board file.",
    "off, or": "Check the sensors' supply, its switch, and the divider through which it is measured.",
    "too low": "The heaters draw more than this supply gives. Use a stronger one, or a shorter cable.",
    "too high": "Check the supply, and the divider's resistors against the board file.",
    "unplugged": "Check the module's power, ground and output wire, and load_ohm in the board file. "
    "A sensor whose heater is dead can read so too.",
    "shorted": "Its output is at the supply. Look for a solder bridge or swapped wires.",
    "railed": "Its voltage is past the converter's range. In clean air, check the divider and load_ohm.",
    "frozen": "Its reading no longer moves at all. Check the wire to the converter, or replace the sensor.",
    "cold": "It reads far above clean air, as it does without heat. Check the heater's supply and wires, and "
    "that the sensor is warm; or else replace it. If it learned its air in gas, force a zero in clean air.",
    "silent": "Its converter or chip gives no readings. Check that part's power, SDA and SCL.",
    "invalid": "Its readings make no sense. Check its supply and heater.",
    "cannot write": "The flash is full or worn. Remove your own files from it.",
}
# A chip that does its own measuring has no divider, and no wire to a converter.
_CHIP_ADVICE = {
    "railed": "The chip answers, but its reading is at the end of its scale. If the air is clean, its "
    "sensing layer is damaged: replace it.",
    "frozen": "The chip answers, but its reading no longer moves at all. Replace it.",
    "cold": "The chip answers, but reads far above the air that it learned. If it learned that in gas, force "
    "a zero in clean air; or else replace it.",
    "invalid": "The chip answers, but its heater does not reach its temperature. Check its supply, and "
    "give each step of its profile more time.",
    "self-test": "The chip reports a broken heater or pixel. Check that it is the board file's part, and "
    "its supply; or else replace it.",
}
_OTHERWISE = "Check that this part is the one in the board file, and how it is wired."
_ADS1115 = BusPart("ads1115", (0x48, 0x49, 0x4A, 0x4B))
_BUS_PARTS = (_ADS1115, SHT4X, SSD1306, *BUS_SENSORS.values())
_MOST_CHIPS = 32  # with SDA held low, every address seems to answer


def for_problem(problem: str, sensor: str) -> str:
    """`sensor` is the channel's part, or "" if the problem is no channel's."""
    table = _ADVICE | _CHIP_ADVICE if sensor in BUS_SENSORS else _ADVICE
    return next((text for words, text in table.items() if words in problem), _OTHERWISE)


def for_silence(problem: str, found: Collection[int], board: Board | None) -> str:
    """For a part that gives no answer, when a scan of the bus has `found` these addresses."""
    if not found:
        return "Nothing answers on the bus. Check its power and ground, and that SDA and SCL are not swapped."
    if len(found) > _MOST_CHIPS:
        return _ADVICE["bus"]
    named = re.search(r"0x[0-9a-f]+", problem)
    wanted = int(named[0], 16) if named else SSD1306.addresses[0]  # only the display leaves it out
    others = {address for part in _BUS_PARTS if wanted in part.addresses for address in part.addresses}
    if strays := sorted(others.intersection(found) - {wanted} - _addresses(board)):
        stray = hex(strays[0])
        key = f'inputs such as "A0@{stray}"' if wanted in _ADS1115.addresses else f"address = {stray}"
        return (
            f"A chip answers at {stray}, which is another address of this part. "
            f"Change its address pin, or write {key} in the board file and flash again."
        )
    return f"The bus works: chips answer at {', '.join(map(hex, sorted(found)))}. {_ADVICE['no answer']}"


def wires(board: Board | None, part: str, problem: str) -> str:
    """Where the board file has the part."""
    words = {part, "SDA", "SCL"} if re.search("answer|bus|silent", problem) else {part}
    table = board.wiring() if board else []
    places = [f"{use} on {where}" for where, use in table if words & set(re.findall(r"[\w-]+", use))]
    return f" The board file has {'; '.join(places)}." if places else ""


def _addresses(board: Board | None) -> set[int]:
    parts = [*board.config["parts"], board.config["display"]] if board else []
    return {part["address"] for part in parts if part}
