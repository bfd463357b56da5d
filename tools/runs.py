"""Inputs for the detector, in a form that tools/on_device/player.py plays on any platform."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from elba.detection.replay import Replay
from elba.recordings.recording import Recording
from elba_core.channel import Channel
from elba_core.states import NORMAL
from tools.toolchain import ROOT

ON_DEVICE = ROOT / "tools" / "on_device"

Action = Sequence[object]  # the name of a method of Player, and its arguments


class Step(NamedTuple):
    """The arguments of Detector.step."""

    elapsed_ms: int
    ohms: list[int]
    status: Sequence[int]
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
    return [Step(*row) for row in Replay(recording.channels).inputs(recording)]
