"""Files on a board, through mpremote's raw REPL. The firmware is stopped meanwhile."""

import io
import re
import time
from ast import literal_eval
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from struct import error as StructError

import serial
from mpremote.transport import TransportError, TransportExecError

from elba.errors import LinkError
from elba.link import symptoms
from elba.link.ports import PORT_ERRORS, LinkLost, Port

ENTER_TIMEOUT_S = 3
BOOT_PY_S = 15  # long enough for one that joins a network
_ENTER_TRIES = 2
_RAW_BANNER = b"raw REPL; CTRL-B to exit\r\n"
_CHUNK_BYTES = 4096  # a block of the file system
_BATCH = 12
_FULL = re.compile(r"OSError: (28|.*ENOSPC)")

# Runs on the board. Feeding the watchdog starts it too, so a board that we abandon restarts by itself.
_HELPERS = """\
import binascii, hashlib, machine, os, sys
def feed():
    machine.WDT(timeout=60000).feed()
def blocks(path):
    with open(path, 'rb') as file:
        while block := file.read(512):
            yield block
def survey(path):
    feed()
    try:
        mode = os.stat(path)[0]
    except OSError:
        return
    if mode & 0x4000:
        print('-', path)
        for name in os.listdir(path):
            survey(path + '/' + name)
    else:
        digest = hashlib.sha256()
        for block in blocks(path):
            digest.update(block)
        print(binascii.hexlify(digest.digest()).decode(), path)
def put(path, mode, text):
    with open(path, mode) as file:
        file.write(binascii.a2b_base64(text))
def get(path):
    for block in blocks(path):
        print(binascii.b2a_base64(block).decode().strip())
def copy(source, target):
    feed()
    with open(target, 'wb') as file:
        for block in blocks(source):
            file.write(block)
"""
_FACTS = """\
import os, sys
about = sys.implementation
print((tuple(about.version)[:3], os.uname().machine, getattr(about, '_mpy', 0), 'slot' in os.listdir('.')))
"""

FOLDER = "-"  # in a survey, in place of a file's SHA-256


class NoRepl(LinkError):
    """No MicroPython answers."""


class Garbled(LinkLost):
    """The conversation went wrong, through noise or a reset. It can be begun again."""


@dataclass(frozen=True)
class Runtime:
    version: tuple[int, ...]
    machine: str  # such as "Generic ESP32S3 module with ESP32-S3"
    mpy: int  # which compiled files it loads; 0 for none
    has_elba: bool

    @property
    def chip_name(self) -> str:
        return self.machine.rpartition(" with ")[2]


class Repl:
    def __init__(self, port: Port) -> None:
        self._port = port
        self._prepared = False

    def runtime(self) -> Runtime:
        """Works on any MicroPython, however old, and leaves no trace on it."""
        with self._talking():
            version, machine, mpy, has_elba = literal_eval(self._port.transport.exec(_FACTS).decode())
            return Runtime(tuple(map(int, version)), str(machine), int(mpy), bool(has_elba))

    def unique_id(self) -> str:
        """The chip's factory address, which no erase changes."""
        said = self._run("print(binascii.hexlify(machine.unique_id()).decode())")
        with self._talking():
            return bytes.fromhex(said).hex()

    def survey(self, *paths: str) -> dict[str, str]:
        """The SHA-256 of each file in or below `paths`; each folder stands before what it holds."""
        said = self._run(*(f"survey({path!r})" for path in paths))
        return {path: digest for digest, _, path in (line.partition(" ") for line in said.splitlines())}

    def read(self, path: str) -> bytes:
        said = self._run(f"get({path!r})")
        with self._talking():
            return b"".join(map(b64decode, said.split()))

    def write(self, path: str, data: bytes, progress: Callable[[int], None] = lambda sent: None) -> None:
        # As base64, compiled code takes half the time on the wire that mpremote's own copy needs.
        for at in range(0, len(data) or 1, _CHUNK_BYTES):
            chunk = data[at : at + _CHUNK_BYTES]
            self._run(f"put({path!r}, {'ab' if at else 'wb'!r}, {b64encode(chunk)!r})")
            progress(len(chunk))

    def copy(self, pairs: list[tuple[str, str]]) -> None:
        """From each first path to the second."""
        self._run_each([f"copy({source!r}, {target!r})" for source, target in pairs])

    def rename(self, source: str, target: str) -> None:
        self._run(f"os.rename({source!r}, {target!r})")

    def make_folders(self, paths: list[str]) -> None:
        self._run_each([f"os.mkdir({path!r})" for path in paths])

    def remove(self, surveyed: dict[str, str]) -> None:
        verbs = {path: "rmdir" if digest == FOLDER else "remove" for path, digest in surveyed.items()}
        self._run_each([f"os.{verb}({path!r})" for path, verb in reversed(verbs.items())])

    def _run_each(self, statements: list[str]) -> None:
        """In batches that the slowest flash gets through before we stop waiting."""
        for start in range(0, len(statements), _BATCH):
            self._run(*statements[start : start + _BATCH])

    def _run(self, *statements: str) -> str:
        code = "\n".join(["" if self._prepared else _HELPERS, "feed()", *statements])
        with self._talking():
            said: bytes = self._port.transport.exec(code)
            self._prepared = True
            return said.decode()

    @contextmanager
    def _talking(self) -> Iterator[None]:
        name = self._port.name
        try:
            with _hushed():
                yield
        except TransportExecError as error:
            cause = error.error_output.strip().rpartition("\n")[2]
            if _FULL.match(cause):
                raise LinkError("the board's flash is full. Remove some of your own files from it") from None
            raise Garbled(f"the board on {name} reports {cause}") from None
        except (TransportError, StructError, SyntaxError, TypeError, ValueError):
            raise Garbled(f"the board on {name} stopped answering sensibly: noise, or a reset") from None
        except PORT_ERRORS as error:
            raise self._port.lost(error) from None


@contextmanager
def raw_repl(port: Port) -> Iterator[Repl]:
    """Stops whatever the board runs, and starts its main.py afterwards, whatever happens."""
    try:
        with port.blocking():
            _enter(port)
            yield Repl(port)
    finally:
        with suppress(LinkLost):
            start_main(port)


def start_main(port: Port) -> None:
    """A soft reset from any mode of the REPL. Unlike a hard one, it keeps a native USB port open."""
    port.write(b"\x03")
    time.sleep(0.1)  # an interrupt discards the input that is waiting
    port.write(b"\x02\x04")


def _enter(port: Port) -> None:
    try:
        if _interrupt(port) and _soft_reset(port):
            return
    except serial.SerialTimeoutException:
        pass
    except LinkError:  # which is an OSError too
        raise
    except PORT_ERRORS as error:
        raise port.lost(error) from None
    if port.runs_micropython:  # so it is no bare chip, and is not to be erased
        raise Garbled(f"MicroPython runs on {port.name}, but its prompt cannot be reached")
    if symptoms.browned_out(port.heard):
        raise LinkError(symptoms.BROWN_OUT)
    raise NoRepl(f"no MicroPython answers on {port.name}")


def _interrupt(port: Port) -> bool:
    for _ in range(_ENTER_TRIES):  # a board that is booting misses the first
        with suppress(TransportError), _hushed():
            port.transport.enter_raw_repl(soft_reset=False, timeout_overall=ENTER_TIMEOUT_S)
            return True
    return False


def _soft_reset(port: Port) -> bool:
    """Frees the heap. MicroPython runs boot.py then, even in the raw REPL."""

    def arrives(text: bytes, within_s: float) -> bool:
        return port.transport.read_until(1, text, timeout_overall=within_s).endswith(text)

    port.write(b"\x04")
    if not arrives(b"soft reboot\r\n", ENTER_TIMEOUT_S):
        return False
    if arrives(_RAW_BANNER, BOOT_PY_S):
        return True
    port.write(b"\x03")
    if arrives(b'File "boot.py"', ENTER_TIMEOUT_S):
        raise LinkError(
            "the board's own boot.py does not finish, so Elba could never start. Keep a copy, and remove it: "
            "mpremote resume cp :boot.py . + rm :boot.py"
        )
    return False


def _hushed() -> redirect_stdout[io.StringIO]:
    """mpremote prints what it did not expect."""
    return redirect_stdout(io.StringIO())
