import numpy as np
import pandas as pd
import pytest

import elba
from tests.host.identify.data import NAMES, table

AGED = table(NAMES, each=60, seed=1, ageing=1.5)


@pytest.fixture(scope="module")
def model():
    return elba.train(table(NAMES), method="lda")


def right(result):
    return (result["gas"] == result["label"]).mean()


def test_adapting_recovers_what_drift_took_in_any_order_of_rows(model):
    assert right(model.identify(AGED, unknown=False)) < 0.6
    result = model.identify(AGED, adapt=True)
    assert right(result) > 0.95
    assert result["ppm"].isna().all() and "no ppm" in result.attrs["notes"][0]
    backwards = model.identify(AGED[::-1], adapt=True)
    assert list(backwards["gas"][::-1]) == list(result["gas"])


@pytest.mark.parametrize("ageing", [0, 0.3, 1.5])
@pytest.mark.parametrize("gas", NAMES)
def test_adapting_on_one_gas_changes_nothing(model, gas, ageing):
    one = table([gas], each=100, seed=1, ageing=ageing)
    result = model.identify(one, adapt=True, unknown=False)
    pd.testing.assert_frame_equal(result, model.identify(one, unknown=False))
    assert "not adapted" in result.attrs["notes"][0]


def test_three_fresh_samples_of_each_gas_restore_names_and_concentrations(model):
    result = model.identify(AGED, recalibrate=table(NAMES, each=3, seed=2, ageing=1.5, levels=(20, 50, 100)))
    assert right(result) > 0.9
    assert np.abs(result["ppm"] / result["label_ppm"] - 1).mean() < 0.1


def test_a_gas_without_fresh_samples_moves_with_the_others_and_gets_no_ppm(model):
    result = model.identify(AGED, recalibrate=table(NAMES[:3], each=1, seed=2, ageing=1.5), unknown=False)
    assert right(result) > 0.9
    assert result["ppm"].isna().all()


def test_an_untaught_gas_stays_unknown_after_recalibrating():
    model = elba.train(table(), method="lda")
    result = model.identify(AGED, recalibrate=table(each=3, seed=2, ageing=1.5))
    assert set(result["gas"][result["label"] == "toluene"]) == {"unknown"}


@pytest.mark.parametrize(("label", "cause"), [("xenon", "not 'xenon'"), ("", "labelled")])
def test_fresh_samples_must_name_taught_gases(model, label, cause):
    with pytest.raises(elba.InputError, match=cause):
        model.identify(AGED, recalibrate=AGED[:3].assign(gas=label))
