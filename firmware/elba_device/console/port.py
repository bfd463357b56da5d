"""Whole lines in and out of the serial port, without waiting on the host."""

import select
import sys

from elba_core.compat import const
from elba_core.lines import MAX_REQUEST, Sample, SampleWriter
from elba_device import clock

_SLOW_WRITE_MS = const(
    100
)  # the longest line takes 56 ms on the UART; a USB host that is not reading, 200 or more
_IDLE_POLL_MS = const(100)
_BUSY_POLL_MS = const(4)
_BUSY_MS = const(200)  # a host that has just spoken will soon speak again
_BACKSPACES = (8, 127)


class Port:
    def __init__(self) -> None:
        self._input = sys.stdin.buffer
        self._output = sys.stdout.buffer
        self._poller = select.poll()
        self._poller.register(sys.stdin, select.POLLIN)
        self._writer = SampleWriter()
        self._byte = bytearray(1)
        self._line = bytearray(MAX_REQUEST)
        self._length = 0
        self._spoiled = False
        self._stalled = False
        self._heard: int | None = None
        self.quiet = False

    def send(self, line: bytes) -> None:
        self._write(line, len(line))

    def send_sample(self, sample: Sample) -> None:
        if not (self.quiet or self._stalled):
            self._write(self._writer.buffer, self._writer.format(sample))

    def _write(self, data: "bytes | bytearray", length: int) -> None:
        if not self._stalled:
            before = clock.ticks_ms()
            self._output.write(data, length)
            self._stalled = clock.ticks_diff(clock.ticks_ms(), before) > _SLOW_WRITE_MS

    def wait_ms(self, now: int) -> int:
        if self._heard is not None and clock.ticks_diff(now, self._heard) > _BUSY_MS:
            self._heard = None
        return _IDLE_POLL_MS if self._heard is None else _BUSY_POLL_MS

    def receive(self, now: int) -> "bytes | None":
        """The next whole line of printable ASCII. A flood takes no more than a line's worth of each call."""
        for _ in range(MAX_REQUEST + 1):
            if not (self._readable() and self._input.readinto(self._byte)):
                break
            self._stalled = False
            self._heard = now
            byte = self._byte[0]
            if byte == 10 or byte == 13:
                length = 0 if self._spoiled else self._length
                self._length, self._spoiled = 0, False
                if length:
                    return bytes(self._line[:length])
            elif byte in _BACKSPACES:
                self._length = max(0, self._length - 1)
            elif 32 <= byte < 127 and self._length < MAX_REQUEST:
                self._line[self._length] = byte
                self._length += 1
            else:
                self._spoiled = True
        return None

    def _readable(self) -> bool:
        for _ in self._poller.ipoll(0):  # unlike poll(), this allocates nothing
            return True
        return False
