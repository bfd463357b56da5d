"""Promises 2 and 3: gas past the set point is `gas` for as long as it stands, and everyday air is not."""

import numpy as np
import pytest

from elba_core.channel import RISES, Channel
from tests.core.rules import HOUR, NEVER_MS, NEVER_S, ln, needs
from tests.core.story import Story

DAY = 24 * HOUR


@pytest.mark.parametrize("sensitivity", ["low", "normal", "high"])
@pytest.mark.parametrize("period_s", [0.1, 0.5, 1, 5])
def test_gas_past_the_set_point_alarms_within_five_seconds(period_s, sensitivity):
    story = Story(period_s=period_s, sensitivity=sensitivity).ready()
    story.gas += 0.9
    assert story.run(20, gas=0.9).until("gas") - period_s <= 5


@needs(SET_POINT=ln(1), VOC_SCALE=1)
def test_the_set_point_is_0_7_and_twice_that_for_a_voc_sensor():
    for name, size in ("MQ5", 0.7), ("s1", 0.7), ("SGP30_h2", 1.4), ("bme680", 1.4):
        story = Story(name).ready()
        assert story.run(60, gas=size - 0.06).last == "trace"
        assert story.run(60, gas=size + 0.06).last == "gas"


@needs(SET_POINT_SLACK=0)
def test_ordinary_noise_leaves_the_set_point_where_it_is():
    assert Story(period_s=5, noise=0.02).settled().run(40, gas=0.76).last == "gas"


@needs(SLOW_READING_MS=NEVER_MS)
def test_a_slow_reading_alarms_by_itself():
    assert Story(period_s=60).ready().run(60, gas=1).last == "gas"


@needs(CONFIRM_MS=0)
def test_a_supply_that_collapses_for_two_seconds_is_no_gas():
    story = Story().ready()
    story.broken[0] = 3000
    during = story.run(2)
    story.broken.clear()
    assert "gas" not in during.states + story.run(60).states


@needs(RELEASE_Q8=256)
def test_gas_that_hovers_at_the_set_point_is_one_alarm():
    story = Story().ready()
    assert story.run(1200, gas=lambda share: 0.7 + 0.07 * np.sin(60 * share)).states == [
        "air",
        "trace",
        "gas",
    ]


def test_standing_gas_is_never_learned_and_its_end_is_seen():
    story = Story(period_s=60).settled()
    story.run(60, gas=0.8)
    assert story.run(7 * DAY, gas=0.8).states == ["gas"]
    assert story.run(HOUR).last == "air"


@needs(USUAL_RATE=ln(1) // DAY)
def test_a_leak_that_takes_three_days_alarms():
    story = Story(period_s=60).settled()
    assert story.run(3 * DAY, gas=lambda share: 2 * share).until("gas") < 1.5 * DAY


@needs(USUAL_RATE=0, REVIEW_S=NEVER_S)
def test_a_sensor_may_drift_for_weeks():
    assert Story(period_s=300).ready().run(20 * DAY, drift=-1.5).states == ["air"]


@needs(BURN_IN=0)
def test_the_usual_air_follows_a_new_start_that_climbs_for_hours():
    story = Story(period_s=30).warming((-0.5, 2 * HOUR))
    story.run(10 * HOUR)
    assert story.run(12 * HOUR, gas=lambda share: 0.9 * share).last == "gas"


def test_hours_of_cleaner_air_do_not_make_the_usual_air_gas():
    story = Story(period_s=30).settled()
    story.run(600, drift=1)
    story.run(5 * HOUR)
    assert story.run(HOUR, drift=-1).states == story.run(HOUR).states == ["air"]


@needs(RECENT_S=NEVER_S)
def test_a_sudden_fall_by_the_set_point_is_gas_from_wherever_it_began():
    story = Story(period_s=5).settled()
    story.run(8 * HOUR)
    story.run(900, drift=0.6)
    story.run(1500)
    assert story.run(30, gas=0.8).last == "gas"
    assert story.run(1800, gas=0.8).states == ["gas"]


@needs(RECENT_RATE=0)
def test_an_alarm_for_a_fall_back_to_the_usual_air_ends_by_itself():
    story = Story(period_s=10).settled()
    story.run(HOUR, drift=0.8)
    story.run(HOUR)
    assert story.run(20, drift=-0.8).last == "gas"
    assert story.run(2 * HOUR).last == "air"


def test_zeros_cannot_learn_gas_unless_they_are_forced():
    story = Story().ready()
    for size in 0.3, 0.6:
        assert story.run(60, gas=size).last == "trace"
        assert story.detector.zero()
        assert story.run(60, gas=size).states == ["air"]
    assert story.run(60, gas=0.9).last == "gas"
    assert not story.detector.zero()
    assert story.run(60, gas=0.9).states == ["gas"]
    assert story.detector.parameters().tables["air_q12"] == pytest.approx(4096 * story.air, abs=40)

    assert story.detector.zero(force=True)
    assert story.run(600, gas=0.9).states == story.run(600).states == ["air"]


@pytest.mark.parametrize("unfamiliar", [(0, 0, 0.9), (0, 3, 0), (0.9, -0.5, 0)])
def test_no_model_can_silence_gas(unfamiliar):
    story = Story(3).ready()
    story.core.ensemble.seat(0)
    assert story.run(30, gas=unfamiliar).last == "gas"


def test_a_channel_that_gas_raises_has_its_set_point_above():
    for channel in Channel("a", direction=RISES), Channel("MiCS6814_OX"):
        story = Story([channel]).ready()
        assert story.run(60, gas=-0.3).last == "trace"
        assert story.run(60, gas=-0.9).last == "gas"
        assert story.run(600).last == "air"
        assert "gas" not in story.run(60, gas=0.9).states


def _in_climate(temp_c=22, rh_pct=30, **options):
    story = Story(**options)
    story.climate = temp_c, rh_pct
    return story.settled()


def _move(story, temp_c, rh_pct, slope=1.0, seconds=10):
    """The sensor feels the new climate over some seconds, with this multiple of the typical slopes."""
    fall = 0.015 * (temp_c - story.climate[0]) + 0.0075 * (rh_pct - story.climate[1])
    story.climate = temp_c, rh_pct
    return story.run(seconds, drift=-slope * fall)


@needs(PER_RH_PCT=0, PER_DEGREE=0, CLIMATE_LAG_S=NEVER_S)
def test_a_warm_damp_room_leaves_the_set_point_where_it_was():
    story = _in_climate(period_s=5)
    _move(story, 38, 62)
    assert story.run(300, gas=0.55).last == "trace"
    assert story.run(30, gas=0.8).last == "gas"


@needs(MOST_EXCUSED=ln(9))
def test_a_broken_climate_sensor_cannot_hide_gas():
    story = _in_climate(period_s=5)
    _move(story, 85, 100, slope=0)
    assert story.run(DAY // 8, gas=lambda share: 1.4 * share).last == "gas"


@needs(DRY_SHARE=1)
def test_a_correction_hardly_makes_a_fall():
    story = _in_climate(rh_pct=80, period_s=5)
    _move(story, -5, 20, slope=0)
    assert story.run(1800).states == ["air"]


def test_a_cold_dry_room_is_no_gas_to_a_channel_that_gas_raises():
    story = _in_climate(temp_c=30, rh_pct=70, channels="mics2714", period_s=5)
    _move(story, 10, 40)
    assert "gas" not in story.run(300, gas=-0.3).states


def test_a_strong_fall_of_a_channel_that_gas_raises_is_no_dead_heater():
    assert "fault" not in Story("mics2714").settled().run(300, gas=3).states


def test_the_usual_climate_is_that_of_the_first_minutes_and_follows_the_seasons():
    def usual_c():
        return story.detector.parameters().tables["climate_q12"][0] / 4096 / 0.015 - 50

    story = Story(period_s=10)
    story.climate = 0, 0
    story.run(10)
    story.climate = 22, 0
    story.ready().period_s = 600
    assert usual_c() == pytest.approx(22, abs=1)
    story.climate = 32, 0
    story.run(3 * DAY)
    assert usual_c() == pytest.approx(32, abs=1)
