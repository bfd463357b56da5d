import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from typer.testing import CliRunner

import elba
from elba.cli.main import build_app
from elba.detection.parameters import write_parameters
from elba.detection.scoring import Truth, summarise
from elba.errors import InputError
from elba.recordings.writer import write
from elba_core.states import MODEL_NAMES
from tests.host.simulation.scenes import one_leak


def evaluate(*arguments):
    result = CliRunner().invoke(
        build_app("evaluate"), ["evaluate", *map(str, arguments)], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    (folder / "weak").mkdir()
    strong = one_leak(1, size=2)
    siren = np.where((strong.time_s > 440) & (strong.time_s < 500), "yes", "").astype(object)
    write(replace(strong, siren=siren), folder / "strong.csv")
    write(one_leak(2, size=0.1), folder / "weak" / "weak.csv.gz")
    (folder / "notes.txt").write_text("not a recording")
    return folder


def test_the_table_has_every_detector_and_every_subset(folder):
    lines = [" ".join(line.split()) for line in evaluate(folder / "strong.csv").splitlines()]
    assert lines[0] == "1 recording missed delay s unseen % unquiet % false alarms a day silent %"
    names = [
        "ensemble",
        *(f"{name} alone" for name in MODEL_NAMES),
        "ELBA as published",
        "Rs/R0 below 0.82 and 0.5",
    ]
    assert all(line.startswith(name) for line, name in zip(lines[1:8], names, strict=True))
    assert lines[1].startswith("ensemble 0 of 1")
    assert sum(" + " in line for line in lines) == 2 * 11


def test_json_adds_up_a_folder_and_counts_each_file_once(folder):
    result = json.loads(evaluate(folder, folder / "strong.csv", "--json"))
    assert [each["figures"]["threshold"]["missed"] for each in result["recordings"]] == [0, 1]
    recordings = [elba.read(each["path"]) for each in result["recordings"]]
    tallies = [(str(i), Truth(r).score_states(elba.detect(r).state)) for i, r in enumerate(recordings)]
    assert result["figures"]["ensemble"] == pytest.approx(asdict(summarise(tallies)))
    assert result["diversity"]["paper"][-1]["models"] == list(MODEL_NAMES)


def test_the_options_reach_their_detectors(folder):
    weak = folder / "weak"
    usual = json.loads(evaluate(weak, "--json"))["figures"]
    options = "--rs-r0", 0.95, "--learn-s", 600, "--sensitivity", "low"
    changed = json.loads(evaluate(weak, "--json", *options))["figures"]
    assert (usual["threshold"]["missed"], changed["threshold"]["missed"]) == (1, 0)
    assert (usual["paper"]["missed"], changed["paper"]["missed"]) == (0, 1)
    assert changed["ensemble"] != usual["ensemble"]


def test_the_plain_threshold_alarms_at_its_own_level(folder):
    def threshold(*options):
        return json.loads(evaluate(folder / "strong.csv", "--json", *options))["figures"]["threshold"]

    usual, deaf = threshold(), threshold("--alarm-rs-r0", 0.01)
    assert (usual["silent_pct"], deaf["silent_pct"]) == (0, 100)
    assert usual["unseen_pct"] == deaf["unseen_pct"]


def test_parameters_are_used_and_those_of_other_sensors_refused(folder, tmp_path):
    write_parameters(elba.fit([one_leak(1)]), tmp_path / "own.json")
    write_parameters(elba.fit([one_leak(1, channels=2)]), tmp_path / "other.json")
    assert "0 of 1" in evaluate(folder / "strong.csv", "--params", tmp_path / "own.json").splitlines()[1]
    with pytest.raises(InputError, match=r"strong\.csv"):
        evaluate(folder / "strong.csv", "--params", tmp_path / "other.json")


def test_bad_input_is_named(folder, tmp_path):
    with pytest.raises(InputError, match=r"holds no \.csv"):
        evaluate(tmp_path)
    write(replace(one_leak(), labels=None), tmp_path / "bare.csv")
    with pytest.raises(InputError, match=r"bare\.csv: it has no label"):
        evaluate(folder / "strong.csv", tmp_path)
    with pytest.raises(InputError, match="between 0 and 1"):
        evaluate(folder, "--rs-r0", 82)
