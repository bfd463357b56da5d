"""Runs the device's detector over a recording."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from elba.detection.events import Event as Event
from elba.detection.events import EventTracker
from elba.detection.parameters import Parameters, build_detector
from elba.errors import InputError
from elba.recordings.reader import as_recording
from elba.recordings.recording import Command, Recording
from elba_core import parameters, snapshot
from elba_core.channel import MAX_OHMS, Channel
from elba_core.codec import DocumentError
from elba_core.detector import Detector
from elba_core.states import GAS, NO_CLIMATE, NO_SCORE, STATE_NAMES, THRESHOLD_Q8

Watch = Callable[[int, int, Detector], None]  # row, elapsed ms, and the detector after that step

_CHUNK_ROWS = 4096  # rows that are Python objects at one time


@dataclass(frozen=True, eq=False)
class Detection:
    """The detector's word on each row. Models are in the order of `elba_core.states.MODEL_NAMES`."""

    time_s: NDArray[np.float64]
    state: NDArray[np.str_]
    level: NDArray[np.int_]
    bouts_per_min: NDArray[np.int_]
    scores: NDArray[np.float64]  # rows x models; 1.0 is the threshold, NaN means that it was not needed
    votes: NDArray[np.bool_]  # rows x models
    events: list[Event]
    baseline_ohm: NDArray[np.float64] | None = None  # rows x channels, with `trace`


def detect(
    recording: Recording | str | Path,
    params: Parameters | None = None,
    sensitivity: str = "normal",
    without: Collection[str] = (),
    trace: bool = False,
    watch: Watch | None = None,
) -> Detection:
    """What a device would have decided, bit for bit. A row's result depends on earlier rows alone.

    `without` leaves models, or "veto", out of the vote. `trace` also keeps the reference for clean air.
    """
    recording = as_recording(recording)
    without = [without] if isinstance(without, str) else without
    return Replay(recording.channels, params, sensitivity, without).run(recording, trace, watch)


class Replay:
    """One detector, fed with one block of rows after another.

    A device's recording holds its snapshots and parameters. Those are followed unless `params` is given.
    """

    def __init__(
        self,
        channels: Sequence[Channel],
        params: Parameters | None = None,
        sensitivity: str = "normal",
        without: Collection[str] = (),
    ) -> None:
        self.detector = build_detector(channels, params, sensitivity, without)
        self.tracker = EventTracker(self.detector)
        self._follows_device = params is None
        self._sensitivity = None if sensitivity == "normal" else self.detector.sensitivity
        self._time_ms: int | None = None

    def run(self, block: Recording, trace: bool = False, watch: Watch | None = None) -> Detection:
        detector, update = self.detector, self.tracker.update
        step, scores, time_s = detector.step, detector.scores_q8(), block.time_s
        commands = defaultdict(list)
        for command in block.commands:
            commands[command.row].append(command)
        results, air = array("i"), array("i")
        keep = results.fromlist
        active = True
        for row, (elapsed_ms, ohms, status, temp, rh) in enumerate(self.inputs(block)):
            if row in commands:
                for command in commands[row]:
                    self._obey(command)
                    elapsed_ms = elapsed_ms if command.elapsed_ms is None else command.elapsed_ms
            state = step(elapsed_ms, ohms, status, temp, rh)
            keep([state, detector.level, detector.bouts_per_min, detector.votes, *scores])
            if active or state >= GAS:
                update(time_s.item(row))
                active = state >= GAS  # or FAULT
            if trace:
                air.extend(detector.references_q12(i)[1] for i in range(len(ohms)))
            if watch:
                watch(row, elapsed_ms, detector)
        if len(block):
            self.tracker.extend_to(time_s.item(-1))

        table = np.asarray(results).reshape(-1, 8)
        return Detection(
            time_s,
            np.array(STATE_NAMES)[table[:, 0]],
            table[:, 1].astype(int),
            table[:, 2].astype(int),
            np.where(table[:, 4:] == NO_SCORE, np.nan, table[:, 4:] / THRESHOLD_Q8),
            (table[:, 3:4] >> np.arange(4) & 1).astype(bool),
            self.tracker.events,
            _baseline_ohm(np.asarray(air).reshape(len(block), len(block.channels))) if trace else None,
        )

    def inputs(self, block: Recording) -> Iterator[tuple[int, list[int], bytes, int, int]]:
        """The core's integers for each row."""
        for start in range(0, len(block), _CHUNK_ROWS):
            rows = slice(start, start + _CHUNK_ROWS)
            time_ms = np.rint(block.time_s[rows] * 1000).astype(np.int64)
            elapsed_ms = np.diff(time_ms, prepend=time_ms[0] if self._time_ms is None else self._time_ms)
            self._time_ms = int(time_ms[-1])
            ohms = np.rint(np.nan_to_num(block.ohms[rows]).clip(0, MAX_OHMS)).astype(np.int64)
            weather = [_centi(values, rows, len(ohms)) for values in (block.temp_c, block.rh_pct)]
            yield from zip(
                elapsed_ms.tolist(), ohms.tolist(), block.status[rows].tolist(), *weather, strict=True
            )

    def _obey(self, command: Command) -> None:
        detector = self.detector
        if command.document is None:
            detector.zero(command.action == "force-zero")
        elif self._follows_device:
            try:
                (snapshot.restore if command.action == "snapshot" else parameters.load)(
                    detector, command.document
                )
            except DocumentError as error:
                raise InputError(f"the recording's {command.action}: {error}") from None
            if self._sensitivity is not None:
                detector.sensitivity = self._sensitivity


def _centi(values: NDArray[np.float64] | None, rows: slice, count: int) -> list[int]:
    if values is None:
        return [NO_CLIMATE] * count
    whole: list[int] = (
        np.where(abs(values[rows]) < 300, np.rint(values[rows] * 100), NO_CLIMATE).astype(int).tolist()
    )
    return whole


def _baseline_ohm(air: NDArray[np.int32]) -> NDArray[np.float64]:
    return np.where(air > 0, np.exp(air / 4096), np.nan)
