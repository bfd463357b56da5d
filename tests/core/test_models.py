"""Each integer model against its formula in floating point. docs/detector.md states these tolerances."""

import inspect
import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from elba.reference import models
from elba_core import neighbours, tuning
from elba_core.bouts import Bouts
from elba_core.ensemble import EVERY_MEMBER, VETO, Ensemble
from elba_core.fixed import BIAS, ONE, fade, follow, root
from elba_core.intake import level_of_ohms
from elba_core.mahalanobis import Mahalanobis
from elba_core.states import GAUSSIAN, MAHALANOBIS, NEIGHBOURS

COUNTS = st.integers(1, 16)
SEEDS = st.integers(0, 1 << 16)


def table(values):
    return [BIAS + int(value) for value in values]


def correlation(rng, count):
    mixing = np.eye(count) + rng.normal(0, 0.5, (count, count))
    return mixing, np.corrcoef(rng.normal(size=(4000, count)) @ mixing, rowvar=False).reshape(count, count)


@given(st.integers(0, (1 << 30) - 1))
def test_root_is_exact(square):
    assert root(square, 256, 0) == math.isqrt(square)


@given(st.integers(11, 10**9))
def test_ln_is_within_0_0003(ohm):
    assert level_of_ohms(ohm, False) / ONE == pytest.approx(math.log(ohm), abs=0.0003)


def test_a_mean_and_a_fading_size_are_exponential():
    mean = 0
    for _ in range(96):
        mean = follow(mean, ONE, 5, 480)
    assert mean / ONE == pytest.approx(1 - math.exp(-1), rel=0.01)
    assert [fade(ONE, age_s, 42) / ONE for age_s in range(300)] == pytest.approx(
        0.5 ** (np.arange(300) / 42), rel=0.07
    )


def test_the_tuned_numbers_are_the_same_in_single_precision():
    source = re.sub(r"(_ln|_ms|_q8)\(([\d.]+)", r"\1(float32(\2)", inspect.getsource(tuning))
    single = {"float32": np.float32}
    exec(source, single)
    assert all(single[name] == value for name, value in vars(tuning).items() if name.isupper())


@given(COUNTS, SEEDS, st.integers(0, 3))
def test_both_distances_are_within_two_percent(count, seed, shift):
    rng, ensemble = np.random.default_rng(seed), Ensemble(count)
    precision = np.linalg.inv(0.86 * correlation(rng, count)[1] + 0.14 * np.eye(count))
    ensemble.mahalanobis.precision_q8 = (BIAS + np.rint(256 * precision)).astype(int).ravel().tolist()
    z_q8 = np.rint(rng.uniform(-1, 1, count) * (2047 if shift else rng.choice([200, 2047])))
    z_q8[0] = 2000 if shift else max(z_q8[0], tuning.QUIET_Q8)
    ensemble.vote(table(z_q8), shift, 500)
    z = z_q8 / 256 * 2**shift * 16 / (15 + count)
    assert ensemble.scores[GAUSSIAN] / 256 == pytest.approx(models.gaussian_distance(z), rel=0.01, abs=0.01)
    assert ensemble.scores[MAHALANOBIS] / 256 == pytest.approx(
        models.mahalanobis_distance(z, precision), rel=0.02, abs=0.02
    )


@pytest.mark.parametrize("count", [2, 5, 16])
def test_the_device_inverts_its_own_correlation(count):
    rng = np.random.default_rng(count)
    mixing, true = correlation(rng, count)
    model = Mahalanobis(count)
    for noise in 100 * rng.normal(size=(1200, count)) @ mixing:
        for channel, error in enumerate(noise):
            model.observe(channel, int(error))
        model.learn()
    precision, agreement = model.precision_q8, model.agreement_q16
    signs = (np.reshape(agreement, (count, count)) - BIAS) / 65536 + np.eye(count)
    assert signs == pytest.approx(2 / np.pi * np.arcsin(true.clip(-1, 1)), abs=0.16)
    inverse = np.linalg.inv(0.86 * signs + 0.14 * np.eye(count))
    assert (np.reshape(precision, (count, count)) - BIAS) / 256 == pytest.approx(inverse, abs=0.1)


@given(SEEDS)
def test_bouts_are_within_0_1(seed):
    rng, model, gain = np.random.default_rng(seed), Bouts(), 1 / 4
    source = (rng.uniform(0, 800) * (1 - np.cos(np.arange(120) / rng.uniform(1, 4)))).round()
    scores = [model.score_q8(int(value), 500) / 256 for value in source]

    once = lfilter([gain], [1, gain - 1], source)
    slope = np.maximum(once - lfilter([0, gain], [1, gain - 1], once), 0)
    heights = (models.bout_amplitudes(slope) / tuning.BOUT_Q8).clip(0, 2)
    for row in range(1, len(heights)):
        heights[row] = max(heights[row], heights[row - 1] - 71 / 256)
    # Where a slope is all but level, rounding decides whether its bout goes on.
    assert np.quantile(abs(scores - heights), 0.8) < 0.1


@given(st.integers(2, 16), SEEDS)
def test_the_neighbours_probability_is_within_0_1(count, seed):
    rng, model = np.random.default_rng(seed), neighbours.Neighbours(count)
    gas = rng.normal(size=count)

    def evidence(length):
        z = gas / np.linalg.norm(gas) + rng.normal(0, 0.2 / count**0.5, count)
        z_q8 = np.rint(256 * length * z / np.linalg.norm(z))
        return z_q8, table(z_q8), int(np.linalg.norm(z_q8))

    store = []
    for _ in range(neighbours.CAPACITY + 5):
        z_q8, made, length_q8 = evidence(4)
        model.remember(made, length_q8)
        store.append(neighbours.UNIT * z_q8 / np.linalg.norm(z_q8))
    while model.stale:
        model.refresh(made)
    store = np.array(store[5:])
    spacing = models.spacings(store, 3).clip(neighbours.MIN_SPACING)
    air_ratio = models.jknn_ratio(np.zeros((1, count)), store, spacing, 3)[0]
    assert model.air_q8 / 256 == pytest.approx(air_ratio / 2, rel=0.1)

    slope = -2 * neighbours.ANCHOR_LOGIT * 256 / (model.air_q8 - model.gas_q8)
    for length in (0.2, 0.45, 0.7, 6):
        z_q8, made, length_q8 = evidence(length)
        ratio = models.jknn_ratio(neighbours.UNIT * z_q8[None] / max(length_q8, 256), store, spacing, 3)
        expected = models.platt(ratio, slope, -slope * (model.air_q8 + model.gas_q8) / 512)[0]
        assert model.score_q8(made, length_q8) / 512 == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("votes", range(16))
def test_two_votes_carry_unless_the_evidence_is_weak_and_strange(votes):
    ensemble, majority, known = Ensemble(3), votes.bit_count() >= 2, bool(votes >> NEIGHBOURS)
    ensemble.scores[NEIGHBOURS] = 400 if known else 100
    ensemble.scores[MAHALANOBIS] = tuning.WEAK_Q8
    assert ensemble.carries(votes) == majority
    ensemble.scores[MAHALANOBIS] -= 1
    assert ensemble.carries(votes) == (majority and known)
    ensemble.seat(EVERY_MEMBER & ~VETO)
    assert ensemble.carries(votes) == majority
    ensemble.seat(1 << GAUSSIAN)
    assert ensemble.carries(votes) == bool(votes & 1 << GAUSSIAN)
