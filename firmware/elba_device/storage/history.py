"""Reads the event log back, a few records at a time."""

import struct

from elba_core.compat import const
from elba_device.storage import files
from elba_device.storage.log import NEW, OLD, READ_BYTES, Event, Log, is_whole, read

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

# Where these lie in a record.
_ID_AT = const(3)
_WHAT_AT = const(15)


def entries(log: Log, first_id: int) -> "Iterator[tuple[list[tuple[str, object]], str] | None]":
    """Fields and text of each event from `first_id` on. None is a pause, between reads of the flash."""
    starts = {}  # a clock that was set late in a boot also dates what came before
    for event in _events(log, lambda record: record[_WHAT_AT : _WHAT_AT + 6] == b"clock\0"):
        if event:
            starts[event.boot] = int(event.detail) - event.up_s
        yield None
    sent_id = 0
    for event in _events(log, lambda record: struct.unpack_from("<I", record, _ID_AT)[0] >= first_id):
        if event and event.id > sent_id:  # one that was waiting may have been stored meanwhile
            sent_id = event.id
            yield event.fields(starts.get(event.boot)), event.detail
        else:
            yield None


def _events(log: Log, wanted: "Callable[[bytes], bool]") -> "Iterator[Event | None]":
    for path in OLD, NEW:
        offset = 0
        while offset < files.size(path):
            yield from [Event(record) for record in read(path, offset) if wanted(record) and is_whole(record)]
            yield None
            offset += READ_BYTES
    yield from [Event(record) for record in log.waiting if wanted(record)]
