from dataclasses import replace

import numpy as np
import pytest

from elba.detection.scoring import Tally, Truth, summarise
from elba.errors import InputError
from tests.host.simulation.scenes import recording_of

T = np.arange(4000.0)


def during(*spans):
    return np.any([(start <= T) & (stop > T) for start, stop in spans] or [T < 0], axis=0)


def truth(gas=((1000, 1100),), either=((1100, 1280),), start_s=0, siren=None):
    labels = np.where(during(*gas), "ethanol", np.where(during(*either), "either", "air"))
    return Truth(replace(recording_of(T + start_s, np.ones(len(T)), labels), siren=siren))


@pytest.mark.parametrize("start_s", [0, 1e6 + 7])
def test_a_late_trace_that_lingers(start_s):
    tally = truth(start_s=start_s).score(during((100, 200), (1005, 1330)), during())
    figures = summarise([("", tally)])
    assert (figures.events, figures.missed, figures.delay_s, figures.clear_s) == (1, 0, 5, 230)
    assert (tally.unquiet_minutes, tally.air_minutes) == (2, 67 - 5 - 4)
    assert (figures.unseen_pct, figures.false_alarms_per_day, figures.silent_pct) == (5, 0, None)


def test_an_alarm_is_held_to_the_sirens_truth_and_a_trace_to_the_labels():
    siren = np.full(len(T), "no", object)  # also in the odour from 2000 s
    siren[1000:1280], siren[1020:1100] = "either", "yes"
    state = np.where(during((1040, 1200), (2010, 2020)), "gas", "air").astype(object)
    state[1000:1040] = state[3000:3010] = "trace"
    tally = truth(either=[(1100, 1280), (2000, 2100)], siren=siren).score_states(state)
    assert (tally.delay_s, tally.unseen_rows, tally.unquiet_minutes, tally.false_alarms) == (0, 0, 1, 1)
    assert summarise([("", tally)]).silent_pct == 25


def test_without_the_sirens_truth_only_air_is_safe():
    tally = truth().score(during((1150, 1160), (3000, 3010)))
    assert (tally.false_alarms, tally.safe_s, tally.siren_rows) == (1, tally.air_s, 0)


@pytest.mark.parametrize(
    ("alarms", "missed", "delay_s"),
    [
        ([], 1, 60),
        ([(1090, 1100)], 0, 60),
        ([(1100, 1200)], 1, 60),  # only after the gas
        ([(900, 1100)], 1, 60),  # on since clean air
        ([(900, 1010), (1015, 1100)], 1, 60),  # the break is too short
        ([(900, 1010), (1020, 1100)], 0, 20),
    ],
)
def test_what_counts_as_finding_the_gas(alarms, missed, delay_s):
    tally = truth().score(during(*alarms))
    assert (tally.missed, tally.delay_s) == (missed, delay_s)


def test_an_alarm_during_arrival_is_neither_late_nor_false():
    tally = truth(either=[(900, 1280)]).score(during((950, 1100)))
    assert (tally.missed, tally.delay_s, tally.false_alarms, tally.clear_s) == (0, 0, 0, 0)


@pytest.mark.parametrize(
    ("alarms", "count"),
    [([(2000, 2001), (2060, 2061)], 1), ([(2000, 2001), (2061, 2062)], 2), ([(2000, 3300)], 3)],
)
def test_false_alarms_merge_and_count_again(alarms, count):
    assert truth().score(during(*alarms)).false_alarms == count


def test_faults_and_long_learning_are_unquiet_but_no_alarms():
    state = np.full(len(T), "air", object)
    state[:900] = "learning"
    assert truth().score_states(state).unquiet_minutes == 0
    state[900] = "learning"
    state[2000] = "fault"
    tally = truth().score_states(state)
    assert (tally.unquiet_minutes, tally.false_alarms) == (2, 0)


def test_time_to_clear_stops_at_the_next_gas_and_skips_gas_that_never_ends():
    outcomes = truth(gas=[(1000, 1100), (2000, 2100), (3900, 4000)]).outcomes(
        during((1000, 2200), (3900, 4000))
    )
    assert [(o.delay_s, o.clear_s) for o in outcomes] == [(0, 900), (None, None), (0, None)]
    assert truth().score(during((1000, 4000))).clear_s == 2899


def test_families_weigh_the_same():
    long = Tally(events=9, air_minutes=9800)
    short = Tally(events=1, missed=1, delay_s=60, air_minutes=200, unquiet_minutes=20)
    apart, together = summarise([("a", long), ("b", short)]), summarise([("a", long), ("a", short)])
    assert (apart.missed, apart.delay_s, apart.unquiet_pct) == (1, 30, 5)
    assert (together.missed, together.delay_s, together.unquiet_pct) == (1, 6, 0.2)


@pytest.mark.parametrize(("hours", "unquiet_pct", "a_day"), [(1, 5, 3), (100, 0.1, 0.72)])
def test_a_short_family_counts_as_two_hours_and_as_a_day(hours, unquiet_pct, a_day):
    tally = Tally(air_minutes=60 * hours, unquiet_minutes=6, safe_s=3600 * hours, false_alarms=3)
    figures = summarise([("", tally)])
    assert (figures.unquiet_pct, figures.false_alarms_per_day) == pytest.approx((unquiet_pct, a_day))


def test_figures_with_nothing_to_measure_are_blank():
    figures = summarise([("", truth(gas=[], either=[]).score(during()))])
    assert figures.cells() == ["0 of 0", "-", "-", "0.00", "0.00", "-"]


def test_unlabelled_rows_are_not_scored_and_part_events():
    labels = np.where(during((1000, 1100), (2000, 2100)), "gas", "")
    tally = Truth(recording_of(T, np.ones(len(T)), labels)).score(during((1000, 1100), (3000, 3100)))
    assert (tally.events, tally.missed, tally.false_alarms, tally.air_s) == (2, 1, 0, 0)


@pytest.mark.parametrize(("labels", "cause"), [(None, "no label column"), (["air"] * 200, "first 300 s")])
def test_a_recording_with_nothing_to_score_is_refused(labels, cause):
    with pytest.raises(InputError, match=cause):
        Truth(recording_of(T[:200], np.ones(200), labels))
