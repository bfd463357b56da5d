"""Compares analog sensors' readings with their data sheets' ranges for clean air."""

from collections.abc import Iterator, Mapping

from elba.boards import Board
from elba.boards.catalogue import ANALOG_PARTS
from elba.link import wording
from elba.link.messages import Identity

_MARGIN = 4  # for humidity, age and a load that is not quite as labelled
_OFF_RANGE = (
    "If the air is clean and the sensor has been burned in, check its wire, load_ohm and divider_ohm. "
    "If it really reads so, set air_ohm in the board file, and give that file with --board."
)

Range = tuple[float, float]


def misfits(
    identity: Identity, board: Board | None, ohms: Mapping[str, int], state: str
) -> Iterator[tuple[str, str, str]]:
    """The name of each channel that is far off its range, what it reads, and what to do."""
    ranges = _ranges(identity, board)
    off = [name for name in ranges if name in ohms and not _fits(ohms[name], ranges[name])]
    for name in off:
        low, high = ranges[name]
        usual = f"{wording.ohms(low)} to {wording.ohms(high)}"
        text = f"{wording.ohms(ohms[name])} ohm; in clean air it should be {usual}"
        swapped = [
            each for each in off if _fits(ohms[name], ranges[each]) and _fits(ohms[each], ranges[name])
        ]
        if swapped:
            yield name, text, f"It reads as {swapped[0]} should, and the reverse. Swap their wires."
        elif state != "gas" and not (state == "warmup" and ohms[name] > high):  # a cold one reads high
            yield name, text, _OFF_RANGE


def _fits(ohms: float, clean: Range) -> bool:
    return clean[0] / _MARGIN <= ohms <= clean[1] * _MARGIN


def _ranges(identity: Identity, board: Board | None) -> dict[str, Range]:
    ranges = {}
    for index, channel in enumerate(identity.channels):
        part = ANALOG_PARTS.get(channel.sensor)
        if part and channel.period_ms == identity.period_ms:  # a heater's cycle moves the resistance far
            known = [*part.air_range_ohm, *([board.air_ohms[index]] if board else [])]
            ranges[channel.name] = min(known), max(known)
    return ranges
