"""A detector's whole state. One that restores it goes on exactly as the first does.

The state is every number and table of numbers in the detector's parts, unless its name begins with an
underscore. Whoever changes those, or what they mean, must raise the snapshot's version in codec.py.
"""

from elba_core.codec import SNAPSHOT, Document, DocumentError, latest_version
from elba_core.compat import TYPE_CHECKING
from elba_core.fixed import copy, fill

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from elba_core.detector import Detector

_NUMBERS = (int, bool)  # on MicroPython a bool is no int


def take(detector: "Detector") -> Document:
    return Document(SNAPSHOT, detector.channels, {name: copy(table) for name, table in tables(detector)})


def tables(detector: "Detector") -> "Iterator[tuple[str, Sequence[int]]]":
    """The state as it is now, in the order of the tables' names. The detector's own are not copied."""
    for table, owners, name in _state([detector], ""):
        values = [getattr(owner, name) for owner in owners]
        yield table, values if isinstance(values[0], _NUMBERS) else values[0]


def is_current(document: Document) -> bool:
    """Whether this release's detector can go on from it."""
    return document.version == latest_version(SNAPSHOT)


def restore(detector: "Detector", document: Document) -> None:
    document.require(SNAPSHOT, detector.channels)
    if not is_current(document):
        raise DocumentError(f"made by the detector of another release (snapshot version {document.version})")
    for table, owners, name in _state([detector], ""):
        value = getattr(owners[0], name)
        if isinstance(value, _NUMBERS):
            for owner, number in zip(owners, document.table(table, len(owners))):
                setattr(owner, name, type(value)(number))
        else:
            fill(value, document.table(table, len(value)))


def _state(owners: "list[Any]", prefix: str) -> "Iterator[tuple[str, list[Any], str]]":
    """Each table's name, with the parts that hold it and its name there. Tracks share their tables."""
    for name in sorted(owners[0].__dict__):
        value = getattr(owners[0], name)
        if name == "tracks":
            yield from _state(value, "track.")
        elif name == "channels" or name.startswith("_"):
            continue
        elif hasattr(value, "__dict__"):
            yield from _state([getattr(owner, name) for owner in owners], prefix + name + ".")
        else:
            yield prefix + name, owners, name
