"""The console's wire, as `sys.stdin`, `sys.stdout` and `select`. This module also runs on MicroPython."""

from collections import deque

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .hardware import Hardware

_UNREAD_LIMIT = 1 << 15
_BYTE_US = 87  # at 115200 baud
_STALL_MS = 500  # what a write costs on USB when the host has the port open and does not read
_CTRL_C = 3


class Serial:
    POLLIN = 1

    def __init__(self, hardware: "Hardware", emit: "Callable[[bytes], None]") -> None:
        self.emit = emit
        self.stalled = False
        self.interrupts = False  # whether Ctrl-C raises KeyboardInterrupt, or is a byte like any other
        self.buffer = self
        self._hardware = hardware
        self._input: deque[int] = deque((), _UNREAD_LIMIT)  # noqa: RUF037 (MicroPython needs both)

    def host_write(self, data: bytes) -> None:
        for byte in data:
            if byte == _CTRL_C and self.interrupts:
                self._hardware.interrupted = True
            else:
                self._input.append(byte)

    def discard_input(self) -> None:
        while self._input:
            self._input.popleft()

    def write(self, data: "bytes | bytearray | str", length: "int | None" = None) -> int:
        data = data.replace("\n", "\r\n").encode() if isinstance(data, str) else bytes(data[:length])
        if self.stalled:
            self._hardware.spend(_STALL_MS)
            return 0
        self._hardware.spend(0, len(data) * _BYTE_US)
        self.emit(data)
        return len(data)

    def read(self, count: int) -> bytes:
        data = bytearray()
        while len(data) < count:
            self._hardware.check()
            if self._input:
                data.append(self._input.popleft())
            else:
                self._hardware.spend(2)
        return bytes(data)

    def readinto(self, buffer: bytearray) -> int:
        buffer[:] = self.read(len(buffer))
        return len(buffer)

    def poll(self) -> "Serial":
        return self

    def register(self, stream: object, mask: int = POLLIN) -> None:
        pass

    def ipoll(self, timeout_ms: int) -> "tuple[tuple[Serial, int], ...]":
        if timeout_ms and not self._input:
            self._hardware.spend(timeout_ms)
        return ((self, self.POLLIN),) if self._input else ()
