"""Plays a run of tools/runs.py through the detector, on CPython or MicroPython.

As a script, `player.py RUN` prints all that the detector shows after each action, and its last
snapshot. On MicroPython every step runs with the heap locked.
"""

import json
import sys

from elba_core import codec, parameters, snapshot
from elba_core.channel import Channel
from elba_core.compat import micropython, words
from elba_core.detector import Detector

heap_lock = getattr(micropython, "heap_lock", int)
heap_unlock = getattr(micropython, "heap_unlock", int)


class Player:
    def __init__(self, path: str) -> None:
        self._file = open(path)  # noqa: SIM115 - closed after the last action
        fields, self._sensitivity = json.loads(self._file.readline())
        self.channels = [Channel(*channel) for channel in fields]
        self.ohms = words(len(fields))
        self.status = bytearray(len(fields))
        self.detector = Detector(self.channels, self._sensitivity)

    def advance(self) -> bool:
        """Does the next action. False at the end of the run."""
        line = self._file.readline()
        if not line:
            self._file.close()
            return False
        action = json.loads(line)
        getattr(self, action[0])(*action[1:])
        return True

    def step(self, elapsed_ms: int, ohms: "list[int]", status: "list[int]", temp: int, rh: int) -> None:
        for index in range(len(ohms)):
            self.ohms[index] = ohms[index]
            self.status[index] = status[index]
        self.run_step(elapsed_ms, temp, rh)

    def run_step(self, elapsed_ms: int, temp: int, rh: int) -> None:
        heap_lock()
        try:
            self.detector.step(elapsed_ms, self.ohms, self.status, temp, rh)
            for index in range(len(self.channels)):
                self.detector.response_q12(index)
            self.detector.air_differs()
            self.detector.ready_in_s()
        finally:
            heap_unlock()

    def zero(self, force: bool) -> None:
        self.detector.zero(force)

    def load(self, text: str) -> None:
        parameters.load(self.detector, codec.decode(text, codec.PARAMETERS))

    def reload(self) -> None:
        """Loads what it has learned itself, as after a pull and a push."""
        learned = parameters.learned(self.detector)
        if learned:
            self.load(learned.text())

    def reboot(self, in_alarm: bool) -> None:
        learned = parameters.learned(self.detector)
        self.detector = Detector(self.channels, self._sensitivity)
        if learned:
            self.load(learned.text())
        if in_alarm:
            self.detector.resume_alarm()

    def restore(self) -> None:
        """Moves the whole state into a new detector."""
        text = snapshot.take(self.detector).text()
        self.detector = Detector(self.channels, self._sensitivity)
        snapshot.restore(self.detector, codec.decode(text, codec.SNAPSHOT))

    def shown(self) -> str:
        detector = self.detector
        values = [detector.state, detector.level, detector.bouts_per_min, detector.votes]
        values += [int(detector.air_differs()), int(detector.knows_air()), detector.ready_in_s()]
        values += list(detector.scores_q8()) + list(detector.faults)
        values += [detector.response_q12(index) for index in range(len(self.channels))]
        return " ".join([str(value) for value in values])


def play(path: str) -> None:
    player = Player(path)
    while player.advance():
        print(player.shown())
    print(snapshot.take(player.detector).text())


if __name__ == "__main__":
    play(sys.argv[1])
