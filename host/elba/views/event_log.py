"""The device's log, for the terminal, a pipe or a spreadsheet."""

import csv
import json
from pathlib import Path

from elba.link.messages import Event
from elba.link.wording import clock
from elba.recordings.files import replacing
from elba.text import spreadsheet_cell

_COLUMNS = ("id", "time", "boot", "up_s", "what", "level", "detail")
_UNDATED = (
    "The device has no calendar. If no computer was connected during a start, its events count from it."
)


def event_record(event: Event) -> dict[str, str | int | None]:
    return {
        "id": event.id,
        "time": event.time.isoformat() if event.time else None,
        "boot": event.boot,
        "up_s": event.up_s,
        "what": event.what,
        "level": event.level,
        "detail": event.detail,
    }


def table(events: list[Event]) -> list[str]:
    lines = [f"{event.id:5}  {_when(event):19}  {event}" for event in events]
    return [*lines, "", _UNDATED] if any(event.time is None for event in events) else lines


def json_lines(events: list[Event]) -> list[str]:
    return [json.dumps(event_record(event)) for event in events]


def export(events: list[Event], path: Path) -> None:
    with replacing(path) as file:
        rows = csv.DictWriter(file, _COLUMNS, lineterminator="\n")
        rows.writeheader()
        for event in events:
            texts = {"what": spreadsheet_cell(event.what), "detail": spreadsheet_cell(event.detail)}
            rows.writerow({**event_record(event), **texts})


def _when(event: Event) -> str:
    return f"{event.time:%Y-%m-%d %H:%M:%S}" if event.time else f"start {event.boot} + {clock(event.up_s)}"
