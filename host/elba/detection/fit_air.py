"""Phase 1 on the host: each channel's noise and their MCD correlation, in clean air."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from elba.detection.replay import Replay
from elba.detection.spans import Source
from elba.errors import InputError
from elba.reference.models import Floats, mcd
from elba_core import stored
from elba_core.channel import FRESH, NOT_DUE, STATUS_NAMES
from elba_core.codec import Document
from elba_core.detector import Detector
from elba_core.mahalanobis import MOST_Q8, SHRINK_Q8
from elba_core.noise import MAX_SCATTER_Q16
from elba_core.signals import NOISE_Q12, TREND_Q12, ZERO, column
from elba_core.states import GAS

FEWEST_ROWS = 20
SHORTEST_S = 50.0
_FEWEST_READINGS = 8  # a channel with fewer, such as an MQ-7, keeps the device's own cautious guess
_FLAT_Q12 = 40
_COARSE = 0.002  # a converter's step that can hide a sensor's noise
_MCD_ROWS = 500  # more add time, not accuracy: the correlation is stored to 8 bits


def fit_air(sources: Sequence[Source]) -> Document:
    """Parameters without a model of gas. Air, converter steps and climate slopes are the last recording's."""
    sources = [source for source in sources if source.air.any()]
    _require_enough(sources)
    for source in sources:
        _require_live_channels(source)
    documents, samples = zip(*map(_observe, sources), strict=True)
    document: Document = documents[-1]
    noise = np.concatenate(samples)

    scatter = np.array(document.tables["scatter_q16"]) / 16
    for i, channel in enumerate(noise.T):
        if np.isfinite(channel).sum() >= _FEWEST_READINGS:
            scatter[i] = _scatter(np.abs(channel[np.isfinite(channel)]))
    precision = _precision(np.nan_to_num(noise), np.maximum(document.tables["step_q12"], 1.0))
    document.tables["scatter_q16"] = np.rint(16 * scatter).clip(0, MAX_SCATTER_Q16).astype(int).tolist()
    document.tables["precision_q8"] = (
        np.rint(256 * precision).clip(-MOST_Q8, MOST_Q8).astype(int).ravel().tolist()
    )
    document.tables["fitted"] = [1]
    document.tables["points"] = document.tables["spacing"] = []
    return document


def _require_enough(sources: Sequence[Source]) -> None:
    rows = sum(int(source.air.sum()) for source in sources)
    seconds = sum(np.diff(s.recording.time_s)[s.air[1:] & s.air[:-1]].sum() for s in sources)
    if rows < FEWEST_ROWS or seconds < SHORTEST_S:
        raise InputError(
            f"too few rows of clean air: {rows}, over {seconds:.0f} s. "
            f"It takes {FEWEST_ROWS} rows and {SHORTEST_S:.0f} s at the least, and five minutes are better"
        )


def _require_live_channels(source: Source) -> None:
    recording = source.recording
    steps = [_smallest_step(ohms) for ohms in recording.ohms.T]
    for i, channel in enumerate(recording.channels):
        status = recording.status[source.air, i]
        due, readings = status[status != NOT_DUE], recording.ohms[source.air, i][status == FRESH]
        # A coarse converter can rest on one code. For a channel that never moves, go by the others.
        is_coarse = (steps[i] or max(steps)) >= _COARSE
        if len(due) == 0:
            cause = "it has no reading in the clean air"
        elif (due != FRESH).mean() > 0.5:
            cause = f"most of its readings in the clean air are {STATUS_NAMES[due[due != FRESH][0]]}"
        elif len(readings) >= _FEWEST_READINGS and np.ptp(readings) == 0 and not is_coarse:
            cause = f"it reads {readings[0]:g} ohm all through the clean air"
        else:
            continue
        raise source.error(
            f"channel {channel.name} is dead: {cause}. Mend it, or leave it out with --channels"
        )


def _smallest_step(ohms: Floats) -> float:
    """In ln R; 0 if the readings are all the same."""
    steps = np.diff(np.log(np.unique(ohms[ohms > 0])))
    return float(steps.min()) if len(steps) else 0.0


def _observe(source: Source) -> tuple[Document, Floats]:
    """What a device learns up to the end of the air, and its samples of noise there (NaN for none)."""
    recording, air = source.recording, source.air.tolist()
    end = int(np.flatnonzero(source.air)[-1]) + 1
    seen: list[list[int]] = []

    def watch(row: int, elapsed_ms: int, detector: Detector) -> None:
        if air[row] and detector.since_tick_ms == 0 and detector.state != GAS:
            seen.append(column(detector.signals, NOISE_Q12, ZERO) + column(detector.signals, TREND_Q12, ZERO))

    rows: dict[str, Any] = {
        name: value[:end] for name, value in vars(recording).items() if isinstance(value, np.ndarray)
    }
    replay = Replay(recording.channels)
    replay.run(replace(recording, **rows, commands=()), watch=watch)
    for channel, fault in zip(recording.channels, replay.detector.faults, strict=True):
        if fault:
            raise source.error(f"channel {channel.name} is dead: {STATUS_NAMES[fault]} as the clean air ends")

    noise, trend = np.hsplit(np.array(seen, float).reshape(-1, 2 * len(recording.channels)), 2)
    noise[noise == -ZERO] = np.nan
    # Steep warm-up, or gas, spoils the samples. Keep the flat ones, or else the flattest third.
    steepness = np.abs(trend).mean(axis=1)
    flat = steepness <= np.quantile([*steepness, 0], 1 / 3).clip(_FLAT_Q12)
    return stored.parameters(replay.detector), noise[flat]


def _scatter(size: Floats) -> float:
    """The mean absolute error, in which an outlier counts for no more than it does on the device."""
    scatter = float(np.median(size))
    for _ in range(8):
        scatter = float(np.minimum(size, 4 * scatter + 1).mean())
    return scatter


def _precision(error: Floats, step: Floats) -> Floats:
    count = error.shape[1]
    rows = error[:: -(-len(error) // _MCD_ROWS) or 1]
    if count == 1 or len(rows) <= 2 * count:
        return np.eye(count)
    covariance = mcd(rows, step)[1]
    sigma = np.sqrt(np.diag(covariance))
    weight = SHRINK_Q8 / 256 * len(rows) / (len(rows) + 4 * count)  # few rows make up correlations
    return np.linalg.inv(weight * covariance / np.outer(sigma, sigma) + (1 - weight) * np.eye(count))
