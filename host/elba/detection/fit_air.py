"""Phase 1 on the host: each channel's noise and their MCD correlation, from what the front end makes of clean air."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from elba.detection.replay import detect
from elba.detection.spans import Source
from elba.errors import InputError
from elba.reference.models import Floats, mcd
from elba_core import stored
from elba_core.channel import FRESH, NOT_DUE, STATUS_NAMES
from elba_core.codec import Document
from elba_core.detector import Detector
from elba_core.mahalanobis import SHRINK_Q8, ZERO
from elba_core.noise import MAX_SCATTER_Q16

FEWEST_ROWS = 20
SHORTEST_S = 50.0
_FEWEST_READINGS = 8  # a channel with fewer, such as an MQ-7, keeps the device's own cautious guess
_MCD_ROWS = 500  # more add time, not accuracy: the correlation is stored to 8 bits


def fit_air(sources: Sequence[Source]) -> Document:
    """Parameters without a model of gas. Air, converter steps and climate slopes are the last recording's."""
    sources = [source for source in sources if source.air.any()]
    _require_enough(sources)
    errors, fresh = [], []
    for source in sources:
        _require_live_channels(source)
        document, error, is_fresh = _observe(source)
        errors.append(error)
        fresh.append(is_fresh)
    error, is_fresh = np.concatenate(errors), np.concatenate(fresh)

    scatter = np.array(document.tables["scatter_q16"]) / 16
    for i in np.flatnonzero(is_fresh.sum(axis=0) >= _FEWEST_READINGS):
        scatter[i] = _scatter(np.abs(error[is_fresh[:, i], i]))
    precision = _precision(error, np.maximum(document.tables["step_q12"], 1.0))
    document.tables["scatter_q16"] = np.rint(16 * scatter).clip(0, MAX_SCATTER_Q16).astype(int).tolist()
    document.tables["precision_q8"] = (
        np.rint(256 * precision).clip(1 - ZERO, ZERO - 1).astype(int).ravel().tolist()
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
    for channel, ohms, status in zip(recording.channels, recording.ohms.T, recording.status.T, strict=True):
        due = status[source.air & (status != NOT_DUE)]
        readings = ohms[status == FRESH]
        if len(due) == 0:
            cause = "it has no reading in the clean air"
        elif (due != FRESH).mean() > 0.5:
            cause = f"most of its readings in the clean air are {STATUS_NAMES[due[due != FRESH][0]]}"
        elif len(readings) >= _FEWEST_READINGS and np.ptp(readings) == 0:
            cause = f"it reads {readings[0]:g} ohm throughout"
        else:
            continue
        raise source.error(
            f"channel {channel.name} is dead: {cause}. Mend it, or leave it out with --channels"
        )


def _observe(source: Source) -> tuple[Document, Floats, np.ndarray]:
    """What a device learns up to the end of the air; and on its rows, the response about its trend, and if fresh."""
    recording, air = source.recording, source.air.tolist()
    end = int(np.flatnonzero(source.air)[-1]) + 1
    seen: list[list[int]] = []
    learned: list[Document] = []

    def watch(row: int, elapsed_ms: int, detector: Detector) -> None:
        if air[row]:
            seen.append(
                [*detector.baseline.response_q12, *detector.noise.trend_q12, *detector.health.span_ms]
            )
            if detector.alarm or detector.evidence.recovering:
                seen.pop()
        if row == end - 1:
            learned.append(stored.parameters(detector))
            for channel, fault in zip(detector.channels, detector.faults, strict=True):
                if fault:
                    raise source.error(
                        f"channel {channel.name} is dead: {STATUS_NAMES[fault]} as the clean air ends"
                    )

    rows = {name: value[:end] for name, value in vars(recording).items() if isinstance(value, np.ndarray)}
    detect(replace(recording, **rows, commands=()), watch=watch)
    response, trend, span_ms = np.hsplit(np.array(seen, float).reshape(-1, 3 * len(recording.channels)), 3)
    # Steep warm-up bends the signal, which is not noise. Keep the flat rows, or else the flattest quarter.
    steepness = (trend - (1 << 18)).mean(axis=1)
    flat = steepness <= max(40, np.quantile(steepness, 0.25) if len(seen) else 0)
    return learned[0], (response - trend)[flat], span_ms[flat] > 0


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
