"""No command writes over what it reads."""

from pathlib import Path

import pytest

from tests.host.link.rig import elba


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data/ethanol").mkdir(parents=True)
    for name in ("a.csv", "a.png", "a.decisions.csv", "b.csv", "p.json", "b.toml", "data/ethanol/1.csv"):
        Path(name).write_text("precious")
    Path("link.csv").hardlink_to("a.csv")


@pytest.mark.parametrize(
    "command",
    [
        "detect a.csv --out a.csv",
        "detect a.csv --out link.csv",
        "detect a.csv --params p.json --out p.json",
        "detect a.csv --board b.toml --out b.toml",
        "detect a.csv a.decisions.csv --out .",
        "detect - --out a.csv",
        "fit b.csv a.csv --out data/../a.csv",
        "fit - --out a.csv",
        "convert a.csv --out a.csv",
        "report a.png --out a.png",
        "train a.csv --out a.csv",
        "train data --out data/ethanol/1.csv",
        "identify a.csv --model p.json --out p.json",
        "identify a.csv --model p.json --recalibrate data --out data/ethanol/1.csv",
    ],
)
def test_an_input_is_refused_as_the_output(command):
    with open("a.csv") as stdin:
        result = elba(*command.split(), typed=stdin)
    assert result.status == 2
    assert "would overwrite an input" in result.err
    assert {path.read_text() for path in Path().rglob("*.*")} == {"precious"}


def test_calibrate_keeps_its_two_files_apart():
    result = elba("calibrate", "--out", "c.csv", "--record", "c.csv", "--port", "none")
    assert (result.status, result.err) == (2, "elba: --out and --record name the same file\n")


@pytest.mark.parametrize("command", ["fit", "detect"])
@pytest.mark.parametrize("name", ["first.csv", "first.csv.gz"])
def test_a_forgotten_name_after_out_costs_no_recording(command, name):
    elba("simulate", "jar", "--out", name)
    before = Path(name).read_bytes()
    Path("second.csv").write_bytes(before)
    result = elba(command, "--out", name, "second.csv")
    assert result.status == 2
    assert "would overwrite a recording" in result.err
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("detect a.csv --out new.xlsx", "written as CSV"),
        ("log --out new.xlsx --port none", "written as CSV"),
        ("record new.xlsx --port none", "written as CSV"),
        ("monitor --record new.xlsx --port none", "written as CSV"),
        ("calibrate --record new.xlsx --port none", "written as CSV"),
        ("simulate jar --out -", "not standard output"),
        ("convert a.csv --out -", "not standard output"),
        ("fit a.csv --out -", "not standard output"),
        ("pull --out - --port none", "not standard output"),
        ("fit a.csv --out data", "is a folder"),
        ("report a.csv --out new/r.html", "no folder new"),
        ("detect a.csv b.csv --out new.csv", "names a folder"),
    ],
)
def test_a_mistaken_name_is_refused_before_any_work(command, cause):
    before = set(Path().iterdir())
    result = elba(*command.split())
    assert result.status == 2
    assert cause in result.err
    assert set(Path().iterdir()) == before
