"""A recording in a few lines of text."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from elba.recordings.recording import Recording
from elba.recordings.source import Source, duration
from elba.recordings.units import PSEUDO, Values
from elba_core.channel import FRESH, OPEN, STATUS_NAMES

_LISTED_LABELS = 12
_LEAST_TO_JUDGE = 10  # readings, before a channel that never changes is called dead


def summarise(recording: Recording) -> list[str]:
    source = recording.source or Source()
    first_s, last_s = recording.time_s[[0, -1]]
    step_s = source.usual_step_s()
    facts = [
        ("Format", "Elba recording" if source.native else source.kind),
        ("Rows", f"{len(recording):,}"),
        ("Time", source.time),
        ("Start", source.start),
        ("Span", f"{duration(last_s - first_s)}, from {first_s:.12g} to {last_s:.12g} s"),
        ("Rate", f"{1 / step_s:.3g} Hz, every {duration(step_s)}" if step_s else ""),
        ("Temperature", _climate(source.extras.get("temperature"), recording.temp_c, "C")),
        ("Humidity", _climate(source.extras.get("humidity"), recording.rh_pct, "%")),
        ("Labels", _words(recording.labels, "unlabelled")),
        ("Siren", _words(recording.siren, "unlabelled")),
        ("Device", _words(recording.device_state, "unknown")),
        ("Commands", _tally(Counter(command.action for command in recording.commands))),
        ("Not used", ", ".join(source.unused)),
    ]
    notes = source.notes() or ["nothing odd: no gaps, missing values or backward times"]
    facts += [("" if index else "Found", note) for index, note in enumerate(notes)]
    return [f"{name:<13}{text}" for name, text in facts if text] + ["", *_channels(recording, source)]


def _climate(column: str | None, values: Values | None, unit: str) -> str:
    if values is None:
        return ""
    if np.isnan(values).all():
        return f"{column}, which has no readings"
    missing = int(np.isnan(values).sum())
    text = f"{column}, {np.nanmin(values):.1f} to {np.nanmax(values):.1f} {unit}"
    return text + (f", none in {missing:,} of the rows" if missing else "")


def _words(column: NDArray[np.object_] | None, blank: str) -> str:
    if column is None or not any(column):
        return ""
    return _tally(Counter(word or blank for word in column))


def _tally(counts: Counter[str]) -> str:
    text = ", ".join(f"{name} ({count:,})" for name, count in counts.most_common(_LISTED_LABELS))
    return text + (f" and {len(counts) - _LISTED_LABELS:,} more" if len(counts) > _LISTED_LABELS else "")


def _channels(recording: Recording, source: Source) -> list[str]:
    rows = [["Channel", "Unit", "Readings", "Lowest ohm", "Median", "Highest", ""]]
    units = [unit for _, unit in source.columns] or ["ohm"] * len(recording.channels)
    for index, (channel, unit) in enumerate(zip(recording.channels, units, strict=True)):
        status = recording.status[:, index]
        ohms = recording.ohms[status == FRESH, index]
        spread = [f"{value:,.0f}" for value in np.percentile(ohms, [0, 50, 100])] if len(ohms) else ["-"] * 3
        tally = np.bincount(status)
        remarks = [
            f"{count:,} {STATUS_NAMES[code]}" for code, count in enumerate(tally) if count and code >= OPEN
        ]
        if not len(ohms):
            remarks.insert(0, "dead: no readings")
        elif len(ohms) >= _LEAST_TO_JUDGE and ohms.min() == ohms.max():
            remarks.insert(0, "dead: never changes")
        elif len(ohms) >= _LEAST_TO_JUDGE and 2 * (stuck := int((ohms == ohms.min()).sum())) > len(ohms):
            remarks.insert(0, f"saturated or stuck in {stuck / len(ohms):.0%}")
        name = f"{channel.name} ({channel.sensor})" if channel.sensor else channel.name
        rows.append([name, unit, f"{len(ohms):,}", *spread, ", ".join(remarks)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>>>><", widths, strict=True))
        for row in rows
    ]
    if pseudo := [unit for unit in PSEUDO if unit in units]:
        lines.append(f"The {' and '.join(pseudo)} channels show the pseudo-ohms that the detector is given.")
    return [line.rstrip() for line in lines]
