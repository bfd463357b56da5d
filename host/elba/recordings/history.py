"""Home Assistant's history download: one row for each change of one entity's state."""

from collections import defaultdict
from datetime import datetime
from itertools import chain

from elba.errors import InputError
from elba.recordings.dates import from_iso
from elba.recordings.headings import key
from elba.recordings.rows import BLOCK_ROWS, Row
from elba.recordings.source import Oddity, Source
from elba.recordings.table import Table

_COLUMNS = ("entity_id", "state", "last_changed")
_MAX_ENTITIES = 100
_SAMPLED = 100  # rows of each entity, to work out what it holds


def is_history(table: Table) -> bool:
    return set(_COLUMNS) <= set(map(key, table.names))


def by_entity(table: Table, source: Source) -> Table:
    """The same rows in order of time, with a column for each entity."""
    source.kind = "Home Assistant history"
    entity_at, state_at, time_at = map([key(name) for name in table.names].index, _COLUMNS)
    rows = table.all_rows()
    changes = sorted(
        (stamp, " ".join(row[entity_at].split()), row[state_at] or "unknown")
        for row in rows
        if (stamp := from_iso(row[time_at]))
    )
    if not changes:
        raise InputError("'last_changed' holds no ISO times, as Home Assistant writes them")
    source.counts[Oddity.SKIPPED] += len(rows) - len(changes)
    samples: dict[str, list[tuple[datetime, str, str]]] = defaultdict(list)
    for change in changes:
        if len(samples[change[1]]) < _SAMPLED:
            samples[change[1]].append(change)
    if len(samples) > _MAX_ENTITIES:
        raise InputError(f"it has more than the limit of {_MAX_ENTITIES:,} entities")
    places = {entity: place for place, entity in enumerate(sorted(samples), start=1)}

    def widen(change: tuple[datetime, str, str]) -> Row:
        stamp, entity, state = change
        row = [stamp.isoformat(), *[""] * len(places)]
        row[places[entity]] = state
        return row

    head = [widen(change) for change in sorted(chain.from_iterable(samples.values()))]
    starts = range(0, len(changes), BLOCK_ROWS)
    blocks = ([widen(change) for change in changes[start : start + BLOCK_ROWS]] for start in starts)
    return Table(["last_changed", *places], head, blocks, table.numbers)
