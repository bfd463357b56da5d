"""Models for the device: their samples, and the integers that it gets."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from elba.detection.replay import detect
from elba.errors import InputError
from elba.identify.exposures import labelled_spans, match_channels
from elba.identify.patterns import Patterns
from elba.identify.samples import Column, Floats, Layout, Samples, listed
from elba.recordings.recording import Recording
from elba_core import naming
from elba_core.codec import Document
from elba_core.compat import words
from elba_core.detector import Detector
from elba_core.states import GAS, TRACE

if TYPE_CHECKING:
    from elba.identify.model import Model

DEVICE_METHODS = ("lda", "naive-bayes")

_EXTRA_LOOK_MS = 5000  # training also looks in between, from half the window on


def device_samples(recording: Recording, layout: Layout, dense: bool) -> Samples | None:
    """The device's looks in each trace or alarm, as its own code takes them. `dense` adds some between."""
    channels = match_channels(recording, layout)
    sniffer = naming.Sniffer(len(recording.channels))
    spans, looks, features = labelled_spans(recording), [], []
    alarms = alarm_ms = start_row = 0

    def watch(row: int, elapsed_ms: int, detector: Detector) -> None:
        nonlocal alarms, alarm_ms, start_row
        alarm = detector.state in (TRACE, GAS)
        if alarm and not sniffer.alarm:
            alarms, alarm_ms, start_row = alarms + 1, -elapsed_ms, row
        due = sniffer.step(elapsed_ms, alarm, detector)
        if not (alarm or due):
            return
        alarm_ms += elapsed_ms
        time_s = recording.time_s[row]
        within = [run for run, span in enumerate(spans) if span.start_s <= time_s <= span.end_s]
        if dense and alarm and not due:
            ticked = alarm_ms // _EXTRA_LOOK_MS != (alarm_ms - elapsed_ms) // _EXTRA_LOOK_MS
            due = (
                ticked and alarm_ms >= naming.WINDOW_MS // 2 and (bool(within) or alarm_ms < naming.WINDOW_MS)
            )
        if not due:
            return
        start_s = recording.time_s[start_row]
        if not within and alarm_ms < naming.WINDOW_MS + _EXTRA_LOOK_MS:  # the first look at a short exposure
            within = [run for run, s in enumerate(spans) if s.start_s <= time_s and start_s <= s.end_s + 10]
        if dense and spans and not within:
            return
        sniffer.measure()
        faulty = any(detector.faults[channel] for channel in channels)
        features.append(
            np.nan * np.ones(len(channels) + 1)
            if faulty
            else _features([sniffer.response_q12[c] for c in channels])
        )
        run = within[-1] if within else len(spans) + alarms
        looks.append((start_s, time_s, spans[run].label if within else "", run))

    detect(recording, watch=watch)
    if not looks:
        return None
    columns = [Column(f"{channel.name}_pattern", channel.name, "pattern") for channel in layout.channels]
    rows = pd.DataFrame(looks, columns=["start_s", "end_s", "gas", "run"])
    return Samples((*columns, Column("strength", "strength", "strength")), np.array(features), rows)


def _features(response_q12: list[int]) -> Floats:
    pattern_q10 = words(len(response_q12))
    strength_q12 = naming.find_pattern(response_q12, pattern_q10)
    return np.append(np.array(pattern_q10) / 1024, strength_q12 / 4096)


def require_device_names(names: list[str]) -> None:
    if len(names) > naming.MAX_GASES:
        raise InputError(f"the device can name {naming.MAX_GASES} gases, not {len(names)}")
    if unfit := [name for name in names if not naming.is_name(_device_name(name))]:
        raise InputError(
            f"the device cannot show {listed([repr(name) for name in unfit])}: a name has up to "
            f"{naming.MAX_NAME} ASCII characters, no commas, quotes, * or =, "
            "and is not 'unknown' or 'identifying'"
        )


def _device_name(name: str) -> str:
    return name.replace(" ", "-")


def quantise(model: "Model") -> Document:
    """A model that was trained for the device, as its document."""
    patterns = model.classifier
    assert isinstance(patterns, Patterns)
    penalties = -2 * (
        np.log(patterns.gains).sum(axis=1) + np.log(model.settings.priors) / model.settings.sharpness
    )
    tables = {
        "axes_q8": patterns.axes.T * 256,
        "centres_q6": patterns.centres * 64,
        "gains_q8": patterns.gains * 256,
        "penalties_q12": np.minimum(penalties - penalties.min(), 4096) * 4096,
        "limit_q12": np.array([min(model.settings.limit**2, 4000) * 4096]),
    }
    document = Document(
        naming.MODEL,
        model.layout.channels,
        {name: np.rint(table).astype(int).ravel().tolist() for name, table in tables.items()},
        [_device_name(name) for name in model.gases],
    )
    size = len(document.text().encode())
    if size > naming.MAX_BYTES:
        raise InputError(
            f"the model takes {size} bytes and the device has {naming.MAX_BYTES}: shorten channel names"
        )
    return document


def read_device_model(path: Path) -> Document:
    from elba.identify.files import load_model

    model = load_model(path)
    if model.layout.kind == "device":
        return quantise(model)
    if model.layout.kind == "table":
        why = "does not compute a table's features. Use `elba teach`, or the device's labelled recordings"
    else:
        why = "names a gas before the exposure is over. Train on the same recordings again"
    out = path.with_stem(path.stem + "-device")
    raise InputError(
        f"{path} cannot run on the device, which {why}:\n"
        f"  elba train RECORDINGS --device --out {out}\n"
        f"  elba push {out}\n"
        f"The methods that run there are {' and '.join(DEVICE_METHODS)}."
    )
