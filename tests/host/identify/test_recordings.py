from dataclasses import replace

import numpy as np
import pytest

import elba
from elba.identify.features import exposure_features
from elba.recordings.writer import write
from elba_core.channel import OPEN, Channel
from tests.host.identify.data import recording

GASES = ("ethanol", "methane")


@pytest.fixture(scope="module")
def model():
    doses = [(gas, dose) for dose in (4, 8, 16, 32, 6, 24) for gas in GASES]
    return elba.train(recording(doses, with_ppm=True), method="lda")


@pytest.fixture(scope="module")
def new():
    return recording([("methane", 12), ("ammonia", 12), ("ethanol", 12)], seed=1)


def test_features_measure_what_they_say():
    time_s = np.arange(1.0, 201)
    rise = -2 * -np.expm1(-time_s / 10)
    curve = np.concatenate([rise, rise[-1] * np.exp(-time_s / 30)])
    wobble = np.sin(2 * np.pi * 0.15 * np.arange(400)) / 10
    channels = [Channel("a", "BME688", 0), Channel("b", "BME688", 1)]
    columns, values = exposure_features(np.column_stack([curve, curve / 2 + wobble]), 200, channels)
    got = dict(zip([column.name for column in columns], values, strict=True))
    expected = {
        "change": -2,
        "area": -1.9,
        "fit_size": -2,
        "fit_time": 10,
        "rise_50": 7,
        "rise_90": 23,
        "fall_50": 21,
    }
    assert {name: got[f"a_{name}"] for name in expected} == pytest.approx(expected, rel=0.08)
    assert got["a_to_b"] == pytest.approx(0.3, abs=0.02)
    assert got["a_ema_down_0.3"] < 0 < got["a_ema_up_0.3"]
    assert got["b_fft_7"] > 20 * max(got["a_fft_7"], got["b_fft_9"])
    assert got["b_wavelet_2"] > 3 * got["a_wavelet_2"]


@pytest.mark.parametrize("labelled", [True, False])
def test_exposures_are_found_by_their_labels_or_by_the_detector(model, new, labelled):
    result = model.identify(new if labelled else replace(new, labels=None))
    assert list(result["gas"]) == ["methane", "unknown", "ethanol"]
    assert list(result["start_s"]) == pytest.approx([420, 765, 1110], abs=8)
    assert list(result["ppm"].dropna()) == pytest.approx([3600, 240], rel=0.15)
    assert model.report.held_out == "whole exposures"


def test_a_dose_that_was_not_taught_is_named_and_gets_no_number(model):
    result = model.identify(recording([("ethanol", 1), ("methane", 200)], seed=2))
    assert list(result["gas"]) == list(GASES)
    assert list(result["ppm_range"]) == ["below", "above"]


def test_channels_go_by_name_and_absolute_levels_play_no_part(model, new):
    other = replace(new, channels=new.channels[::-1], ohms=new.ohms[:, ::-1] * [2, 3, 4, 5])
    assert list(model.identify(other)["ppm"].dropna()) == pytest.approx(
        list(model.identify(new)["ppm"].dropna())
    )
    with pytest.raises(elba.InputError, match="lacks the channels bme_380c"):
        model.identify(replace(new, channels=(*new.channels[:3], Channel("mq2"))))


def test_an_exposure_with_most_channels_faulty_is_unknown(model, new):
    status = new.status.copy()
    status[:300, :3] = OPEN
    result = model.identify(replace(new, status=status, ohms=np.where(status, np.nan, new.ohms)))
    assert list(result["gas"]) == ["unknown", "unknown", "ethanol"]


def test_a_folder_per_substance_is_validated_by_recording(tmp_path):
    for gas in GASES:
        (tmp_path / gas).mkdir()
        (tmp_path / gas / "._stray.csv").write_bytes(b"\0\5\26\7")
        for dose in (5, 10, 20, 40):
            write(
                replace(recording([(gas, dose)], dose, rest_s=100), labels=None),
                tmp_path / gas / f"{dose}ppm.csv",
            )
    model = elba.train([tmp_path, tmp_path / "ethanol"], method="lda")
    assert (model.gases, len(model.target), model.report.held_out) == (GASES, 8, "whole recordings")
    assert model.settings.calibrations["ethanol"].high_ppm == 40
    new = replace(recording([("methane", 15)], 1, rest_s=200), labels=None)
    assert list(model.identify(new)["gas"]) == ["methane"]


def test_recordings_without_names_or_exposures_say_so(model, new):
    with pytest.raises(elba.InputError, match="Label rows with the gas's name"):
        elba.train(replace(new, labels=np.where(new.labels == "air", new.labels, "gas")))
    with pytest.raises(elba.InputError, match="no exposure found"):
        model.identify(recording([]))
