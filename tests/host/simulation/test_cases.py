import numpy as np
import pytest

from elba.detection.scoring import Truth, runs
from elba.errors import InputError
from elba.simulation.air import Move
from elba.simulation.cases import FAMILIES, draw_case
from elba.simulation.signals import Lag, Wander
from elba_core.channel import FRESH
from tests.host.simulation.scenes import calm_scene, one_leak

CLEAN = ("quiet", "power-on", "windows", "moving-air", "climate-glitches", "weeks")


def change(recording, from_s, to_s):
    """The change in ln R of each channel, between the means of the five seconds before each time."""
    t, ln_ohm = recording.time_s, np.log(recording.ohms)
    before, after = (ln_ohm[(t > at_s - 5) & (t <= at_s)].mean(axis=0) for at_s in (from_s, to_s))
    return after - before


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_gives_a_recording_that_can_be_scored(family):
    case = draw_case(family, 0)
    recording = case
    assert ((case.siren == "no") == (recording.labels == "air")).all()
    assert set(recording.labels[case.siren == "yes"]) <= {"gas"}
    assert FAMILIES[family].__doc__
    assert (np.diff(recording.time_s) > 0).all()
    assert ((recording.ohms >= 1) == (recording.status == FRESH)).all()
    tally = Truth(recording).score(recording.labels == "gas")
    assert (tally.events > 0) == (family not in CLEAN)
    assert tally.air_s > 0
    assert tally.missed == tally.false_alarms == 0


def test_a_seed_names_one_case():
    assert np.array_equal(draw_case("walk", 3).ohms, draw_case("walk", 3).ohms)
    assert not np.array_equal(draw_case("walk", 3).ohms[0], draw_case("walk", 4).ohms[0])


def test_an_unknown_family_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"'stroll'.*walk"):
        draw_case("stroll", 0)


def test_the_strongest_channel_falls_by_the_asked_size_and_recovers_with_a_tail():
    recording = one_leak(size=2.0)
    assert change(recording, 400, 500).min() == pytest.approx(-2.0, abs=0.15)
    assert change(recording, 400, 520).min() < -0.8
    assert -0.25 < change(recording, 400, 800).min() < -0.02


def test_an_oxidiser_raises_resistance():
    scene = calm_scene()
    scene.expose((0.5, 0.5), (100, 100), "nitrogen-dioxide", plume=False)
    assert change(scene.record(), 400, 499).max() == pytest.approx(0.5, abs=0.07)


def test_mixed_elements_move_opposite_ways():
    recording = draw_case("mixed-elements", 0)
    start, stop = runs(recording.labels == "gas")[0]
    moved = change(recording, recording.time_s[start] - 2, recording.time_s[stop - 1])
    assert moved.min() < -0.05 < 0.05 < moved.max()


def test_damp_air_lowers_each_channel_by_its_own_slope():
    scene = calm_scene(channels=6)
    scene.air.moves.append(Move(400, 0, 30))
    scene.now_s = 600
    recording = scene.record()
    slopes = change(recording, 400, 599) / 30
    assert ((slopes < -0.003) & (slopes > -0.013)).all()
    assert np.ptp(slopes) > 0.002
    assert recording.rh_pct[-1] - recording.rh_pct[0] == pytest.approx(30, abs=2)
    assert set(recording.labels) == {"air"}


def test_a_slow_leak_is_gas_only_once_it_has_moved_the_sensors():
    recording = draw_case("slow-leak", 1)
    begins_s, gas_s = (recording.time_s[np.argmax(recording.labels == label)] for label in ("either", "gas"))
    assert change(recording, begins_s, gas_s).min() == pytest.approx(-0.2, abs=0.07)


def test_recovery_is_either_until_the_tail_is_small():
    recording = one_leak(size=3.0)
    t, labels = recording.time_s, recording.labels
    assert set(labels[t <= 400]) == {"air"}
    assert set(labels[(t > 402) & (t <= 500)]) == {"gas"}
    assert set(labels[(t > 500) & (t <= 680)]) == {"either"}
    for air_s in t[(t > 500) & (labels == "air")][:1]:
        assert change(recording, 400, air_s).min() > -0.14


def test_the_awkward_families_are_awkward():
    coarse = draw_case("coarse-adc", 0)
    assert len(np.unique(coarse.ohms[:600, 0])) < 20
    steps_s = np.diff(draw_case("uneven", 0).time_s)
    assert steps_s.max() > 10 * np.median(steps_s) > 15 * steps_s.min()
    assert ((draw_case("heater-cycle", 0).status == FRESH).sum(axis=1) == 1).all()
    assert change(draw_case("warm-up", 0), 1, 300).max() < -0.1
    noise = np.diff(np.log(draw_case("noisy-channel", 0).ohms[:600]), axis=0).std(axis=0)
    assert noise[-1] > 0.1 > 2 * noise[0]
    assert 5 < (np.diff(draw_case("climate-glitches", 0).rh_pct) < -4).sum() < 40
    assert 3 < len(np.unique(draw_case("weeks", 0).ohms[:1440])) < 60


def test_the_siren_is_due_five_seconds_after_a_fall_of_one():
    for size, due in (0.8, False), (1.5, True):
        scene = calm_scene()
        scene.expose((size, size), (100, 100), "ethanol", plume=False)
        scene.now_s = 900
        case = scene.record()
        due_s = case.time_s[case.siren == "yes"]
        assert bool(len(due_s)) == due
    assert change(case, 400, due_s[0] - 2.5).min() == pytest.approx(-1, abs=0.08)
    assert due_s[-1] == 500


def test_everyday_air_moves_sensors_as_far_as_it_moves_real_ones():
    def swings(family):
        ln_ohm = np.log(draw_case(family, 0).ohms)
        return np.percentile(np.abs(ln_ohm - np.median(ln_ohm, axis=0)), 99, axis=0)

    mq, *voc = swings("windows")
    assert 0.15 < mq < 0.5 < min(voc) < max(voc) < 1.4
    assert 0.15 < swings("weeks")[0] < 0.5
    assert 0.08 < swings("moving-air").max() < 0.4


@pytest.mark.parametrize("seed", range(6))
def test_a_creep_takes_many_hours_to_call_for_the_siren(seed):
    case = draw_case("creep", seed)
    begins_s, due_s = (case.time_s[case.siren == truth][0] for truth in ("either", "yes"))
    assert due_s - begins_s > 8 * 3600


def test_a_family_answers_to_its_other_name():
    assert np.array_equal(draw_case("still", 0).ohms, draw_case("power-on", 0).ohms)


def test_flicker_is_noise_that_lasts():
    scene = calm_scene()
    scene.flicker = 0.1
    for ln_ohm in np.log(scene.record().ohms).T:
        assert 0.015 < ln_ohm.std() < 0.11
        assert np.corrcoef(ln_ohm[1:], ln_ohm[:-1])[0, 1] > 0.5


def test_a_lag_is_exact_however_time_is_cut():
    whole = Lag(5, 50, 0.0).follow(np.array([1.0, 0.0]), np.array([5.0, 50.0]))
    cut = Lag(5, 50, 0.0).follow(np.repeat([1.0, 0.0], [5, 50]), np.ones(55))
    assert whole == pytest.approx([1 - 1 / np.e, (1 - 1 / np.e) / np.e])
    assert cut[[4, 54]] == pytest.approx(whole)


def test_wander_has_the_asked_change_in_an_hour():
    hourly = Wander(np.random.default_rng(0), 0.03)(np.arange(2000) * 3600.0)
    assert hourly[0] == pytest.approx(0)
    assert np.diff(hourly).std() == pytest.approx(0.03, rel=0.1)
