"""Phase 2 on the host: a replay with the fitted air finds the gas, and refuses air that holds some."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from elba.detection.replay import detect
from elba.detection.spans import Source
from elba.reference.models import Floats, fit_platt, jknn_ratio, spacings
from elba_core import evidence, recovery
from elba_core.codec import Document
from elba_core.detector import Detector
from elba_core.ensemble import WEAK_Q8
from elba_core.neighbours import ANCHOR_LOGIT, CAPACITY, FEWEST, MIN_SPACING, NEAREST, UNIT
from elba_core.signals import LIMIT_Q12, STEP_Q12, Z_Q8, ZERO, column
from elba_core.states import GAS

_POINTS_PER_ALARM = 120  # one a second, from its start, when the evidence looks as it will when it counts
_AIR_POINTS = 1000

# An alarm in the clean air is refused from this size in ln R, beyond noise; less may be a quirk.
_PLUME = 0.06
_OLDER = 0.22  # if it is a slow fall, or began before the clean air did and may be a tail
_WANDER_PER_S = 0.15 / 3600
_SPIKE_S = 4.0
_POWER_ON_S = 30.0  # a cold sensor may dip before it rises


def fit_gas(sources: Sequence[Source], document: Document) -> None:
    """Adds the model of gas to `document`, if the recordings hold enough of it."""
    alarms: list[list[list[int]]] = []
    air: list[list[int]] = []
    for source in sources:
        # Recordings may be from different days, so none is held to the stored air.
        tables = {**document.tables, "air_q12": [0] * len(document.channels)}
        survey = _Survey(source)
        detect(
            replace(source.recording, commands=()),
            Document(document.kind, document.channels, tables),
            watch=survey.watch,
        )
        alarms += [points for points in survey.alarms if points]
        air += survey.air
    if sum(map(len, alarms)) < FEWEST or not air:
        return

    # Every alarm has the same say in the store, however long it lasted.
    gas = _points([point for points in alarms for point in points])
    weights = np.cumsum([1 / len(points) for points in alarms for _ in points])
    chosen = np.unique(np.searchsorted(weights, (np.arange(CAPACITY) + 0.5) * len(alarms) / CAPACITY))
    store = gas[chosen if len(chosen) >= FEWEST else slice(CAPACITY)]
    spacing = np.rint(spacings(store, NEAREST)).clip(MIN_SPACING, 255)
    air_points = _points(air[:: len(air) // _AIR_POINTS + 1])
    slope, intercept = fit_platt(*(jknn_ratio(p, store, spacing, NEAREST) for p in (air_points, gas)))
    if slope > -0.1:
        return  # the gas lies no nearer to the store than the air does
    document.tables["points"] = store.astype(int).ravel().tolist()
    document.tables["spacing"] = spacing.astype(int).tolist()
    document.tables["platt_q8"] = [
        round(256 * (logit - intercept) / slope) for logit in (ANCHOR_LOGIT, -ANCHOR_LOGIT)
    ]


def _points(z_q8: list[list[int]]) -> Floats:
    """Evidence as the neighbour model's points."""
    z = np.array(z_q8)
    points: Floats = np.rint(UNIT * z / np.maximum(np.linalg.norm(z, axis=1, keepdims=True), 256))
    return points


@dataclass
class _Survey:
    source: Source
    alarms: list[list[list[int]]] = field(default_factory=list)
    air: list[list[int]] = field(default_factory=list)
    _onset_s: float | None = None
    _next_point_s: float = 0.0
    _began_in_air: bool = False
    _allowed: float = 0.0

    def watch(self, row: int, elapsed_ms: int, detector: Detector) -> None:
        source = self.source
        if detector.state != GAS:
            self._onset_s = None
            if source.air[row]:
                self.air.append(column(detector.signals, Z_Q8, ZERO))
            return
        time_s = source.recording.time_s.item(row)
        if self._onset_s is None:
            self._onset_s = self._next_point_s = time_s
            self._began_in_air = bool(source.air[row])
            self._allowed = (
                _PLUME if self._began_in_air and not evidence.is_lasting(detector.signals) else _OLDER
            )
            self.alarms.append([])
        if source.air[row]:
            self._require_air(row, detector, self._onset_s)
        elif (
            time_s >= self._next_point_s
            and len(self.alarms[-1]) < _POINTS_PER_ALARM
            and (source.gas is None or source.gas[row])
            and min(detector.scores[:2]) >= WEAK_Q8
        ):
            self.alarms[-1].append(column(detector.signals, Z_Q8, ZERO))
            self._next_point_s = time_s + 1

    def _require_air(self, row: int, detector: Detector, onset_s: float) -> None:
        time_s = self.source.recording.time_s
        if time_s[row] < onset_s + _SPIKE_S:
            return
        if onset_s < time_s[0] + _POWER_ON_S and time_s[row] < time_s[0] + 2 * _POWER_ON_S:
            return
        for i, channel in enumerate(detector.channels):
            change = detector.response_q12(i) / 4096
            # A rise that began earlier, or after a fall, is the air getting cleaner.
            counts = change < 0 or (
                recovery.has_risen(detector.recovery, i) and (self._began_in_air or channel.direction)
            )
            size = abs(change) - (detector.signals[LIMIT_Q12 + i] + detector.signals[STEP_Q12 + i]) / 4096
            if counts and size > self._allowed + _WANDER_PER_S * (time_s[row] - onset_s):
                way = "falls" if change < 0 else "rises"
                raise self.source.error(
                    f"the clean air holds gas: channel {channel.name} {way} from {onset_s:g} s on, by "
                    f"{abs(np.expm1(change)):.0%} at {time_s[row]:g} s. Give other air with --air FROM:TO"
                )
