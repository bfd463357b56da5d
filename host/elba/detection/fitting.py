"""Fits the detector's parameters to recordings."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from elba.detection.fit_air import fit_air
from elba.detection.fit_gas import fit_gas
from elba.detection.spans import Spans, select
from elba.errors import InputError
from elba.recordings.reader import as_recording
from elba.recordings.recording import Recording
from elba_core.codec import PARAMETERS, Document, DocumentError


def fit(
    recordings: Recording | str | Path | Sequence[Recording | str | Path] | Mapping[str, Recording],
    air: Spans = None,
    gas: Spans = None,
) -> Document:
    """Parameters for `Detector`, `detect` and the device.

    `air` and `gas` are (from_s, to_s) or lists of those, and apply to every recording. Without them the
    labels count, or else the first 300 s are air and the detector labels the gas itself. A mapping names
    the recordings in messages. Raises InputError if the air holds gas, a dead channel or too few rows.
    """
    if isinstance(recordings, Recording | str | Path):
        recordings = [recordings]
    if not isinstance(recordings, Mapping):
        several = len(recordings) > 1
        recordings = {
            f"recording {n}" if several else "": as_recording(r) for n, r in enumerate(recordings, 1)
        }
    sources = [select(recording, name, air, gas) for name, recording in recordings.items()]
    if not sources:
        raise InputError("no recording to fit")
    first = Document(PARAMETERS, sources[0].recording.channels, {})
    for source in sources[1:]:
        try:
            first.require_channels(source.recording.channels)
        except DocumentError as error:
            raise source.error(f"{sources[0].name} was {error}") from None
    document = fit_air(sources)
    fit_gas(sources, document)
    return document
