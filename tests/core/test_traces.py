"""A trace: quick to show something new, quiet in everyday air, and over by itself."""

import numpy as np
import pytest

from elba.detection.replay import detect
from elba.detection.scoring import Truth, summarise
from elba.simulation.cases import draw_case
from elba_core.ensemble import EVERY_MEMBER, VETO
from elba_core.states import BOUTS, GAUSSIAN
from tests.core.rules import HOUR, NEVER_MS, NEVER_S, ln, needs
from tests.core.story import Story

MQS = ["mq2", "mq5", "mq6"]


@needs(LIMIT_DEVIATIONS=(90, 90, 90), QUIET_Q8=2000)
def test_a_puff_of_three_percent_shows_at_once_and_ends_by_itself():
    story = Story(period_s=0.5).ready()
    assert story.run(30, gas=lambda share: 0.035 * min(1.5 * share, 1)).until("trace") < 20
    assert story.run(200).states == ["trace", "air"]


@needs(FAST_S=NEVER_S)
def test_a_fall_that_takes_minutes_is_no_plume():
    assert Story().settled().run(300, drift=-0.06).states == ["air"]


@needs(SMOOTHING_MS=50)
def test_quick_readings_are_averaged_to_show_a_fainter_puff():
    assert Story(period_s=0.1, noise=0.01).ready().run(15, gas=0.03).last == "trace"


@needs(LINGER_MS=1)
def test_a_plume_at_the_threshold_does_not_flicker():
    story = Story(period_s=0.5, noise=0.004).ready()
    story.run(10, gas=0.035)
    assert story.run(80, gas=1.3 * story.core.limit(0) / ln(1)).states == ["trace"]


@needs(HOLD_S=NEVER_S, TICK_MS=NEVER_MS)
def test_a_small_step_that_stays_is_a_trace_for_three_minutes():
    step = Story().ready().run(600, gas=0.05)
    assert step.states == ["air", "trace", "air"]
    assert step.seconds_in("trace") == pytest.approx(190, abs=15)


@needs(BACKGROUND_RATE=0, BACKGROUND_S=NEVER_S, MARGINS=(ln(1),) * 3)
def test_a_large_step_that_stays_is_a_trace_for_hours_and_then_air():
    step = Story(period_s=10).settled().run(6 * HOUR, gas=0.4)
    assert step.states == ["trace", "air"]
    assert 2.5 * HOUR < step.seconds_in("trace") < 4 * HOUR


def test_a_leak_that_builds_over_an_hour_is_a_trace_and_a_stuffy_night_is_not():
    story = Story(period_s=10).settled()
    assert story.run(6 * HOUR, drift=-0.45).states == story.run(HOUR, drift=0.45).states == ["air"]
    assert story.run(HOUR, gas=lambda share: 0.5 * share).until("trace") < 1200


@needs(STANDING_ENDS_Q8=256)
def test_a_standing_trace_does_not_stutter():
    story = Story(period_s=5, noise=0.004).settled()
    assert story.run(HOUR, gas=lambda share: 0.25 * share).states == ["air", "trace"]


@needs(MARGIN_SWINGS=0, SWING_S=NEVER_S)
def test_a_place_whose_air_swings_upward_may_swing_down_as_well():
    story = Story(period_s=60).settled()
    for _ in range(4):
        story.run(HOUR, drift=0.4), story.run(2 * HOUR), story.run(HOUR, drift=-0.4)
    assert story.run(HOUR, drift=-0.3).states == ["air"]


@needs(TAIL_SHARE=10**6, TAIL_S=0)
def test_the_tail_of_strong_gas_is_no_trace():
    story = Story(period_s=2).settled()
    story.run(120, gas=2.5)
    assert story.run(2400, gas=lambda share: 0.2 * np.exp(-3 * share)).seconds_in("trace") < 240


def test_a_plume_on_standing_gas_does_not_end_the_trace():
    story = Story(period_s=2).settled()
    story.run(180, gas=0.35)
    story.run(60, gas=3.0)
    assert story.run(1200, gas=0.35).states == ["gas", "trace"]


def test_a_gust_that_passes_is_no_trace_and_gas_after_it_is():
    story = Story().settled()
    for _ in range(3):
        assert story.run(60, gas=-0.2).states == story.run(200).states == ["air"]
    assert story.run(20, gas=0.3).last == "trace"


@needs(LEAST_RISE=0)
def test_on_a_channel_of_unknown_direction_a_clear_rise_is_a_trace_and_recovery_is_not():
    story = Story("s1", noise=0.0005).settled()
    assert story.run(30, gas=-0.025).states == story.run(300).states == ["air"]
    story.run(400, gas=2.0)
    assert story.run(900).states == ["gas", "trace", "air"]
    assert story.run(60, gas=-0.3).states == ["air", "trace"]
    assert story.run(600).states == ["trace", "air"]


def _draught(share):
    return 0.04 * np.sin(share * 200)


@needs(DEVIATION_S=NEVER_S)
def test_a_draughty_place_quietens():
    story = Story(period_s=2).settled()
    assert "trace" in story.run(1800, gas=_draught).states
    assert story.run(1800, gas=_draught).states == ["air"]


@needs(DEVIATION_OUTLIER=1000, DEVIATION_SLOWER=1, RECOVERY_S=0)
def test_plumes_hardly_raise_the_limit():
    story = Story().ready()
    story.run(1200)
    limit = story.core.limit(0)
    for _ in range(3):
        story.run(30, gas=0.5), story.run(150)
    assert story.core.limit(0) < 1.8 * limit


@needs(TREND_S=NEVER_S)
def test_a_steady_climb_does_not_raise_the_limit():
    story = Story().ready()
    limit = story.core.limit(0)
    story.run(900, drift=0.6)
    assert story.core.limit(0) < 2 * limit


@needs(FIRST_DEVIATION=0)
def test_a_reading_every_few_minutes_is_enough_to_learn_the_noise():
    for seed in range(20):
        assert "trace" not in Story(period_s=150, noise=0.008, seed=seed).run(2 * HOUR).states


@needs(DEVIATION_READINGS=0)
def test_one_slow_reading_hardly_moves_the_limit():
    story = Story(period_s=300, noise=0.008)
    story.run(6 * HOUR)
    limits = [story.run(300) and story.core.limit(0) for _ in range(60)]
    assert max(limits) < 2.5 * min(limits)


@needs(MARGIN_LIMITS_Q8=0)
def test_a_restless_channel_has_a_wider_margin():
    story = Story(period_s=10, noise=0.08)
    story.run(900)
    assert story.run(8 * HOUR).states == ["air"]


@needs(LIMIT_STEPS=0, FIRST_STEP=0, LARGEST_STEP=0)
def test_a_step_of_the_converter_is_no_trace_even_after_flat_readings():
    for step in 0.01, 0.05:
        story = Story(noise=0).ready()
        for size in step, 0, step, 2 * step, step:
            story.gas[:] = size
            assert story.run(200, gas=size).states == ["air"]
        assert story.run(20, gas=0.3).last == "trace"


@needs(LEAST_LIMIT=0)
def test_a_change_of_a_third_of_a_percent_is_no_trace_however_quiet_the_sensor():
    assert Story(noise=0.0001).settled().run(60, gas=0.003).states == ["air"]


@needs(WANDER=0)
def test_a_gap_is_no_trace_and_does_not_hide_one():
    story = Story().settled()
    story.time_s += 500
    story.air -= 0.02
    assert story.run(300).states == ["air"]
    story.time_s += 500
    story.gas += 0.3
    assert story.run(300, gas=0.3).states == ["trace"]


def _in_climate(**options):
    story = Story(**options)
    story.climate = 22, 45
    return story.settled()


@needs(CLIMATE_RECENT_S=0, CLIMATE_PAST_S=0, CLIMATE_PAST_Q8=0)
def test_a_doorway_is_no_trace_whatever_the_sensors_slope():
    for slope in 0.5, 1.5:
        story = _in_climate()
        for before, after in (45, 80), (80, 45), (45, 15), (15, 45):
            story.climate = 22, after
            assert story.run(20, drift=-0.0075 * slope * (after - before)).states == ["air"]
            assert story.run(600).states == ["air"]


@needs(CLIMATE_SLEW=ln(9))
def test_a_glitch_of_the_hygrometer_does_not_hide_gas():
    story = _in_climate(period_s=30)
    assert story.run(300, gas=0.8).last == "gas"
    story.climate = 22, 100
    glitch = story.run(30, gas=0.8)
    story.climate = 22, 45
    assert glitch.states == story.run(300, gas=0.8).states == ["gas"]


@needs(CLIMATE_NOISE=ln(-0.02))
def test_a_climate_sensor_costs_no_sensitivity_in_a_steady_climate():
    assert _in_climate().run(20, gas=0.025).last == "trace"


def _with_shared_noise(members=EVERY_MEMBER):
    story = Story(MQS * 2, noise=0.001)
    story.shared_noise = 0.003
    story.core.ensemble.seat(members)
    story.ready().run(600)
    return story


@needs(AGREEMENT_TICKS=0)
def test_independent_channels_are_not_taken_for_correlated():
    story = Story(MQS * 2).ready()
    story.run(1800)
    assert max(map(abs, story.detector.parameters().tables["agreement_q16"])) < 0.2 * 65536


@needs(SHRINK_Q8=0)
def test_the_mahalanobis_model_discounts_what_moves_all_channels_as_their_noise_does():
    dip, pattern = [0.017] * 6, [0.024, 0, 0, 0.024, 0, 0]
    assert "trace" in _with_shared_noise(1 << GAUSSIAN).run(15, gas=dip).states
    assert _with_shared_noise().run(15, gas=dip).states == ["air"]
    assert _with_shared_noise().run(15, gas=pattern).last == "trace"


@needs(CHANNELS_TO_DOUBLE=10**6)
def test_sixteen_channels_need_more_evidence_than_one():
    story = Story([f"mq{n}" for n in range(16)]).ready()
    story.run(600)
    limits = np.array([story.core.limit(channel) for channel in range(16)]) / ln(1)
    story.noise, story.gas = 0, 0.31 * limits
    assert story.run(15, gas=0.31 * limits).states == ["air"]


def _taught(size, members=EVERY_MEMBER):
    story = Story(MQS, period_s=0.5, noise=0.004).ready()
    story.core.ensemble.seat(members)
    for _ in range(2):
        story.run(40, gas=[size, 0, 0]), story.run(600)
    return story


@needs(WEAK_Q8=0, SEARCH_Q8=10**6, POINTS_PER_PLUME=0, STRONG_Q8=10**6)
def test_the_neighbours_veto_weak_evidence_that_is_like_no_known_gas():
    def shows(channel, limits, members=EVERY_MEMBER):
        story = _taught(0.5, members)
        story.noise, story.gas[channel] = 0, limits * story.core.limit(channel) / ln(1)
        return "trace" in story.run(10, gas=story.gas.copy()).states

    assert shows(1, 1.35, EVERY_MEMBER & ~VETO) and shows(0, 1.35)
    assert not shows(1, 1.35)
    assert shows(1, 2.5)


def test_a_faint_plume_is_not_stored_as_gas():
    assert _taught(0.05).detector.parameters().tables["points"] == []


@needs(BOUT_Q8=10**6, BOUT_MS=NEVER_MS)
def test_the_bout_rate_counts_puffs():
    def per_minute(every_s):
        story = Story(period_s=0.5).ready()
        puffs = story.run(170, gas=lambda share: 0.5 if share * 170 % every_s < 3 else 0.2)
        assert any(list(decision.votes.values())[BOUTS] for decision in puffs)
        return np.mean([decision.bouts_per_min for decision in puffs[-60:]])

    assert per_minute(30) == pytest.approx(2, abs=0.7)
    assert per_minute(10) == pytest.approx(6, abs=1.2)


def test_the_level_keeps_rising_toward_the_source():
    story = Story().ready()
    levels = [story.run(40, gas=size)[-1].level for size in (0.03, 0.1, 0.3, 1, 2, 3, 4, 5)]
    assert levels == sorted(set(levels))
    assert levels[0] > 0 and levels[-1] < 100


def test_higher_sensitivity_answers_sooner():
    stories = [Story(period_s=0.5, sensitivity=name).ready() for name in ("high", "normal", "low")]
    high, normal, low = [story.run(60, gas=lambda share: 0.1 * share).until("trace") for story in stories]
    assert high < normal < low < 60


def test_simulated_cases_that_it_was_not_tuned_on_are_detected_well():
    families = (
        "walk whiff slow-leak source doorway warm-up room coarse-adc uneven heater-cycle power-on weeks"
    )
    cases = [(family, draw_case(family, 1000)) for family in families.split()]
    figures = summarise([(family, Truth(case).score_states(detect(case).state)) for family, case in cases])
    assert figures.missed <= 1
    assert figures.false_alarms_per_day == 0
    assert figures.delay_s <= 3
    assert figures.unquiet_pct <= 1
    assert figures.silent_pct <= 0.1


def test_the_end_of_faint_gas_that_stood_is_no_oxidiser():
    story = Story("s1").settled()
    assert story.run(420, gas=0.07).last == "air"
    assert story.run(300).states == ["air"]


def test_the_response_to_a_slow_leak_is_measured_from_the_air_before_it():
    story = Story(period_s=5).settled()
    assert story.run(1500, gas=lambda share: 0.4 * share).last == "trace"
    assert story.core.response_q12(0) / 4096 == pytest.approx(-0.4, abs=0.03)


def test_a_coarse_converter_is_as_coarse_after_strong_gas():
    story = Story(noise=0.03)
    story.digitise = lambda ohms: 500 * (1024 / np.round(1024 * 500 / (ohms + 500)) - 1)
    story.ready()
    step = story.detector.parameters().tables["step_q12"][0]
    story.run(120, gas=3), story.run(600)
    assert story.detector.parameters().tables["step_q12"][0] > 0.7 * step > 0.05 * 4096


def test_a_converters_step_that_has_grown_is_learned():
    story = Story(period_s=30, noise=0.01)
    story.digitise = lambda ohms: np.exp(np.round(np.log(ohms) / 0.025) * 0.025)
    story.settled().digitise = lambda ohms: np.exp(np.round(np.log(ohms) / 0.04) * 0.04)
    story.run(4 * HOUR)
    assert story.detector.parameters().tables["step_q12"][0] / 4096 == pytest.approx(0.04, abs=0.002)


def test_a_pattern_with_a_channel_missing_is_not_stored_as_gas():
    story = Story(MQS).ready()
    story.broken[0] = 0
    story.run(10), story.run(60, gas=1)
    assert story.detector.parameters().tables["points"] == []


def test_an_oxidiser_does_not_lift_the_air_that_follows_it():
    story = Story("s1").ready()
    before = story.detector.parameters().tables["air_q12"]
    story.run(170, gas=-0.5)
    assert story.detector.parameters().tables["air_q12"] == pytest.approx(before, abs=40)
