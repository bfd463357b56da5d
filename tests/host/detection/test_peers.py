import numpy as np
import pytest

from elba.detection.peers import fixed_threshold, held_ln_ohms, tracking_threshold
from elba.errors import InputError
from tests.host.simulation.scenes import one_leak, recording_of


def assert_finds_a_plain_leak(peer):
    for size, is_strong in (0.35, False), (2, True):
        recording = one_leak(size=size)
        t, (sign, alarm) = recording.time_s, peer(recording)
        assert not (sign | alarm)[(t > 300) & (t <= 400)].any()
        assert sign[(t > 440) & (t < 500)].all()
        assert alarm.any() == is_strong


@pytest.mark.parametrize("peer", [fixed_threshold, tracking_threshold])
def test_each_threshold_finds_a_plain_leak(peer):
    assert_finds_a_plain_leak(peer)


def test_only_the_tracking_threshold_follows_drift():
    t = np.arange(0, 30000.0, 10)
    drifting = recording_of(t, 1e4 * np.exp(-1e-5 * t))
    assert t[fixed_threshold(drifting, 0.8).sign.argmax()] == pytest.approx(270 + 1e5 * np.log(1.25), abs=20)
    assert not tracking_threshold(drifting).sign.any()


def test_a_reading_stands_until_the_next_and_a_late_channel_is_left_out():
    nan = np.nan
    recording = recording_of([0, 1, 2, 3], [[10, nan, nan], [nan, 20, nan], [30, nan, nan], [nan, nan, 5]])
    columns, ln_ohm = held_ln_ohms(recording, 2)
    assert columns.tolist() == [0, 1]
    assert np.exp(ln_ohm).round().tolist() == [[10, 20], [10, 20], [30, 20], [30, 20]]
    with pytest.raises(InputError, match="no channel has a reading"):
        held_ln_ohms(recording_of([0, 400], [nan, 5]), 300)
