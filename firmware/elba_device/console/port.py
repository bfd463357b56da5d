"""Whole lines in and out of the serial port, without waiting on the host."""

import select
import sys

from elba_core.compat import const
from elba_core.framing import MAX_REQUEST
from elba_core.sample import Sample, SampleWriter
from elba_device.clock import ticks_diff, ticks_ms

# The longest line takes 61 ms on the UART; to a USB host that is not reading, 200 or more.
_SLOW_WRITE_MS = const(100)
_TALKING_MS = const(200)
_BACKSPACES = const((8, 127))


class Port:
    def __init__(self, channels: int) -> None:
        self._input = sys.stdin.buffer
        self._output = sys.stdout.buffer
        poller = select.poll()
        poller.register(sys.stdin, select.POLLIN)
        self.ipoll = poller.ipoll  # yields something if there is input; unlike poll(), it allocates nothing
        self._writer = SampleWriter(channels)
        self._byte = bytearray(1)
        self.line = bytearray(MAX_REQUEST)
        self.length = 0
        self._spoiled = False
        self._stalled = False
        self._heard = 0
        self.is_talking = False  # a host that has just spoken will soon speak again
        self.quiet = False

    def send(self, line: bytes) -> None:
        self._write(line, len(line))

    def send_sample(self, sample: Sample) -> None:
        if not (self.quiet or self._stalled):
            self._write(self._writer.buffer, self._writer.format(sample))

    def _write(self, data: "bytes | bytearray", length: int) -> None:
        if not self._stalled:
            before = ticks_ms()
            self._output.write(data, length)
            self._stalled = ticks_diff(ticks_ms(), before) > _SLOW_WRITE_MS

    def receive(self, now: int) -> "bytes | None":
        """The next whole line of printable ASCII. A flood takes no more than a line's worth of each call."""
        if self.is_talking:
            self.is_talking = ticks_diff(now, self._heard) <= _TALKING_MS
        for _ in range(MAX_REQUEST + 1):
            if not (self._readable() and self._input.readinto(self._byte)):
                break
            self._stalled, self.is_talking, self._heard = False, True, now
            byte = self._byte[0]
            if byte == 10 or byte == 13:
                length = 0 if self._spoiled else self.length
                self.length, self._spoiled = 0, False
                if length:
                    return bytes(self.line[:length])
            elif byte in _BACKSPACES:
                self.length = max(0, self.length - 1)
            elif 32 <= byte < 127 and self.length < MAX_REQUEST:
                self.line[self.length] = byte
                self.length += 1
            else:
                self._spoiled = True
        return None

    def _readable(self) -> bool:
        for _ in self.ipoll(0):
            return True
        return False
