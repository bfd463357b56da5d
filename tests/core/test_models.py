"""Each integer model against its formula in floating point. docs/detector.md states these tolerances."""

import math

import numpy as np
import pytest
from elba_core.signals import ZERO
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from elba.reference import models
from elba_core import bouts, intake, mahalanobis, neighbours, signals
from elba_core.channel import Channel
from elba_core.ensemble import VETO, WEAK_Q8, Ensemble
from elba_core.fixed import root
from elba_core.states import GAUSSIAN, MAHALANOBIS, NEIGHBOURS

COUNTS = st.integers(1, 16)
SEEDS = st.integers(0, 1 << 16)


def table(count, column=signals.Z_Q8, values=()):
    made = signals.new_table([Channel(str(i)) for i in range(count)])
    made[column : column + len(values)] = [ZERO + int(value) for value in values]
    return made


def correlation(rng, count):
    mixing = np.eye(count) + rng.normal(0, 0.5, (count, count))
    return mixing, np.corrcoef(rng.normal(size=(4000, count)) @ mixing, rowvar=False).reshape(count, count)


@given(st.integers(0, (1 << 30) - 1))
def test_root_is_exact(square):
    assert root(square, 256, 0) == math.isqrt(square)


@given(st.integers(11, 10**9))
def test_ln_is_within_0_0003(ohm):
    made, history = table(1), intake.new_table(1)
    for _ in range(3):
        made[signals.SPAN_MS] = 500
        intake.take(history, made, bytearray(1), [ohm])
    assert made[signals.LN_Q12] / 4096 == pytest.approx(math.log(ohm), abs=0.0003)


@given(COUNTS, SEEDS, st.integers(0, 3))
def test_both_distances_are_within_two_percent(count, seed, shift):
    rng, ensemble = np.random.default_rng(seed), Ensemble(count)
    precision = np.linalg.inv(0.86 * correlation(rng, count)[1] + 0.14 * np.eye(count))
    ensemble.precision_q8 = (ZERO + np.rint(256 * precision)).astype(int).ravel().tolist()
    z_q8 = np.rint(rng.uniform(-1, 1, count) * (2047 if shift else rng.choice([200, 2047])))
    z_q8[0] = 2000 if shift else z_q8[0]
    ensemble.vote(table(count, values=z_q8), shift, 500)
    z = z_q8 / 256 * 2**shift * 32 / (31 + count)
    assert ensemble.scores[GAUSSIAN] / 256 == pytest.approx(models.gaussian_distance(z), rel=0.01, abs=0.01)
    assert ensemble.scores[MAHALANOBIS] / 256 == pytest.approx(
        models.mahalanobis_distance(z, precision), rel=0.02, abs=0.02
    )


@pytest.mark.parametrize("count", [2, 5, 16])
def test_the_device_inverts_its_own_correlation(count):
    rng = np.random.default_rng(count)
    mixing, true = correlation(rng, count)
    precision, agreement, column = mahalanobis.new_matrix(count, 256), mahalanobis.new_matrix(count, 0), 0
    for noise in 100 * rng.normal(size=(1200, count)) @ mixing:
        column = mahalanobis.learn(precision, agreement, table(count, signals.NOISE_Q12, noise), column)
    signs = (np.reshape(agreement, (count, count)) - ZERO) / 65536 + np.eye(count)
    assert signs == pytest.approx(2 / np.pi * np.arcsin(true.clip(-1, 1)), abs=0.16)
    inverse = np.linalg.inv(0.86 * signs + 0.14 * np.eye(count))
    assert (np.reshape(precision, (count, count)) - ZERO) / 256 == pytest.approx(inverse, abs=0.1)


@given(st.integers(1, 6), SEEDS)
def test_bouts_are_within_0_1(count, seed):
    rng, gain = np.random.default_rng(seed), 63 / 256
    knots = rng.uniform(0, 150, (9, count + 2)) * (np.arange(9) > 0)[:, None]
    sources = np.column_stack([np.interp(np.arange(120), np.arange(9) * 15, k) for k in knots.T]).round()
    rows, made, scores = bouts.new_table(count), table(count), []
    for *sizes, apart, together in sources.astype(int).tolist():
        made[signals.SIZE_Q6 :] = sizes
        scores.append(bouts.score_q8(rows, made, 4 * apart, 4 * together, 500) / 256)

    once = lfilter([gain], [1, gain - 1], sources, axis=0)
    slope = np.maximum(once - lfilter([0, gain], [1, gain - 1], once, axis=0), 0)
    heights = np.column_stack([models.bout_amplitudes(s) for s in slope.T]).clip(0, 2 * bouts.AMPLITUDE_Q6)
    heights /= bouts.AMPLITUDE_Q6
    for row in range(1, len(heights)):
        heights[row] = np.maximum(heights[row], heights[row - 1] - 62 / 256)
    # Where a slope is all but level, rounding decides whether its bout goes on.
    assert np.quantile(abs(scores - heights.mean(axis=1)), 0.8) < 0.1


@given(st.integers(2, 16), SEEDS)
def test_the_neighbours_probability_is_within_0_05(count, seed):
    rng, model = np.random.default_rng(seed), neighbours.Neighbours(count)
    gas = rng.normal(size=count)

    def evidence(length):
        z = gas / np.linalg.norm(gas) + rng.normal(0, 0.2 / count**0.5, count)
        z_q8 = np.rint(256 * length * z / np.linalg.norm(z))
        return z_q8, table(count, values=z_q8), int(np.linalg.norm(z_q8))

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
    assert model.air_q8 / 256 == pytest.approx(air_ratio, rel=0.1)

    slope = -2 * neighbours.ANCHOR_LOGIT * 256 / (model.air_q8 - model.gas_q8)
    for length in (0.2, 0.45, 0.7, 6):
        z_q8, made, length_q8 = evidence(length)
        ratio = models.jknn_ratio(neighbours.UNIT * z_q8[None] / max(length_q8, 256), store, spacing, 3)
        expected = models.platt(ratio, slope, -slope * (model.air_q8 + model.gas_q8) / 512)[0]
        assert model.score_q8(made, length_q8) / 512 == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("votes", range(16))
def test_two_votes_are_gas_unless_weak_and_strange(votes):
    ensemble, majority, known = Ensemble(3), votes.bit_count() >= 2, bool(votes >> NEIGHBOURS)
    ensemble.scores[NEIGHBOURS] = 400 if known else 100
    ensemble.scores[GAUSSIAN] = WEAK_Q8
    assert ensemble.is_gas(votes) == majority
    ensemble.scores[GAUSSIAN] = WEAK_Q8 - 1
    assert ensemble.is_gas(votes) == (majority and known)
    ensemble.members &= ~VETO
    assert ensemble.is_gas(votes) == majority
