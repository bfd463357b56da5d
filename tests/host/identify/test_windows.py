import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import elba


def log(seed, each=600):
    """Both gases wander slowly about one level, and one of them flickers too."""
    rng = np.random.default_rng(seed)
    wander = lfilter([1], [1, -0.9995], rng.normal(0, 0.02, (2 * each, 3)), axis=0)
    swell = 5 * np.sin(np.arange(2 * each)[:, None] / [31, 43, 37])
    flicker = rng.normal(0, np.repeat([0.01, 0.6], each)[:, None], (2 * each, 3))
    gas = np.repeat(["calm", "gusty"], each)
    return pd.DataFrame(100 + wander + swell + flicker, columns=["a", "b", "c"]).assign(gas=gas)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("windows") / "m"
    trained = elba.train(log(0), method="lda")
    assert "in time order" in trained.report.notes[-1]
    trained.save(path)
    return elba.load_model(path)


def test_a_log_gets_a_window_unasked_where_that_helps(model):
    result = model.identify(log(1), unknown=False)
    assert (result["gas"] == result["label"]).mean() > 0.85 and not result.attrs["notes"]


@pytest.mark.parametrize("rows", [log(1).sample(frac=1, random_state=0), log(1)[::20], log(1)[:5]])
def test_rows_that_make_no_window_are_judged_as_if_there_were_none(model, rows):
    result = model.identify(rows)
    pd.testing.assert_frame_equal(result, elba.train(log(0), method="lda", window=0).identify(rows))
    assert "judged singly" in result.attrs["notes"][0]


def test_rows_that_are_only_sorted_by_gas_get_no_window():
    rows = log(0).sample(frac=1, random_state=0).sort_values("gas", kind="stable")
    assert elba.train(rows, method="lda").layout.window == 0
