"""Documents to and from the running firmware, in acknowledged chunks."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import TypeVar

from elba.errors import InputError, LinkError
from elba.link.console import Console, Refused
from elba_core import lines
from elba_core.lines import Line

_T = TypeVar("_T")
_ATTEMPTS = 3


def download(console: Console, name: str, begun: Callable[[Line], None] = lambda ok: None) -> str:
    """The text of the device's document `name`. `begun` hears the answer to `get` as soon as it comes."""

    def attempt() -> str:
        begun(console.ask(f"get {name}").ok)
        data = b""
        while chunk := b64decode(console.ask(f"read {len(data)}").ok.text):
            data += chunk
            if len(data) > lines.MAX_TRANSFER:
                raise lines.LineError("no end")
        return data.decode()

    return _persist(console, attempt)


def upload(console: Console, name: str, text: str) -> None:
    """Sends `text` as the document `name`, which the device then checks, stores and uses."""
    data = text.encode()
    if len(data) > lines.MAX_TRANSFER:
        raise InputError(f"it takes {len(data):,} bytes, and a device accepts {lines.MAX_TRANSFER:,}")

    def attempt() -> None:
        console.ask(f"put {name} {len(data)}")
        for at in range(0, len(data), lines.CHUNK):
            console.ask(f"write {at} {b64encode(data[at : at + lines.CHUNK]).decode()}")
        console.ask("commit")

    _persist(console, attempt)


def _persist(console: Console, attempt: Callable[[], _T]) -> _T:
    """Starts again if the device has lost track of the transfer, as it does in a reset."""
    for _ in range(_ATTEMPTS):
        try:
            return attempt()
        except Refused as refusal:
            if refusal.code != "transfer":
                raise
        except ValueError:  # not base64, or not text
            continue
    raise LinkError(
        f"the transfer broke off {_ATTEMPTS} times. Does the device on {console.port.name} reset?"
    )
