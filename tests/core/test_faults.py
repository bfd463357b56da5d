"""Promise 1: a channel that cannot be believed is a named fault, and keeps its references."""

import math

import numpy as np
import pytest

from elba_core.channel import FRESH, RAILED, Channel
from elba_core.detector import Detector
from elba_core.states import AIR, FAULT, GAS, NO_CLIMATE
from tests.core.rules import HOUR, NEVER_MS, NEVER_S, ln, needs
from tests.core.story import Story

DEVICE_MQ2 = [Channel("mq2", "MQ-2", direction=1, period_ms=1000)]


@pytest.mark.parametrize(
    ("reading", "name"),
    [
        (1e9, "unplugged"),
        (3e8, "unplugged"),
        (1, "shorted"),
        (20, "shorted"),
        (0, "invalid"),
        (math.inf, "invalid"),
        (None, "silent"),
    ],
)
def test_a_broken_channel_is_named_within_five_seconds_and_rejoins_quietly(reading, name):
    story = Story(3, period_s=0.5).ready()
    story.broken[0] = reading
    broken = story.run(120)
    assert broken.states == ["air", "fault"]
    assert broken.until("fault") <= 5
    assert broken[-1].faults == {"s1": name}
    story.broken.clear()
    assert story.run(300).states == ["air"]
    assert story.run(20, gas=[0.2, 0, 0]).last == "trace"


@needs(FAULT_MS=0, MEDIAN_MS=0)
def test_one_bad_reading_is_neither_a_fault_nor_a_trace():
    story = Story(period_s=0.5).ready()
    for reading in (0, 1e9, 1e4, 1e6):
        story.broken[0] = reading
        first = story.run(0.5)
        story.broken.clear()
        assert first.states == story.run(20).states == ["air"]


@needs(SILENT_WAITS=0, SLOWEST_PERIOD_S=1)
def test_a_channel_that_is_read_seldom_and_unevenly_is_not_silent():
    story, states = Story(2), set()
    for wait_s in 149, 100, 280, 149, 149:
        story.broken[1] = None
        states |= set(story.run(wait_s).states)
        story.broken.clear()
        story.run(1)
    assert states == {"warmup", "learning", "air"}


@needs(FROZEN_S=NEVER_S)
def test_a_noisy_channel_that_freezes_is_a_fault_after_ten_minutes():
    story = Story(3).ready()
    story.broken[1] = 150_123
    frozen = story.run(700)
    assert 600 <= frozen.until("fault") <= 660
    assert frozen[-1].faults == {"s2": "frozen"}
    story.broken.clear()
    assert story.run(300).states == ["fault", "air"]


@needs(NEVER_MOVED_S=NEVER_S)
def test_a_devices_channel_that_never_moves_is_frozen_before_it_is_ready():
    start = Story(DEVICE_MQ2, noise=0).run(300)
    assert "air" not in start.states
    assert start[-1].faults == {"mq2": "frozen"}


@needs(NOISY_ZIGZAGS=0)
def test_a_coarse_channel_may_rest():
    story = Story(noise=0.001, period_s=5)
    story.digitise = lambda ohms: np.exp(np.round(np.log(ohms) / 0.03) * 0.03)
    assert story.ready().run(2 * HOUR, drift=0.05).states == ["air"]


@needs(COLD=ln(20))
def test_a_dead_heater_is_cold_and_a_window_is_not():
    story = Story().settled()
    assert story.run(300, drift=1.0).states == story.run(HOUR, drift=-1.0).states == ["air"]
    story.run(60, drift=math.log(30))
    assert story.run(60)[-1].faults == {"mq2": "cold"}
    assert story.run(HOUR).states == ["fault"]
    story.air -= math.log(30)
    assert story.warming((3, 15)).run(600).states == ["fault", "warmup", "air"]


@needs(COLD_BEYOND_RANGE=ln(20))
def test_a_heater_that_is_dead_from_the_first_start_is_cold():
    start = Story(air_range=(1000, 10_000)).run(400)
    assert start.states == ["warmup", "learning", "fault"]
    assert start[-1].faults == {"mq2": "cold"}
    assert Story(air_range=(3000, 30_000)).run(400).last == "air"


def test_the_others_go_on_detecting_and_gas_outranks_a_fault_which_outranks_a_trace():
    story = Story(3).ready()
    story.broken[0] = 0
    story.run(30)
    faint = story.run(30, gas=0.3)
    assert faint.states == ["fault"]
    assert faint[-1].level > 0
    strong = story.run(30, gas=2)
    assert strong.states == ["fault", "gas"]
    assert strong[-1].faults == {"s1": "invalid"}
    assert story.run(400).states == ["gas", "fault"]


@needs(RAIL_Q8=10_000)
def test_a_ramp_into_the_rail_stays_gas():
    detector, rng = Detector([Channel("a")]), np.random.default_rng(0)

    def run(seconds, ohm, status=FRESH):
        ohms = np.rint(ohm * np.exp(rng.normal(0, 0.002, seconds))).astype(int).tolist()
        return [detector.step(1000, [ohm], bytes([status]), NO_CLIMATE, NO_CLIMATE) for ohm in ohms]

    assert run(400, 50_000)[-1] == AIR
    run(4, np.geomspace(45_000, 25_000, 4))
    assert set(run(HOUR, 0, RAILED)[2:]) == {GAS}
    assert detector.faults[0] == RAILED
    assert run(400, 50_000)[-1] == AIR
    assert set(run(60, 0, RAILED)) == {AIR, FAULT}  # with no ramp, it is the wiring


@pytest.mark.parametrize(
    ("out_s", "size", "state", "within_s"), [(15, 1, "gas", 5), (15, 0.3, "trace", 40), (HOUR, 2, "gas", 90)]
)
def test_gas_that_came_during_a_fault_is_seen_when_the_channel_returns(out_s, size, state, within_s):
    story = Story().settled()
    story.broken[0] = 0
    story.run(out_s, gas=size)
    story.broken.clear()
    back = story.run(600, gas=size)
    assert back.states in (["warmup", state], [state])
    assert back.until(state) <= within_s


@needs(RETURN_S=0)
def test_a_channel_that_is_lost_in_gas_holds_the_alarm_through_its_reheating():
    story = Story().ready()
    story.run(60, gas=1.2)
    story.broken[0] = 0
    assert story.run(120, gas=1.2).states == ["gas"]
    story.broken.clear()
    assert story.warming((2, 10)).run(300, gas=1.2).states == ["gas"]
    assert story.run(300).last == "air"


def test_a_hotplate_that_cooled_in_a_short_fault_is_no_gas():
    story = Story("mics5524").settled()
    story.broken[0] = 0
    story.run(180)
    story.broken.clear()
    assert "gas" not in story.warming((-1.3, 30)).run(600).states


def test_a_sensor_that_is_plugged_in_late_warms_up_and_learns_like_any_other():
    story = Story()
    story.broken[0] = 0
    story.run(400)
    story.broken.clear()
    assert story.warming((3, 15)).run(600).states == ["warmup", "learning", "air"]


@needs(SET_POINT_JITTERS=0, CONFIRM_MS=NEVER_MS)
def test_a_noisy_channel_widens_only_its_own_limits():
    story = Story(3, period_s=10, noise=np.array([0.002, 0.25, 0.002]))
    story.run(900)
    assert story.run(4 * HOUR).states == ["air"]
    assert story.run(20, gas=[0.05, 0, 0]).last == "trace"
    assert story.run(20, gas=[0.8, 0, 0]).last == "gas"


def test_a_very_noisy_channel_does_not_lock_itself_into_an_alarm_at_the_start():
    for seed in range(10):
        story = Story(period_s=3.5, noise=0, seed=seed)
        story.digitise = lambda ohms, rng=story.rng: ohms * np.exp(rng.uniform(-0.4, 0.4))
        assert "gas" not in story.run(900).states


def test_a_new_voc_sensor_that_climbs_twentyfold_is_not_cold():
    assert Story("bme688", period_s=5).ready().run(HOUR, drift=3.5).states == ["air"]


def test_a_coarse_channel_may_rest_after_a_restless_spell():
    for seed in range(5):
        story = Story(period_s=60, noise=0.022, seed=seed)
        story.digitise = lambda ohms: np.exp(np.round(np.log(ohms) / 0.03) * 0.03)
        story.run(2 * HOUR)
        story.noise = 0
        assert "fault" not in story.run(HOUR).states


@needs(FINE_STEPS=10**9)
def test_a_quiet_channel_on_a_fine_converter_that_freezes_is_a_fault():
    story = Story(DEVICE_MQ2, noise=0.0003)
    story.digitise = lambda ohms: np.exp(np.round(np.log(ohms) / 0.001) * 0.001)
    story.ready().broken[0] = 40_000
    assert story.run(700)[-1].faults == {"mq2": "frozen"}
