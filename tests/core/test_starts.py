"""Promises 4 and 5: what a start may put down to warm-up, with and without stored air."""

import pytest

from elba_core.channel import Channel
from tests.core.rules import HOUR, NEVER_MS, NEVER_S, ln, needs
from tests.core.story import Story, stored_air

MQ = (2.7, 15), (0.3, 100), (-0.3, HOUR)  # it plunges, sinks and climbs
HOTPLATE = (-2.0, 50), (-0.3, 900)
TGS = (1.5, 150), (-1.5, 300)  # a dip of 0.37 at three and a half minutes


@needs(LEARNING_S=30)
def test_a_first_start_counts_down_to_air_within_five_minutes():
    start = Story().run(300)
    assert start.states == ["warmup", "learning", "air"]
    assert 240 < start.until("air") <= 300
    for second in 10, 100, 200:
        assert start[second].ready_in_s == pytest.approx(start.until("air") - second, abs=4)
    assert start[-1].ready_in_s == 0


@needs(READY_S=270)
def test_a_start_with_stored_air_is_ready_in_a_minute_and_a_half():
    start = Story(params=stored_air()).run(100)
    assert start.states == ["warmup", "air"]
    assert start[10].ready_in_s == pytest.approx(start.until("air") - 10, abs=4)


@pytest.mark.parametrize("period_s", [0.1, 2, 10])
@pytest.mark.parametrize("stages", [MQ, HOTPLATE, TGS])
@pytest.mark.parametrize("remembers", [False, True])
def test_warm_up_is_neither_gas_nor_a_trace(remembers, stages, period_s):
    story = Story(period_s=period_s, params=stored_air() if remembers else None).warming(*stages)
    assert set(story.run(600 if period_s < 1 else 1800).states) <= {"warmup", "learning", "air"}


@needs(PACE_SPEEDS=0, SPEED_S=NEVER_S)
def test_a_long_plunge_is_not_gas():
    assert "gas" not in Story().warming((3, 22)).run(400).states


@needs(HEATING_S=0)
def test_a_plunge_that_begins_with_a_rise_is_not_gas():
    story = Story()
    story.run(9, drift=2)
    story.run(5, drift=-1.8)
    assert "gas" not in story.run(400, drift=-0.2).states


@needs(WATCH_S=0)
def test_a_plunge_whose_start_was_too_cold_to_read_is_not_gas():
    story = Story().warming((4, 20))
    story.broken[0] = None
    story.run(20)
    story.broken.clear()
    assert "gas" not in story.run(400).states


@needs(SINKING=0)
def test_a_sensor_may_sink_after_a_pause():
    story = Story()
    story.run(60)
    story.run(200, drift=-0.35)
    assert story.run(900).states == ["learning", "air"]


@needs(SETTLING=0, SETTLING_S=0)
def test_a_sensor_may_settle_for_a_quarter_of_an_hour():
    story = Story(period_s=2, noise=0.006)
    story.run(270)
    assert story.run(600, drift=-0.14).states[-1:] == story.run(600).states == ["air"]


@needs(PLUNGE_SLOWS_S=NEVER_S, EARLY_TICK_MS=NEVER_MS)
def test_gas_that_arrives_as_the_plunge_ends_alarms_and_is_not_learned():
    story = Story().warming(*MQ)
    story.run(35)
    assert story.run(100, gas=lambda share: 1.9 * share).last == "gas"
    assert story.run(900, gas=1.9).states == ["gas"]
    assert story.run(900).last == "air"


@needs(CLIMB_SLOWS_S=1)
def test_a_climb_does_not_pass_for_recovery():
    story = Story("mics5524").warming((-2.1, 70))
    story.run(25)
    assert story.run(900, gas=1.5).states == ["warmup", "gas"]
    assert story.run(900).last == "air"


@needs(CLIMBING=0)
def test_gas_is_measured_from_a_climb_that_began_late():
    story = Story()
    story.run(60)
    story.run(150, drift=0.6)
    assert story.run(30, gas=0.9).last == "gas"


def test_gas_in_the_first_learning_leaves_the_air_from_before_it_to_be_stored():
    story = Story()
    story.run(200)
    assert story.detector.parameters() is None
    story.run(30, gas=1.5)
    assert story.detector.parameters().tables["air_q12"] == pytest.approx(4096 * story.air, abs=100)


def test_a_slow_channel_is_held_to_the_stored_air_from_its_first_reading():
    channels = [Channel("mq7", period_ms=150_000)]
    story = Story(channels, params=stored_air(channels))
    story.broken[0] = None
    assert story.run(149, gas=2).states == ["warmup"]
    story.broken.clear()
    assert story.run(1, gas=2).states == ["gas"]


@needs(COLD_START=0, COLD_START_HALF_LIFE_S=1, SWITCHED_OFF_S=NEVER_S)
def test_a_hotplate_that_starts_far_below_the_stored_air_is_no_gas_even_after_a_gap():
    story = Story(params=stored_air()).warming(*HOTPLATE)
    assert story.run(900).states == ["warmup", "air"]
    story.time_s += 8 * HOUR
    assert "gas" not in story.warming(*HOTPLATE).run(900).states


@needs(SLOW_START=0, SLOW_START_HALF_LIFE_S=1)
def test_an_mq_that_starts_low_and_climbs_for_hours_is_neither_gas_nor_a_trace():
    story = Story(period_s=2, params=stored_air()).warming((2, 15), (-0.55, 2400))
    assert story.run(2 * HOUR).states == ["warmup", "air"]


@pytest.mark.parametrize("stages", [(), MQ, HOTPLATE])
@pytest.mark.parametrize(("size", "within_s"), [(2, 90), (1.3, 180), (0.85, 1200)])
def test_a_start_in_gas_alarms_as_soon_as_warm_up_cannot_explain_it(size, within_s, stages):
    story = Story(period_s=2, params=stored_air()).warming(*stages)
    story.gas += size
    start = story.run(1500, gas=size)
    assert start.states == ["warmup", "gas"]
    assert start.until("gas") <= within_s
    assert story.core.air_differs()
    assert story.run(1200).last == "air"


@needs(WARM_S=0)
def test_a_start_in_half_the_set_point_is_a_trace_and_does_not_move_the_usual_air():
    stored = stored_air()
    story = Story(period_s=5, params=stored)
    story.gas += 0.55
    start = story.run(3500, gas=0.55)
    assert start.states == ["warmup", "air", "trace"]
    assert start.until("trace") < 900
    assert story.detector.parameters().tables["air_q12"] == stored.tables["air_q12"]
    assert story.detector.zero()
    assert story.run(60, gas=0.55).states == ["air"]


@pytest.mark.parametrize("offset", [-0.3, 0.6])
def test_another_days_air_is_air(offset):
    story = Story(period_s=10, params=stored_air())
    story.air += offset
    assert story.run(2 * HOUR).states == ["warmup", "air"]


def test_a_first_start_far_below_the_data_sheets_range_is_gas_until_it_is_forced_or_the_air_clears():
    forced, aired = Story(air_range=(20e3, 200e3)), Story(air_range=(20e3, 200e3))
    for story in forced, aired:
        story.gas += 2
        assert story.run(600, gas=2).last == "gas"
        assert story.detector.parameters() is None
    assert forced.detector.zero(force=True)
    assert forced.run(300, gas=2).states == ["learning", "air"]
    assert aired.run(600).states == ["gas", "learning", "air"]
    assert aired.detector.parameters().tables["air_q12"] == pytest.approx(4096 * aired.air, abs=400)


def test_an_alarm_survives_a_reset_and_the_plunge_after_it():
    for params in None, stored_air():
        story = Story(period_s=2, params=params).warming((2, 15))
        story.core.resume_alarm()
        story.gas += 1.5
        assert story.run(900, gas=1.5).states == ["gas"]
        assert story.run(900).last == "air"


@needs(PLUNGE_S=0)
def test_a_sensor_that_starts_far_above_the_stored_air_is_not_yet_cold():
    assert Story(params=stored_air()).warming((4, 15)).run(300).states == ["warmup", "air"]


@needs(RECENT_SHARE=1)
def test_a_puff_shows_on_the_climb_after_a_start():
    story = Story().warming(*TGS)
    story.run(600)
    assert story.run(20, gas=0.09).last == "trace"


@pytest.mark.parametrize("stages", [MQ, HOTPLATE, TGS])
def test_warm_up_is_not_gas_at_a_reading_a_minute(stages):
    for params in None, stored_air():
        assert "gas" not in Story(period_s=60, params=params).warming(*stages).run(HOUR).states


def test_a_forced_zero_in_the_plunge_does_not_take_the_plunge_for_the_usual_air():
    story = Story(params=stored_air()).warming(*MQ)
    story.run(10)
    story.detector.zero(force=True)
    assert "gas" not in story.run(HOUR).states


def test_gas_that_stands_through_a_gap_stays_gas_and_gas_that_left_in_one_is_over():
    story = Story().ready()
    story.run(60, gas=1.5)
    story.time_s += HOUR
    assert story.warming(*HOTPLATE).run(900, gas=1.5).states == ["gas"]
    story.time_s += HOUR
    story.gas *= 0
    assert story.warming(*HOTPLATE).run(900).last == "air"


def test_readings_that_are_always_far_apart_are_no_gaps():
    assert Story(period_s=900).ready().run(900, gas=1).last == "gas"


def test_a_slow_channels_second_reading_is_no_longer_the_heater_coming_up():
    story = Story([Channel("mq7", period_ms=150_000)])
    for gas in 0, 1.2:
        story.broken[0] = None
        story.run(149, gas=gas)
        story.broken.clear()
        last = story.run(1, gas=gas).last
    assert last == "gas"


def test_the_climb_of_a_channel_that_gas_raises_is_no_gas():
    assert "gas" not in Story("mics2714").warming((-3, 70)).run(600).states


def test_warm_up_does_not_leave_the_detector_dull():
    for stages in MQ, HOTPLATE:
        story = Story(params=stored_air()).warming(*stages)
        assert story.run(150).last == "air"
        assert story.core.limit(0) < ln(0.12)


def test_gas_that_came_in_a_gap_is_never_shown_as_air():
    story = Story().settled()
    story.time_s += HOUR
    assert story.run(60).states == ["air"]
    story.time_s += HOUR
    story.gas += 1.2
    assert story.run(300, gas=1.2).states == ["trace", "warmup", "gas"]
