"""One stored form for parameters, snapshots and gas models: channels, and named tables of integers.

The text is JSON. Its checksum covers the values rather than the bytes, so a file that an editor
has re-indented or re-saved still opens, and one with a changed number does not.
"""

import json

from elba_core.channel import MAX_CHANNELS, Channel
from elba_core.compat import const
from elba_core.crc import CRC_START, crc16

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

PARAMETERS = "elba-parameters"
SNAPSHOT = "elba-snapshot"
_VERSIONS = {PARAMETERS: 2, SNAPSHOT: 2}  # that this release writes; any other kind is at 1

_WORD_LIMIT = const(0x3FFFFFFF)
_RUN = const(32)  # numbers per piece of text, which bounds the heap that saving needs


class DocumentError(ValueError):
    """The text is not a whole document of the wanted kind, or is meant for other sensors."""


def latest_version(kind: str) -> int:
    return _VERSIONS.get(kind, 1)


class Document:
    def __init__(
        self,
        kind: str,
        channels: "Sequence[Channel]",
        tables: "dict[str, Sequence[int]]",
        labels: "Sequence[str]" = (),
        version: int = 0,
    ) -> None:
        self.kind = kind
        self.version = version or latest_version(kind)
        self.channels = channels
        self.tables = tables
        self.labels = labels

    def checksum(self) -> int:
        crc = CRC_START
        for value in self._values():
            text = (str(value) + ",").encode()
            crc = crc16(text, 0, len(text), crc)
        return crc

    def _values(self) -> "Iterator[object]":
        yield self.kind
        for channel in self.channels:
            yield from channel.fields()
        yield from self.labels
        for name, table in self.items():
            yield name
            yield from table

    def items(self) -> "Iterator[tuple[str, Sequence[int]]]":
        """The tables, in the order of their names."""
        for name in sorted(self.tables):
            yield name, self.tables[name]

    def pieces(self) -> "Iterator[str]":
        """The text, in short pieces on one line."""
        yield f'{{"format":"{self.kind}","version":{self.version},"crc":{self.checksum()},"channels":['
        for index, channel in enumerate(self.channels):
            yield ("," if index else "") + json.dumps(channel.fields())
        yield '],"labels":' + json.dumps(list(self.labels)) + ',"tables":{'
        for index, (name, table) in enumerate(self.items()):
            yield ("," if index else "") + '"' + name + '":['
            for start in range(0, len(table), _RUN):
                yield ("," if start else "") + ",".join([str(v) for v in table[start : start + _RUN]])
            yield "]"
        yield "}}"

    def text(self) -> str:
        return "".join(self.pieces())

    def table(self, name: str, length: int) -> "Sequence[int]":
        """The named table, which must have `length` entries."""
        table = self.tables.get(name)
        if table is None or len(table) != length:
            raise DocumentError(f"table '{name}' should hold {length} numbers")
        return table

    def require(self, kind: str, channels: "Sequence[Channel]") -> None:
        if self.kind != kind:
            raise DocumentError(f"not an {kind} file, but {self.kind!r}")
        self.require_channels(channels)

    def require_channels(self, channels: "Sequence[Channel]") -> None:
        """Refuses a document made for other sensors. A sensor that either side does not name matches."""
        same = len(channels) == len(self.channels)
        for ours, theirs in zip(channels, self.channels):
            same = same and ours.name == theirs.name
            if ours.sensor and theirs.sensor:
                same = same and (ours.sensor, ours.heater_step) == (theirs.sensor, theirs.heater_step)
        if not same:
            raise DocumentError(f"made for other sensors: {_list(self.channels)}, not {_list(channels)}")


def decode(text: "str | bytes | bytearray", kind: str) -> Document:
    """The document of this `kind` in `text`, of any version so far. Raises DocumentError with the cause."""
    either: Any = text  # MicroPython's stubs take a str or bytes, but not their union
    try:
        raw = json.loads(either)
        found, version = raw["format"], raw["version"]
    except (ValueError, KeyError, TypeError, RuntimeError):  # RuntimeError: nested too deeply
        raise DocumentError(f"not an {kind} file, or cut short") from None
    if found != kind:
        raise DocumentError(f"not an {kind} file, but {found!r}")
    if isinstance(version, str):
        raise DocumentError("damaged or edited: the version should be a number, without quotes")
    latest = latest_version(kind)
    if type(version) is not int or not 1 <= version <= latest:
        raise DocumentError(f"format version {version!r}; this release reads up to version {latest}")
    try:
        channels = [Channel(*fields) for fields in raw["channels"]]
        document = Document(kind, channels, raw["tables"], raw["labels"], version)
        whole = document.checksum() == raw["crc"] and _is_well_formed(document)
    except (KeyError, TypeError, AttributeError, ValueError):
        whole = False
    if not whole:
        raise DocumentError("damaged or edited: the checksum does not match")
    return document


def _is_well_formed(document: Document) -> bool:
    return 1 <= len(document.channels) <= MAX_CHANNELS and all(
        type(value) is int and -_WORD_LIMIT <= value <= _WORD_LIMIT
        for table in document.tables.values()
        for value in table
    )


def _list(channels: "Sequence[Channel]") -> str:
    return ", ".join([f"{c.name} ({c.sensor})" if c.sensor else c.name for c in channels])
