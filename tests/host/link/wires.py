"""Things to put behind a loopback port: a cable that misbehaves, and a device that follows a script."""

import queue
import threading
from contextlib import contextmanager

from elba.virtual.server import Server
from elba_core import lines


class Cable:
    """Passes each direction through a function of bytes."""

    def __init__(self, wire, down=bytes, up=bytes):
        self.wire, self.down, self.up = wire, down, up

    def write(self, data):
        self.wire.write(self.down(data))

    def read(self, timeout):
        return self.up(self.wire.read(timeout))


def splice(stage, **filters):
    cable = stage.server._wire = Cable(stage.board, **filters)
    return cable


def unplug_at(stage, marker):
    def watch(data):
        if marker not in data:
            return data
        stage.tell("unplug")
        return b""

    return watch


class Script:
    """Answers as the firmware does, and says `then` once a host has greeted it."""

    def __init__(self, then=b"", name="mq2", answers=None):
        device = dict(board=name, chip="esp32", firmware="0.1.0", micropython="1.29.0", channels=1)
        device |= dict(period_ms=500, sensitivity="normal", selftest="passed")
        channel = dict(name=name, sensor="MQ-2", heater_step=0, direction="falls", period_ms=500)
        self.answers = {"info": [("device", device, ""), ("channel", channel, "")], **(answers or {})}
        self.then = then
        self.heard = b""
        self.greeted = threading.Event()
        self._output = queue.Queue()

    def say(self, data):
        self._output.put(data)

    def write(self, data):
        self.heard += data
        for raw in data.split(b"\n"):
            if raw.startswith(b"@"):
                tag, command, *_ = lines.unseal(raw)[1:].decode().split()
                for kind, fields, text in [*self.answers.get(command, []), ("ok", {}, "")]:
                    self.say(lines.compose(kind, [("re", tag), *fields.items()], text))
                if command == "clock":
                    self.say(self.then)
                    self.greeted.set()

    def read(self, timeout):
        try:
            return self._output.get(timeout=timeout)
        except queue.Empty:
            return b""


class Babble(Script):
    """Answers anything with the same bytes."""

    def write(self, data):
        self.say(self.then)


def sample_line(number, state="air", **changes):
    fields = dict(shown=state, level=0, peak=0, bouts=0, votes="----", scores="9,9,0,-", state=state)
    fields |= dict(ohm=30_000 + number % 97, n=number, dt=500, rev=0)
    return lines.compose("sample", list((fields | changes).items()))


@contextmanager
def port_of(wire):
    with Server(wire) as server:
        yield server.port
