"""The promises of docs/detector.md, by their numbers."""

import math
from itertools import pairwise

import numpy as np
import pytest

from elba_core.channel import FALLS, FRESH, RAILED, RISES, Channel
from elba_core.detector import Detector
from elba_core.states import AIR, FAULT, GAS, NO_CLIMATE
from tests.core.story import Story, stored_air

HOUR = 3600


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
def test_1_a_broken_channel_is_named_within_five_seconds_and_rejoins_quietly(reading, name):
    story = Story(period_s=0.5).ready()
    story.broken[0] = reading
    broken = story.run(120)
    assert broken.states == ["air", "fault"]
    assert broken.until("fault") <= 5
    assert broken[-1].faults == {"s1": name}

    story.broken.clear()
    story.cold[0], story.air[0] = 2.0, story.air[0] - 0.7  # a spare part, and cold
    assert story.run(600).states == ["air"]
    assert story.run(20, gas=[0.2, 0, 0]).last == "gas"


def test_1_one_bad_reading_is_no_fault():
    story = Story(period_s=0.5).ready()
    for reading in (0, 1e9, 1e4, 1e6):
        story.broken[0] = reading
        first = story.run(0.5)
        story.broken.clear()
        assert first.states == story.run(20).states == ["air"]


def test_1_a_noisy_channel_that_freezes_is_a_fault_after_ten_minutes():
    story = Story().ready()
    story.broken[1] = 150_123
    frozen = story.run(700)
    assert frozen.until("fault") == pytest.approx(600, abs=5)
    assert frozen[-1].faults == {"s2": "frozen"}
    story.broken.clear()
    assert story.run(300).states == ["air"]


def test_1_a_coarse_channel_may_rest():
    story = Story(noise=0.001)
    story.digitise = lambda ohms: np.exp(np.round(np.log(ohms) / 0.03) * 0.03)
    assert story.ready().run(HOUR, drift=0.05).states == ["air"]


def test_1_the_others_go_on_detecting_and_their_gas_outranks_the_fault():
    story = Story().ready()
    story.broken[0] = 0
    story.run(30)
    gas = story.run(30, gas=0.3)
    assert gas.until("gas") <= 3
    assert gas[-1].faults == {"s1": "invalid"}
    assert story.run(400).states == ["gas", "fault"]


def test_1_a_ramp_into_the_rail_stays_gas():
    detector, rng = Detector([Channel("a")]), np.random.default_rng(0)

    def run(seconds, ohm, status=FRESH):
        ohms = np.rint(ohm * np.exp(rng.normal(0, 0.002, seconds))).astype(int).tolist()
        return [detector.step(1000, [ohm], bytes([status]), NO_CLIMATE, NO_CLIMATE) for ohm in ohms]

    assert run(400, 50_000)[-1] == AIR
    run(4, np.geomspace(40_000, 500, 4))
    assert set(run(HOUR, 0, RAILED)) == {GAS}
    assert detector.faults[0] == RAILED
    assert run(60, 50_000)[-1] == AIR
    assert set(run(60, 0, RAILED)) == {AIR, FAULT}  # with no ramp, it is the wiring


def test_1_a_channel_lost_in_gas_that_comes_back_in_gas_alarms_again():
    story = Story(1).ready()
    story.run(60, gas=0.4)
    story.broken[0] = 0
    assert story.run(120, gas=0.4).states == ["gas", "fault"]
    story.broken.clear()
    assert story.run(300, gas=0.4).states == ["warmup", "gas"]
    assert story.run(300).last == "air"


@pytest.mark.parametrize(("size", "drift"), [(0.05, 0), (0.6, -0.4), (0.6, 0.3), (-0.5, 0)])
def test_2_standing_gas_is_never_learned_and_its_end_is_seen(size, drift):
    story = Story(period_s=5).ready()
    story.run(60, gas=size)
    assert story.run(12 * HOUR, gas=size, drift=drift).states == ["gas"]
    assert story.run(HOUR).states == ["gas", "air"]


@pytest.mark.parametrize("sensitivity", ["low", "normal", "high"])
def test_2_a_fall_of_0_6_in_six_hours_alarms(sensitivity):
    story = Story(period_s=5, noise=0.01, sensitivity=sensitivity).ready()
    assert story.run(6 * HOUR, gas=lambda share: [0.6 * share, 0, 0]).states == ["air", "gas"]


def test_2_puffs_do_not_hide_a_slow_fall():
    story = Story(period_s=5).ready()
    for _ in range(18):
        story.run(30, gas=0.5)
        after = story.run(1170, drift=-0.6 / 18)
    assert after.states == ["gas"]


def test_2_an_air_conditioner_does_not_hide_a_slow_fall():
    story = Story(period_s=5)
    story.climate = (22, 45)
    story.ready()
    for before, after in pairwise(45 + 5 * np.sin(np.arange(361) * np.pi / 10)):
        story.climate = (22, after)
        minute = story.run(60, drift=-0.0075 * (after - before) - 0.6 / 360)
    assert minute.states == ["gas"]


def test_2_wander_of_0_4_in_six_hours_does_not_alarm():
    story = Story(period_s=5).ready()
    assert story.run(6 * HOUR, drift=-0.4).states == story.run(6 * HOUR, drift=0.4).states == ["air"]


@pytest.mark.parametrize("standing", [0.08, 0.35])
def test_2_a_plume_on_standing_gas_does_not_end_the_alarm(standing):
    story = Story().ready()
    story.run(180, gas=standing)
    for _ in range(2):
        story.run(60, gas=3.0)
        assert story.run(900, gas=standing).states == ["gas"]
    assert story.run(300).last == "air"


def test_2_a_zero_is_refused_in_an_alarm_unless_forced():
    story = Story().ready()
    assert story.detector.zero()
    story.run(60, gas=0.5)
    air = story.detector.parameters().tables["air_q12"]
    assert not story.detector.zero()
    assert story.run(60, gas=0.5).states == ["gas"]
    assert story.detector.parameters().tables["air_q12"] == air
    assert air == pytest.approx(4096 * story.air, abs=20)

    assert story.detector.zero(force=True)
    assert story.run(600, gas=0.5).states == ["air"]
    assert story.run(600).states == ["air"]  # the old air's return is no oxidiser


@pytest.mark.parametrize("unfamiliar", [(0, 0, 0.05), (0, 3, 0), (-0.3, -0.3, -0.3), (0.2, -0.2, 0)])
def test_3_no_model_silences_an_unfamiliar_gas(unfamiliar):
    story = Story().ready()
    for _ in range(3):
        story.run(60, gas=[0.5, 0, 0])
        story.run(900)
    gas = story.run(30, gas=unfamiliar)
    assert gas.until("gas") <= 6
    assert not next(decision for decision in gas if decision.state == "gas").votes["neighbours"]


def test_4_a_cold_start_shows_not_ready_and_then_air_by_five_minutes():
    story = Story()
    story.cold += 2.5
    start = story.run(1200)
    assert start.states in (["warmup", "air"], ["warmup", "learning", "air"])
    assert 240 < start.until("air") <= 300
    assert Story().run(300).states == ["warmup", "learning", "air"]


@pytest.mark.parametrize("at_s", [20, 120, 250])
def test_4_a_fall_of_0_3_alarms_before_it_is_ready(at_s):
    story = Story()
    story.run(at_s)
    assert story.run(40, gas=[0.3, 0, 0]).last == "gas"
    assert story.run(600, gas=[0.3, 0, 0]).states == ["gas"]
    assert story.run(600).last == "air"


def test_4_steep_warm_up_does_not_pass_for_recovery():
    story = Story()
    story.cold += 2.5
    story.run(25)
    assert story.run(900, gas=1.2).states == ["warmup", "gas"]
    assert story.run(700).last == "air"


def test_4_a_slow_channel_is_watched_from_its_first_reading():
    story = Story([Channel("mq2", period_ms=1000), Channel("mq7", period_ms=150_000)])
    for gas in (0, 1):
        story.broken[1] = None
        story.run(149, gas=[0, gas])
        story.broken.clear()
        story.run(1, gas=[0, gas])
    story.broken[1] = None
    assert story.run(5).last == "gas"


@pytest.mark.parametrize("cold", [0, 2.5])
@pytest.mark.parametrize("below", [0.65, 2.0])
def test_5_starting_well_below_the_stored_air_alarms_once_settled(below, cold):
    story = Story(params=stored_air())
    story.cold += cold
    story.gas += below
    assert story.run(900, gas=[below] * 3).states == ["warmup", "gas"]
    assert story.detector._core.air_differs
    assert "gas" not in story.run(900).states[1:]
    assert story.run(1).last == "air"


@pytest.mark.parametrize("cold", [0, 2.5])
@pytest.mark.parametrize("offset", [-0.55, 0, 0.55])
def test_5_a_smaller_difference_raises_no_alarm(offset, cold):
    story = Story(params=stored_air())
    story.cold += cold
    story.air += offset
    start = story.run(900)
    assert start.states == ["warmup", "air"]
    assert start.until("air") < (300 if cold else 40)


def test_5_an_alarm_survives_a_reset():
    story = Story(params=stored_air())
    story.detector._core.resume_alarm()
    story.gas += 0.2
    assert story.run(900, gas=[0.2] * 3).states == ["gas"]
    assert story.run(300).states == ["gas", "warmup", "air"]


def test_a_declared_direction_decides_what_a_rise_means():
    fuel = Story([Channel("mq2", direction=FALLS)]).ready()
    assert fuel.run(300, gas=-0.5).states == ["air"]

    oxidiser = Story([Channel("ox", direction=RISES)], period_s=5)
    oxidiser.cold += 2
    assert oxidiser.run(2 * HOUR, drift=0.1).states[-1:] == ["air"]
    assert oxidiser.run(HOUR, gas=lambda share: -0.4 * share).states == ["air", "gas"]
