from dataclasses import replace

import numpy as np
import pytest

import elba
from elba.detection.scoring import Truth
from elba.detection.summary import describe
from elba.simulation.cases import draw_case
from elba_core.channel import INVALID, Channel


def recording(ln_change, period_s=0.5, noise=0.003, mixing=None, step=0.0):
    """Three channels; `ln_change` gives the change for an array of times."""
    time_s = np.arange(0, 900, period_s)
    ln = np.log([40e3, 150e3, 9e3]) + np.reshape(ln_change(time_s), (len(time_s), -1))
    ln = ln + np.random.default_rng(0).normal(0, noise, (len(time_s), 3)) @ (
        np.eye(3) if mixing is None else mixing
    )
    ohms = np.rint(np.exp(np.round(ln / step) * step if step else ln))
    return elba.Recording(tuple(map(Channel, "abc")), time_s, ohms, np.zeros(ohms.shape, np.uint8))


def flat(time_s):
    return 0 * time_s


def puff(size, start_s, stop_s):
    return lambda t: (
        -size * (np.exp(-np.maximum(t - stop_s, 0) / 25) - np.exp(-np.maximum(t - start_s, 0) / 5))
    )


def test_it_learns_air_noise_and_correlation():
    mixing = np.array([[1, 0.9, 0], [0, 0.44, 0], [0, 0, 3]])
    parameters = elba.fit(recording(flat, mixing=mixing), air=(0, 600))
    tables = parameters.tables
    assert np.exp(np.array(tables["air_q12"]) / 4096) == pytest.approx([40e3, 150e3, 9e3], rel=0.01)
    assert tables["deviation_q16"][2] / tables["deviation_q16"][0] == pytest.approx(3, rel=0.25)
    correlation = np.linalg.inv(np.reshape(tables["precision_q8"], (3, 3)) / 256)
    assert correlation[0, 1:] == pytest.approx([0.6, 0], abs=0.15)
    assert "none seen yet" in describe(parameters)


def test_labels_spans_and_self_labelling_each_give_a_model_of_gas():
    case = draw_case("walk", 1)
    gas_s = case.time_s[case.labels == "gas"]
    unlabelled = replace(case, labels=None)
    for parameters in (
        elba.fit(case),
        elba.fit(unlabelled),
        elba.fit(unlabelled, (0, 300), (gas_s[0], gas_s[0] + 40)),
    ):
        assert "24 stored points" in describe(parameters)
        detection = elba.detect(case, parameters)
        tally = Truth(case).score_states(detection.state)
        assert (tally.events, tally.missed, tally.false_alarms) == (5, 0, 0)
        assert "neighbours" in detection.events[0].models
        assert detection.state[np.searchsorted(case.time_s, 95)] == "air"


@pytest.mark.parametrize(
    "air",
    [
        recording(lambda t: -2.5 * np.exp(-t / 60) - 0.3 * np.exp(-t / 900)),
        recording(lambda t: -1.5 * np.exp(-t / 200), period_s=5),
        recording(lambda t: 0.6 * np.exp(-t / 2) - np.exp(-t / 50)),
        recording(lambda t: -0.4 * t / 21600 + 0.02 * np.sin(t / 150)),
        recording(flat, noise=0.002, step=0.02),
        recording(lambda t: -t / 30000, noise=0, step=0.02),
        recording(flat, noise=0.03),
        recording(flat, period_s=10),
        recording(flat, period_s=60),
        recording(flat, mixing=np.ones((3, 3))),
    ],
    ids=[
        "warm-up",
        "slow-warm-up",
        "plunge",
        "wander",
        "coarse",
        "flat-coarse",
        "noisy",
        "slow",
        "a-row-a-minute",
        "identical",
    ],
)
def test_ordinary_air_is_accepted_and_stays_air(air):
    assert set(elba.detect(air, elba.fit(air)).state) == {"warmup", "air"}


@pytest.mark.parametrize(
    ("change", "span"),
    [
        (puff(1.0, 100, 160), (0, 300)),
        (puff(0.5, 280, 400), (0, 300)),
        (puff(1.0, 40, 900), (0, 300)),
        (puff(-0.5, 150, 200), (0, 300)),
        (lambda t: -t / 1000, (0, 900)),
        (puff(0.5, 350, 900), (500, 800)),
    ],
    ids=["strong", "late", "early", "oxidiser", "leak", "standing"],
)
def test_air_that_holds_gas_is_refused(change, span):
    with pytest.raises(elba.InputError, match=r"clean air holds gas: channel [abc] (falls|rises) from"):
        elba.fit(recording(change), air=span)


def test_a_dead_channel_is_refused_by_name():
    stuck, invalid = recording(flat), recording(flat)
    stuck.ohms[:, 1] = 5000
    invalid.status[20:, 2], invalid.ohms[20:, 2] = INVALID, np.nan
    with pytest.raises(elba.InputError, match="channel b is dead: it reads 5000 ohm"):
        elba.fit(stuck)
    with pytest.raises(elba.InputError, match=r"channel c is dead: .* invalid"):
        elba.fit(invalid)


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ({"air": (0, 20)}, "too few rows"),
        ({"air": (2000, 3000)}, "no rows in the air span; the recording runs from 0 to 899.5 s"),
        ({"air": (0, 300), "gas": (250, 400)}, "250 s is given as both"),
    ],
)
def test_unusable_spans_are_refused(spans, message):
    with pytest.raises(elba.InputError, match=message):
        elba.fit(recording(flat), **spans)


def test_several_recordings_may_be_of_other_days_but_not_of_other_sensors():
    today, tomorrow = recording(flat), recording(lambda t: puff(1, 400, 500)(t) - 0.8)
    assert "stored points" in describe(elba.fit([tomorrow, today]))
    with pytest.raises(elba.InputError, match=r"recording 2: .* other sensors"):
        elba.fit([today, replace(today, channels=tuple(map(Channel, "xyz")))])
