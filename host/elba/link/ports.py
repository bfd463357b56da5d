"""Finding the board's serial port, and opening it without resetting the board."""

import errno
import os
import sys
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self

import serial
from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from elba.errors import InputError, LinkError
from elba.link import symptoms

# The makers of the USB bridges on ESP32 boards: Silicon Labs, WCH, FTDI, and Espressif itself.
_BOARD_VENDORS = {0x10C4, 0x1A86, 0x0403, 0x303A}
_WRITE_TIMEOUT_S = 5
_HEARD_BYTES = 16_384
_SETTLE_S = 0.5
REPL_TIMEOUT_S = 15
REAPPEAR_S = 20

if sys.platform == "win32":
    PORT_ERRORS: tuple[type[Exception], ...] = (OSError,)
else:
    import termios

    # pyserial lets the second through when a port vanishes, and it is no OSError.
    PORT_ERRORS: tuple[type[Exception], ...] = (OSError, termios.error)


class LinkLost(LinkError):
    """The port went away, or the board stopped answering, in the middle of a conversation."""


class NotReading(LinkLost):
    """A chip's own USB port takes no more, since the program on it does not read."""


def find_port(given: str | None = None) -> str:
    """`given`, or else ELBA_PORT, or else the one port that looks like a board."""
    if given := given or os.environ.get("ELBA_PORT"):
        return given
    usb = [port for port in list_ports.comports() if port.vid is not None]
    likely = [port for port in usb if port.vid in _BOARD_VENDORS] or usb
    if not likely:
        raise LinkError(
            "no board found. Plug it in with a USB cable that carries data, name it with --port, "
            "or try Elba without one: elba virtual"
        )
    if len(likely) > 1:
        raise InputError("several ports could be the board; choose one:\n" + "\n".join(map(_choice, likely)))
    return likely[0].device


def _choice(port: ListPortInfo) -> str:
    return f"  --port {port.device}  ({port.description})"


class Locator:
    """Follows one board through resets.

    A chip's own USB port vanishes in a reset, and may come back as another device under another name.
    What stays is the USB socket that it is plugged into.
    """

    def __init__(self, given: str | None) -> None:
        self._given = given
        self.name = find_port(given)
        names = self.name, os.path.realpath(self.name)
        self._socket = next((_socket(port) for port in list_ports.comports() if port.device in names), "")

    def find(self) -> str:
        """The port's present name. Waits for it to come back."""
        deadline = time.monotonic() + REAPPEAR_S
        while not (name := self._look()):
            if time.monotonic() > deadline:
                raise LinkError(f"{self.name} has not come back after a reset. Plug the board in again")
            time.sleep(_SETTLE_S)
        self.name = name
        return name

    def _look(self) -> str:
        if not self._socket:
            with suppress(LinkError):
                return find_port(self._given)
            return ""
        names = [port.device for port in list_ports.comports() if _socket(port) == self._socket]
        return self.name if self.name in names else min(names, default="")


def _socket(port: ListPortInfo) -> str:
    return (port.location or "").partition(":")[0]  # what follows is the device's own interface


class _Transport(SerialTransport):  # type: ignore[misc]
    heard = b""
    runs_micropython = False

    def hear(self, data: bytes) -> bytes:
        if data:
            self.heard = (self.heard + data)[-_HEARD_BYTES:]
            self.runs_micropython = self.runs_micropython or symptoms.runs_micropython(self.heard)
        return data

    def read_until(
        self,
        min_num_bytes: int,
        ending: bytes,
        timeout: float | None = None,
        data_consumer: Callable[[bytes], None] | None = None,
        timeout_overall: float | None = None,
    ) -> bytes:
        # Most of mpremote's waits end only on silence, and a board that has reset talks for ever.
        limit_s = timeout_overall or REPL_TIMEOUT_S
        return self.hear(super().read_until(min_num_bytes, ending, limit_s, data_consumer, limit_s))


class Port:
    """An open port.

    mpremote opens and closes it, since it knows in which order DTR and RTS must move for the board
    not to reset.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        try:
            self.transport = _Transport(name, timeout=0)
        except (TransportError, *PORT_ERRORS):
            raise LinkError(_why_closed(name)) from None
        except ValueError as error:
            raise InputError(f"--port {name}: {error}") from None
        self._serial: serial.Serial = self.transport.serial
        self._close = weakref.finalize(self, _close, self.transport)  # an untidy close can reset it too
        with self._guarded():
            self._serial.write_timeout = _WRITE_TIMEOUT_S

    @property
    def heard(self) -> bytes:
        """The last few kilobytes that came, in which to look for symptoms."""
        return self.transport.heard

    @property
    def runs_micropython(self) -> bool:
        """Whether anything that came since it was opened has shown that."""
        return self.transport.runs_micropython

    def forget(self) -> None:
        """What was heard so far says nothing about what runs from now on."""
        self.transport.heard = b""

    def read(self) -> bytes:
        """What has arrived; does not wait."""
        with self._guarded():
            return self.transport.hear(self._serial.read(4096))

    def write(self, data: bytes) -> None:
        with self._guarded():
            self._serial.write(data)

    @contextmanager
    def blocking(self) -> Iterator[None]:
        """Makes reads wait, as mpremote expects them to."""
        with self._guarded():
            self._serial.timeout = REPL_TIMEOUT_S
        try:
            yield
        finally:
            with suppress(*PORT_ERRORS):
                self._serial.timeout = 0

    def lost(self, cause: Exception) -> LinkLost:
        if isinstance(cause, serial.SerialTimeoutException):
            return NotReading(f"whatever runs on {self.name} does not read from it")
        return LinkLost(f"lost the link to {self.name}: it was unplugged or reset, or another program has it")

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except PORT_ERRORS as error:
            raise self.lost(error) from None


def _close(transport: _Transport) -> None:
    with suppress(*PORT_ERRORS):
        transport.close()
    transport.serial.close()  # mpremote does not get this far if the board is gone


def _why_closed(name: str) -> str:
    """mpremote drops the cause of a failure to open, so this asks pyserial for it."""
    try:
        serial.serial_for_url(name, exclusive=True).close()
    except PORT_ERRORS as error:
        return explain(name, OSError(*error.args))
    return f"{name} is not ready; try again"


def explain(name: str, error: OSError) -> str:
    """What to do about pyserial's `error`. On Windows, the cause is only in its text."""
    if "://" in name:
        return f"nothing answers at {name}. Is `elba virtual` running, and is this the address it printed?"
    if error.errno in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return f"{name} is busy. Close the program that has it open: a serial terminal, Thonny, another elba"
    if error.errno == errno.EACCES:
        return (
            f"no permission to open {name}. Join the group that owns it, and log in again: "
            "sudo usermod -aG dialout $USER (uucp on Arch Linux)"
        )
    if error.errno == errno.ENOENT or "FileNotFoundError" in str(error):
        return f"there is no port {name}. Check the cable, or leave out --port to have the board found"
    return f"{name} is not a serial port that can be opened: {error}"
