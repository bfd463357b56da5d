"""The demo's story: the starter board is switched on, learns a room, and is walked up to a propane leak."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from elba import boards
from elba.errors import ElbaError
from elba.link.messages import Event, Sample
from elba.virtual.board import VirtualBoard
from elba.virtual.flash import install
from elba.virtual.room import Room
from elba_core import lines

TITLE = "Elba: the starter board, simulated"

_SEED = 4
_PATIENCE_S = 1200


@dataclass(frozen=True)
class Moment:
    story: str  # what the person with the device is doing
    speed: int  # a good pace to show it at, in the board's seconds per second
    sample: Sample
    events: list[Event]  # since the moment before


def tour() -> Iterator[Moment]:
    """One moment for each sample. All but the story comes from the lines that the firmware prints."""
    starter = boards.load(boards.DEFAULT)
    room = Room(starter.config, _SEED)
    with TemporaryDirectory() as flash, VirtualBoard(starter.config, Path(flash), room) as board:
        install(Path(flash), starter.config)
        stream = _listen(board, starter)

        def scene(story: str, speed: int, until: int | Callable[[Sample], bool]) -> Iterator[Moment]:
            """Lasts so many seconds, or until a sample passes the test."""
            began_s = board.time_s
            for sample, events in stream:
                yield Moment(story, speed, sample, events)
                if board.time_s - began_s >= until if isinstance(until, int) else until(sample):
                    return
                if board.time_s - began_s > _PATIENCE_S:
                    raise ElbaError(f"the demo's board is stuck in {sample.state}: {story}")

        yield from scene("Switched on. The sensors warm up, and it learns this air.", 80, _is("air"))
        yield from scene("Ready. You walk into the boiler room.", 12, 20)
        room.air.release("propane", 4, plume=True)
        yield from scene("A propane fitting leaks, and faint puffs drift by.", 4, _is("trace"))
        room.air.release("propane", 8, ramp_s=10)
        yield from scene("A trace. There is no siren, but the tick quickens, and you follow it.", 6, 25)
        room.air.release("propane", 80, ramp_s=30, plume=True)
        yield from scene("The tick runs ever faster toward the boiler.", 4, _is("gas"))
        yield from scene("Gas, past the set point. The siren sounds and the LED flashes.", 6, 15)
        board.press()
        room.air.release("propane", 300, ramp_s=10)
        yield from scene("You press mute. The level peaks at the fitting: that is the leak.", 7, 28)
        room.air.clear()
        yield from scene("You shut the valve and air the room.", 40, lambda now: now.state != "gas")
        yield from scene("The gas has gone. The alarm stays latched until you press the button.", 5, 10)
        board.press()
        yield from scene("Acknowledged. The trace ends as the sensors recover.", 80, _is("air"))
        yield from scene("Clean air again. The log keeps it all.", 5, 8)


def _is(state: str) -> Callable[[Sample], bool]:
    return lambda sample: sample.state == state


def _listen(board: VirtualBoard, starter: boards.Board) -> Iterator[tuple[Sample, list[Event]]]:
    events: list[Event] = []
    time_ms = 0
    while True:
        board.run(starter.period_ms / 1000)
        for raw in board.read().splitlines():
            try:
                line = lines.parse(raw)
            except lines.LineError:
                continue  # the boot banner
            if line.kind == "halt":
                raise ElbaError(f"the demo's board stopped: {line.text}")
            if line.kind == "event":
                events.append(Event.parse(line))
            elif line.kind == "sample":
                sample = lines.parse_sample(line)
                time_ms += sample.elapsed_ms
                yield Sample.of(sample, tuple(starter.channels), 0, time_ms), events
                events = []
