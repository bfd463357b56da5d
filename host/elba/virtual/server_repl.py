"""MicroPython's REPL for the virtual board, as far as mpremote and a curious person need it.

The exchanges follow shared/runtime/pyexec.c in MicroPython.
"""

from typing import Protocol

_RAW, _FRIENDLY, _CANCEL, _END, _PASTE = 1, 2, 3, 4, 5  # Ctrl-A to Ctrl-E
_BANNER = b"\r\nElba's virtual board. Ctrl-D starts the firmware.\r\n>>> "
_RAW_BANNER = b"raw REPL; CTRL-B to exit\r\n>"
_REBOOT = b"MPY: soft reboot\r\n"
_WINDOW = 8192  # bytes that the host may paste before it must hear from us


class Runtime(Protocol):
    def read_byte(self) -> int: ...

    def write(self, data: bytes, /) -> object: ...

    def execute(self, source: bytes, /) -> str: ...

    def soft_reset(self) -> None: ...


def shell(runtime: Runtime) -> None:
    """Returns when the board should start main.py again."""
    runtime.write(_BANNER)
    line = bytearray()
    while (byte := runtime.read_byte()) != _END or line:
        if byte >= 32 and byte != 127:
            line.append(byte)
            runtime.write(bytes([byte]))
        elif byte in (8, 127) and line:
            line.pop()
            runtime.write(b"\b \b")
        elif byte in (_CANCEL, 13):
            runtime.write(b"\r\n")
            if byte == 13 and line:
                runtime.write(_terminal_text(runtime.execute(bytes(line))))
            line.clear()
            runtime.write(b">>> ")
        elif byte in (_RAW, _FRIENDLY) and not line:
            if byte == _RAW:
                _raw(runtime)
            runtime.write(_BANNER)
    runtime.write(b"\r\n" + _REBOOT)


def _raw(runtime: Runtime) -> None:
    runtime.write(b"\r\n" + _RAW_BANNER)
    code = bytearray()
    while (byte := runtime.read_byte()) != _FRIENDLY:
        if byte == _RAW and code == bytes([_PASTE]) + b"A":
            _paste(runtime)
        elif byte == _RAW:
            runtime.write(_RAW_BANNER)
        elif byte == _END and code:
            runtime.write(b"OK")
            _finish(runtime, runtime.execute(bytes(code)))
        elif byte == _END:
            runtime.write(b"OK\r\n" + _REBOOT)
            runtime.soft_reset()
            runtime.write(_RAW_BANNER)
        elif byte != _CANCEL:
            code.append(byte)
            continue
        code.clear()


def _paste(runtime: Runtime) -> None:
    runtime.write(b"R\x01" + _WINDOW.to_bytes(2, "little"))
    code = bytearray()
    while (byte := runtime.read_byte()) not in (_CANCEL, _END):
        code.append(byte)
        if len(code) % _WINDOW == 0:
            runtime.write(b"\x01")
    runtime.write(b"\x04")
    _finish(runtime, runtime.execute(bytes(code)) if byte == _END else "KeyboardInterrupt: \n")


def _finish(runtime: Runtime, traceback: str) -> None:
    runtime.write(b"\x04" + _terminal_text(traceback) + b"\x04>")


def _terminal_text(text: str) -> bytes:
    return "".join(f"{line}\r\n" for line in text.splitlines()).encode()
