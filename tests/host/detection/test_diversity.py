import numpy as np
import pytest

from elba.detection.diversity import count_ballots, diversities


def measures(votes):
    found = diversities(count_ballots(np.array(votes, bool).reshape(-1, 4)))
    return {d.models: (d.kohavi_wolpert, d.entropy, d.fleiss_kappa) for d in found}


def test_identical_models_have_no_diversity():
    found = measures([[1, 1, 1, 1], [0, 0, 0, 0], [0, 0, 0, 0]])
    assert len(found) == 11
    assert all(values == pytest.approx((0, 0, 1)) for values in found.values())


def test_opposite_models_have_the_most():
    found = measures([[1, 0, 1, 0], [0, 1, 0, 1]])
    assert found["gaussian", "mahalanobis"] == pytest.approx((0.25, 1, -1))
    assert found["gaussian", "bouts"] == pytest.approx((0, 0, 1))
    assert found["gaussian", "mahalanobis", "bouts", "neighbours"] == pytest.approx((0.25, 1, -1 / 3))


def test_a_worked_example():
    # Gas votes of 3, 2, 1 and 0: P_o = (9 + 5 + 5 + 9 - 12) / 24, and P_e = 1/2.
    found = measures([[1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]])
    assert found["gaussian", "mahalanobis", "bouts"] == pytest.approx((4 / 36, 0.5, 1 / 3))


def test_kappa_is_undefined_when_nobody_ever_votes_gas():
    assert set(measures([[0, 0, 0, 0]]).values()) == {(0, 0, None)}
    assert measures([]) == {}
