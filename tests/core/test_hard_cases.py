"""What trips a simple threshold on a running baseline."""

from itertools import pairwise

import numpy as np
import pytest

from elba.detection.replay import detect
from elba.detection.scoring import Truth, summarise
from elba.simulation.cases import FAMILIES, draw_case
from tests.core.story import Story, stored_air


def test_each_simulated_family_is_detected_well():
    short = [family for family in FAMILIES if family not in ("days", "quiet", "standing", "six-hour-leak")]
    cases = [(family, draw_case(family, 1000)) for family in short]
    figures = summarise([(family, Truth(case).score_states(detect(case).state)) for family, case in cases])
    assert figures.missed <= 1
    assert figures.delay_s <= 3.7
    assert figures.false_alarms_per_day <= 4
    assert figures.wrong_pct <= 2


def test_recovery_is_no_oxidiser_but_one_that_follows_is():
    story = Story().ready()
    story.run(100, gas=2.0)
    assert story.run(900).states == ["gas", "air"]
    story.run(100, gas=2.0)
    story.run(60)
    story.run(30, gas=-0.4)
    assert story.run(300, gas=-0.4).states == ["gas"]
    assert story.run(900).states == ["gas", "air"]


def test_a_tail_that_stops_recovering_alarms_again():
    story = Story().ready()
    story.run(40, gas=2.0)
    assert story.run(1500, gas=0.11).states == ["gas", "air", "gas"]
    assert story.run(300).states == ["gas", "air"]


def test_a_long_tail_does_not():
    story = Story().ready()
    story.run(40, gas=2.0)
    assert story.run(3000, gas=lambda share: 0.2 * np.exp(-3 * share)).states == ["gas", "air"]


def test_a_faint_puff_of_a_known_gas_is_found_sooner():
    def delay_s(taught):
        story = Story(period_s=0.5, noise=0.004).ready()
        story.run(40, gas=0.5 * taught)
        story.run(900)
        return story.run(30, gas=0.03).until("gas")

    assert delay_s(taught=True) < min(delay_s(taught=False), 10)


def test_a_noisy_channel_neither_alarms_nor_blinds_the_others():
    story = Story(noise=np.array([0.002, 0.05, 0.002])).ready()
    assert story.run(3600).states == ["air"]
    assert story.run(20, gas=[0.03, 0, 0]).last == "gas"


@pytest.mark.parametrize("step", [0.01, 0.07])
def test_one_converter_step_is_no_gas_even_after_learning_on_flat_readings(step):
    story = Story(noise=0).ready()
    for size in (step, 0, step, 2 * step, step):
        story.gas[:] = size
        assert story.run(200, gas=[size] * 3).states == ["air"]
    assert story.run(20, gas=0.5).last == "gas"


def test_a_gap_is_no_gas_and_does_not_hide_it():
    story = Story().ready()
    story.time_s += 1800
    story.air -= 0.06
    assert story.run(300).states == ["air"]
    story.time_s += 1800
    story.gas += 0.5
    assert story.run(60, gas=0.5).last == "gas"
    story.time_s += 1800
    story.gas *= 0
    assert story.run(60).last == "air"


def test_each_channel_learns_its_climate_slope():
    story, per_rh = Story(), -0.0075 * np.array([0.4, 1.0, 1.6])
    story.climate = (22, 30)
    story.ready()
    for before, after in pairwise([30, 60] * 4):
        story.climate = (22, after)
        assert story.run(10, drift=per_rh * (after - before)).states == story.run(500).states == ["air"]
    assert story.detector.parameters().tables["per_rh_q8"] == pytest.approx(256 * per_rh / -0.0075, abs=30)


def test_the_level_keeps_rising_toward_the_source():
    story = Story().ready()
    levels = [story.run(40, gas=size)[-1].level for size in (0.03, 0.1, 0.3, 1, 2, 3, 4, 5)]
    assert levels == sorted(set(levels))
    assert levels[0] > 0 and levels[-1] < 100


def test_the_bout_rate_counts_puffs():
    def per_minute(every_s):
        story = Story(period_s=0.5).ready()
        puffs = story.run(300, gas=lambda share: 0.5 if share * 300 % every_s < 3 else 0.2)
        return np.mean([decision.bouts_per_min for decision in puffs[-120:]])

    assert per_minute(30) == pytest.approx(2, abs=0.6)
    assert per_minute(10) == pytest.approx(6, abs=1)


def test_higher_sensitivity_answers_sooner():
    stories = [Story(period_s=0.5, sensitivity=name).ready() for name in ("high", "normal", "low")]
    high, normal, low = [story.run(60, gas=lambda share: 0.1 * share).until("gas") for story in stories]
    assert high < normal < low < 60


def test_a_very_coarse_converter_is_learned_from_its_flicker():
    story = Story(noise=0.02)
    story.air = np.full(3, 10.5)
    story.digitise = lambda ohms: np.exp(np.round(np.log(ohms) / 0.2) * 0.2)
    assert story.ready().run(1800).states == ["air"]
    assert story.run(20, gas=1.0).last == "gas"


def test_an_oxidiser_that_takes_a_minute_to_tell_is_found():
    story = Story(noise=0.004).ready()
    assert story.run(90, gas=lambda share: -0.2 * share).until("gas") < 60


def test_with_parameters_a_warm_up_that_starts_late_is_no_oxidiser():
    story = Story(params=stored_air())
    assert story.run(50).last == "air"
    assert story.run(150, drift=0.5).states == story.run(300, drift=0.05).states == ["air"]


@pytest.mark.parametrize("lag_s", [20, 200, 1200])
@pytest.mark.parametrize("slope", [0.4, 1.6])
def test_a_garage_is_no_gas_however_slowly_it_chills(lag_s, slope):
    story, temp_c = Story(period_s=5), 22.0
    story.climate = (temp_c, 45)
    story.ready()
    for target_c in [2] * 720 + [22] * 720:
        change_c = (target_c - temp_c) * 5 / lag_s
        temp_c += change_c
        story.climate = (temp_c, 45)
        assert story.run(5, drift=-0.015 * slope * change_c).last == "air"
