"""Inputs for the detector, in a form that tools/on_device/player.py plays on any platform."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from elba.recordings.recording import Recording
from elba_core.channel import MAX_OHMS, Channel
from elba_core.states import NO_CLIMATE, NORMAL
from tools.toolchain import ROOT

ON_DEVICE = ROOT / "tools" / "on_device"

Action = Sequence[object]  # the name of a method of Player, and its arguments


class Step(NamedTuple):
    """The arguments of Detector.step."""

    elapsed_ms: int
    ohms: list[int]
    status: list[int]
    temp_centi_c: int
    rh_centi_pct: int


def write_run(
    path: Path, channels: Sequence[Channel], actions: Sequence[Action], sensitivity: int = NORMAL
) -> Path:
    lines = [[[channel.fields() for channel in channels], sensitivity], *actions]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def actions_of(steps: Sequence[Step]) -> list[Action]:
    return [("step", *step) for step in steps]


def steps_of(recording: Recording) -> list[Step]:
    time_ms = np.rint(recording.time_s * 1000).astype(int)
    ohms = np.rint(np.nan_to_num(recording.ohms)).clip(1, MAX_OHMS).astype(int)
    climate = [
        np.full(len(recording), NO_CLIMATE)
        if values is None
        else np.nan_to_num(np.rint(values * 100), nan=NO_CLIMATE).astype(int)
        for values in (recording.temp_c, recording.rh_pct)
    ]
    columns = [np.diff(time_ms, prepend=time_ms[0]), ohms, recording.status, *climate]
    return [Step(*row) for row in zip(*[column.tolist() for column in columns], strict=True)]
