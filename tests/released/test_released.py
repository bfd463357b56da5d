"""What a release has stored must open in every later one. Each release adds a folder."""

from pathlib import Path

import pandas as pd
import pytest

import elba

pytestmark = pytest.mark.parametrize(
    "release", sorted(Path(__file__).parent.glob("*.*.*/")), ids=lambda path: path.name
)


def test_a_recording_replays_from_its_snapshot(release):
    detection = elba.detect(release / "recording.csv")
    assert detection.state[0] == "air"
    assert [(event.state, event.start_s) for event in detection.events] == [
        ("gas", pytest.approx(402, abs=1))
    ]


def test_parameters_open_with_their_gas(release):
    detector = elba.Detector(3, release / "parameters.json")
    assert len(detector.parameters().tables["spacing"]) == 24


def test_a_model_names_its_gases(release):
    named = elba.load_model(release / "gases.model").identify(
        pd.DataFrame({"a": [2.7, 7.4], "b": [7.4, 2.7]})
    )
    assert named.gas.tolist() == ["coffee", "ethanol"]
