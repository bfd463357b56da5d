"""Decides which columns are gas channels, in which unit, and which hold the climate and the label."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from elba.errors import InputError
from elba.recordings.headings import Heading, Role, choose, key, listing
from elba.recordings.numbers import unit_beside
from elba.recordings.options import NONE, UNITS, ReadOptions, items
from elba.recordings.table import Table
from elba.recordings.units import NEED_A_BOARD, OHMS_PER, PPM_PER, unit_named
from elba_core.channel import EITHER, FALLS, MAX_CHANNELS, Channel

if TYPE_CHECKING:
    from elba.boards import Circuit

_RESISTANCE = re.compile(r"(^|_)(resistance|res|rs|gasresistance)($|_)|^bme.*gas$")
_LEAST_PLAIN_OHMS = 1000  # a resistance with no unit that reads less may well be in kilohms


@dataclass
class Input:
    """A column that is a gas channel."""

    column: int
    channel: Channel
    unit: str
    beside: str  # the unit as it stands in each cell, if it does
    circuit: "Circuit | None" = None


def find_inputs(table: Table, headings: list[Heading], taken: list[int], options: ReadOptions) -> list[Input]:
    """The gas channels, among the columns that are not `taken`."""
    if options.channels is not None:
        chosen = choose(items(options.channels), headings, "--channels")
    else:
        chosen = [(index, headings[index].name) for index in _likely(table, headings, taken)]
    if not 1 <= len(chosen) <= MAX_CHANNELS:
        raise InputError(
            f"{len(chosen)} columns could be gas channels, and the limit is {MAX_CHANNELS}: "
            "choose with --channels"
        )
    for name, count in Counter(name for _, name in chosen).items():
        if count > 1:
            raise InputError(
                f"{count} channels are called '{name}': rename them with --channels NAME=NUMBER,..."
            )
    units = _units(table, headings, [index for index, _ in chosen], options)
    inputs = [
        Input(
            index,
            Channel(name, direction=FALLS if unit in PPM_PER else EITHER),
            unit,
            unit_beside(table.sample(index)),
        )
        for (index, name), unit in zip(chosen, units, strict=True)
    ]
    _wire(inputs, options)
    return inputs


def _likely(table: Table, headings: list[Heading], taken: list[int]) -> list[int]:
    free = [index for index in range(len(headings)) if index not in taken]
    own = [index for index in free if headings[index].is_own_channel]
    if own and any(heading.is_own_time for heading in headings):
        return own
    if not table.headed and len(free) > 1:
        raise InputError(
            "the columns have no names: give the gas channels' numbers with --channels, and --unit"
        )
    likely = [
        index
        for index in free
        if headings[index].role is Role.UNKNOWN
        and (table.holds_numbers(index) or (headings[index].unit and not table.sample(index)))
        and (headings[index].unit not in (None, "count") or not _is_counter(table, index))
    ]
    if not likely:
        raise InputError("no column is clearly a MOX sensor: choose with --channels, and give their --unit")
    # Where some columns are headed as resistances, one with no unit is something else.
    if any(headings[index].unit in OHMS_PER for index in likely):
        likely = [index for index in likely if _stated_unit(table, headings[index], index)]
    if len({_kind(table, headings[index], index) for index in likely}) > 1:
        names = ", ".join(f"'{headings[index].text}'" for index in likely[:MAX_CHANNELS])
        raise InputError(f"{names} are not all of one kind: choose with --channels, and give their --unit")
    return likely


def _kind(table: Table, heading: Heading, column: int) -> str | None:
    unit = _stated_unit(table, heading, column)
    return "ohm" if unit in OHMS_PER or (unit is None and _is_resistance(heading)) else unit


def _is_counter(table: Table, column: int) -> bool:
    """Whether the column counts rows, or is a switch."""
    values = table.numbers.column(table.sample(column))
    steps = np.diff(values)
    if len(values) < 5:
        return False
    return set(values.tolist()) == {0, 1} or bool(steps[0] > 0 and (steps == steps[0]).mean() > 0.9)


def _is_resistance(heading: Heading) -> bool:
    return _RESISTANCE.search("_".join(heading.words)) is not None


def _stated_unit(table: Table, heading: Heading, column: int) -> str | None:
    cells = table.sample(column)
    unit = unit_named(unit_beside(cells)) or heading.unit
    if "sraw" in heading.words or (unit == "raw" and "sgp" in heading.words):
        return "tick"
    if unit is None and _is_resistance(heading) and cells:
        plain = (table.numbers.column(cells) >= _LEAST_PLAIN_OHMS).mean() > 0.5
        return "ohm" if plain else None
    return unit if unit in UNITS else None


def _units(table: Table, headings: list[Heading], columns: list[int], options: ReadOptions) -> list[str]:
    given = items(options.unit)
    for text in given:
        if unit_named(text) not in UNITS:
            raise InputError(f"--unit is one of {', '.join(UNITS)}, not '{text}'")
    if len(given) not in (0, 1, len(columns)):
        raise InputError(
            f"--unit has {len(given)} entries for {len(columns)} channels: give one, or one each"
        )
    if given:
        return [unit_named(text) or text for text in given] * (len(columns) // len(given))
    units = {index: _stated_unit(table, headings[index], index) for index in columns}
    if unknown := [f"'{headings[index].text}'" for index, unit in units.items() if unit is None]:
        raise InputError(
            f"no unit is stated for {', '.join(unknown)}: give --unit ({', '.join(UNITS)}; "
            "raw is any uncalibrated signal), and --channels if these are not the gas channels"
        )
    # With a board at hand, a column that calls itself raw holds that board's counts.
    return ["count" if units[index] == "raw" and options.board else units[index] or "" for index in columns]


def _wire(inputs: list[Input], options: ReadOptions) -> None:
    """Gives each voltage the circuit of the board's channel that has its name, or else its place."""
    analog = [each for each in inputs if each.unit in NEED_A_BOARD]
    if not analog:
        return
    board = options.wiring
    if board is None:
        raise InputError(
            f"'{analog[0].channel.name}' is in {analog[0].unit}s: give the circuit with --board, "
            "or --unit raw to use the signal as it is"
        )
    by_key = {key(name).replace("_", ""): name for name in board.circuits}
    names = [by_key.get(key(each.channel.name).replace("_", "")) for each in analog]
    if not any(names) and len(analog) == len(board.circuits):
        names = list(board.circuits)
    for each, name in zip(analog, names, strict=True):
        if name is None:
            raise InputError(
                f"'{each.channel.name}' is none of the board's analog channels "
                f"({', '.join(board.circuits)}): say which it is with --channels NAME=COLUMN,..."
            )
        known = next(channel for channel in board.channels if channel.name == name)
        each.channel = Channel(name, known.sensor, known.heater_step, known.direction)
        each.circuit = board.circuits[name]


def find_extra(
    role: Role, given: str | None, option: str, headings: list[Heading], inputs: list[Input]
) -> int | None:
    """The column for the temperature, the humidity or the label: of several, the gas sensor's own."""
    if given is not None:
        return None if given.casefold() == NONE else choose([given], headings, option)[0][0]
    channels = {each.column for each in inputs}
    maker = headings[inputs[0].column].words[:1]
    found = [
        index
        for index, heading in enumerate(headings)
        if heading.role is role and index not in channels and not heading.is_own_channel
    ]
    return min(found, key=lambda index: headings[index].words[:1] != maker, default=None)


def unclear(problems: list[str], table: Table, headings: list[Heading]) -> InputError:
    """One error for all that the user has to settle."""
    if not table.headed:
        problems = [*problems, "The first row is " + listing(table.head[0])]
    elif not any("The columns are" in problem for problem in problems):
        problems = [*problems, "The columns are " + listing([heading.text for heading in headings])]
    return InputError("\n".join(problems))
