"""A device's recording, replayed by another detector than the one that made it."""

from dataclasses import replace

import numpy as np
import pytest

import elba
from elba.detection.replay import Replay
from elba.recordings.recording import Command
from elba.recordings.writer import write
from elba_core.codec import SNAPSHOT, Document
from tests.host.detection.falls import falling
from tests.host.link import rig

LEAK = falling([0, 600, 610, 1500], [0, 0, 2, 2])


def old_snapshot(row, state=2):
    return Command(row, "snapshot", Document(SNAPSHOT, LEAK.channels, {"state": [state]}, version=1), 99_000)


def recorded(*commands, restart_row=None):
    seq = np.arange(len(LEAK))
    if restart_row:
        seq[restart_row:] -= restart_row
    return replace(LEAK, commands=(old_snapshot(0), *commands), seq=seq)


def test_lost_rows_under_an_old_snapshot_change_nothing():
    detection = elba.detect(recorded(old_snapshot(100), old_snapshot(900, state=3)))
    assert (detection.state == elba.detect(LEAK).state).all()
    [note] = detection.notes
    assert "replayed from its readings" in note


def test_a_restart_warms_up_again_with_what_was_learned():
    state = elba.detect(recorded(old_snapshot(400), restart_row=400)).state
    assert state[[399, 401, 599, 700]].tolist() == ["air", "warmup", "air", "gas"]


def test_a_restart_is_seen_at_the_edge_of_a_block():
    whole = recorded()
    replay = Replay(whole.channels)
    assert replay.run(whole).state[-1] == "gas"
    clean = falling([0, 20], [0, 0])
    later = replace(clean, time_s=clean.time_s + 1500, commands=whole.commands, seq=np.arange(20))
    assert set(replay.run(later).state) == {"gas"}  # a sensor that is warming up cannot end an alarm


def test_a_restart_in_gas_keeps_the_alarm():
    assert set(elba.detect(recorded(old_snapshot(900), restart_row=900)).state[700:]) == {"gas"}


@pytest.mark.parametrize(("action", "state"), [("zero", "gas"), ("force-zero", "air")])
def test_an_old_recordings_zeros_are_obeyed_by_todays_rules(action, state):
    assert elba.detect(recorded(Command(900, action))).state[1000] == state


def test_an_old_recordings_parameters_are_loaded():
    pushed = Command(5, "parameters", elba.fit(LEAK, air=(0, 300)))
    assert elba.detect(recorded()).state[200] == "learning"
    assert elba.detect(recorded(pushed)).state[200] == "air"


def test_an_old_recording_that_begins_in_an_alarm_is_no_all_clear():
    in_gas = replace(falling([0, 600], [3, 3]), commands=(old_snapshot(0, state=3),))
    assert "no all-clear" in elba.detect(in_gas).notes[-1]
    detection = elba.detect(in_gas, elba.fit(LEAK, air=(0, 300)))
    assert (detection.state[-1], detection.notes) == ("gas", [])


def test_detect_says_where_it_differs_from_the_device(tmp_path):
    shown = elba.detect(LEAK).state.astype(object)
    write(replace(LEAK, device_state=shown), tmp_path / "same.csv")
    assert "differs" not in rig.elba("detect", tmp_path / "same.csv").out
    shown[:100], shown[400:420], shown[1000:1005] = "", "gas", "air"
    write(replace(LEAK, device_state=shown), tmp_path / "other.csv")
    result = rig.elba("detect", tmp_path / "other.csv")
    assert result.status == 0
    assert result.out.splitlines()[-1] == (
        "This replay differs from the device in 25 of 1,400 rows, first at 400.0 s: air here, gas on the "
        "device. The device showed gas in 20 of them."
    )
