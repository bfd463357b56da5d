from dataclasses import fields, replace

import numpy as np
import pytest

from elba.detection.paper import paper_detect
from elba.detection.paper_settings import PaperSettings
from elba.errors import InputError
from elba.reference import models
from elba_core.channel import OPEN
from elba_core.states import BOUTS, GAUSSIAN, MAHALANOBIS, NEIGHBOURS
from tests.host.simulation.scenes import recording_of

T = np.arange(2000.0)
FIRST, SECOND, STRONG, OXIDISER = (400, 600), (900, 1000), (1300, 1400), (1700, 1800)


def during(span, margin_s=0):
    return (span[0] + margin_s <= T) & (span[1] > T)


def exposures(noise=0.002):
    """A gas twice, then a far stronger one, then an oxidiser, with no lag or tail."""
    size = 0.5 * (during(FIRST) | during(SECOND)) + 3 * during(STRONG) - 0.5 * during(OXIDISER)
    rng = np.random.default_rng(0)
    ln_ohm = 10 - np.outer(size, [1, 0.7, 0.4]) + rng.normal(0, noise, (len(T), 3))
    return recording_of(T, np.exp(ln_ohm).round())


@pytest.fixture(scope="module")
def published():
    return paper_detect(exposures())


def test_it_learns_for_five_minutes_and_then_finds_the_gas_each_time(published):
    assert set(published.state[:300]) == {"learning"}
    assert np.isnan(published.scores[:300]).all()
    assert np.array_equal(published.state[300:1200] == "gas", (during(FIRST) | during(SECOND))[300:1200])
    first = published.events[0]
    assert (first.start_s, first.end_s, first.channels) == (400, 600, ("s0", "s1"))
    assert {"gaussian", "mahalanobis"} <= set(first.models)
    assert published.baseline_ohm[500] == pytest.approx(np.exp(10), rel=0.005)


def test_the_neighbours_join_after_phase_two(published):
    assert np.isnan(published.scores[:560, NEIGHBOURS]).all()
    assert published.votes[560:600, NEIGHBOURS].all()


def test_the_veto_silences_a_far_stronger_gas(published):
    assert published.votes[during(STRONG)][:, [GAUSSIAN, MAHALANOBIS]].all()
    assert set(published.state[during(STRONG, 1)]) == {"air"}
    assert set(paper_detect(exposures(), PaperSettings(veto=False)).state[during(STRONG)]) == {"gas"}


def test_the_gaussian_is_one_sided(published):
    assert published.votes[during(OXIDISER), MAHALANOBIS].all()
    assert not published.votes[during(OXIDISER), GAUSSIAN].any()


def test_bouts_mark_the_arrival_and_not_the_stay(published):
    assert published.votes[403:425, BOUTS].all()
    assert not published.votes[450:595, BOUTS].any()
    assert published.bouts_per_min[[399, 420, 500]].tolist() == [0, 1, 0]


@pytest.mark.parametrize("rows", [1, 299, 301, 402, 559, 561, 905])
def test_a_row_depends_on_earlier_rows_alone(published, rows):
    start = paper_detect(recording_of(T[:rows], exposures().ohms[:rows]))
    assert np.array_equal(start.state, published.state[:rows])
    np.testing.assert_allclose(start.scores, published.scores[:rows], rtol=1e-6, atol=1e-9)


def test_the_means_follow_drift_unless_told_not_to():
    drifting = recording_of(T, np.exp(10 - 1e-4 * T + np.random.default_rng(0).normal(0, 0.002, len(T))))
    assert "gas" not in paper_detect(drifting).state
    assert paper_detect(drifting, PaperSettings(adapt_s=0, veto=False)).votes[-1, MAHALANOBIS]


@pytest.mark.parametrize("name", [field.name for field in fields(PaperSettings)])
def test_every_setting_has_an_effect(published, name):
    value = getattr(PaperSettings(), name)
    changed = not value if isinstance(value, bool) else type(value)(value * 1.5 or 20)
    other = paper_detect(exposures(), replace(PaperSettings(), **{name: changed}))
    same_scores = np.array_equal(other.scores, published.scores, equal_nan=True)
    assert not (same_scores and np.array_equal(other.state, published.state))


@pytest.mark.parametrize("log_input", [True, False])
def test_it_copes_with_readings_that_show_no_noise(log_input):
    state = paper_detect(exposures(noise=0), PaperSettings(log_input=log_input)).state
    assert np.array_equal(state[300:800] == "gas", during(FIRST)[300:800])


def test_it_goes_on_learning_until_it_has_rows_enough_for_a_covariance():
    ohms = np.exp(np.random.default_rng(0).normal(10, 0.002, (40, 16)))
    assert (paper_detect(recording_of(T[:40] * 60, ohms)).state == "learning").sum() == 34


def test_an_unplugged_sensor_is_not_called_air():
    recording = exposures()
    recording.status[700:950, 2], recording.ohms[700:950, 2] = OPEN, np.nan
    detection = paper_detect(recording, PaperSettings(veto=False))
    assert set(detection.state[702:900]) == {"fault"}
    assert set(detection.state[905:950]) == {"gas"}
    assert [(e.channels, e.cause) for e in detection.events if e.state == "fault"] == [(("s2",), "unplugged")]


@pytest.mark.parametrize("setting", [{"alpha": 0}, {"learn_s": -1}, {"j": 0}, {"k_md": float("nan")}])
def test_a_senseless_setting_is_refused_by_name(setting):
    with pytest.raises(InputError, match=next(iter(setting)).replace("_", "-") + " must be from"):
        PaperSettings(**setting)


def test_smoothing_is_a_gaussian_three_sigmas_late():
    smooth = models.gaussian_smooth(np.eye(100)[20], 4)
    assert not smooth[:20].any()
    assert (smooth.sum(), smooth @ np.arange(100)) == pytest.approx((1, 32))
    assert smooth[36] / smooth[32] == pytest.approx(np.exp(-0.5))


def test_the_gaussian_likelihood_is_the_mean_upper_tail():
    assert models.gaussian_likelihood(np.array([-2.0, 0]), np.array([2.0, 1])) == pytest.approx(
        0.6707, abs=1e-4
    )


@pytest.mark.parametrize("seed", [10, 36, 40])
def test_the_four_rows_that_a_row_a_minute_gives_have_a_covariance(seed):
    air = 10 + np.random.default_rng(seed).normal(0, 0.002, (4, 1))
    location, covariance = models.mcd(air, 0.001)
    assert location == pytest.approx(air.mean(), abs=0.001)
    assert covariance.item() == pytest.approx(air.var(ddof=1), abs=0.001**2)
