"""`elba inspect` and `elba convert`."""

import io
import re
import sys

import pytest

from elba.cli import main, reading

LOG = "Rig 2\nmillis;MQ2 (kΩ);MQ3 (kΩ);Spare (kΩ);Pressure;Label\n" + "".join(
    f"{500 * row + 60_000 * (row > 9)};{12 + row % 3},5;7;-1;1013;\x1b[2Jair\n" for row in range(20)
)


@pytest.fixture
def elba(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text(LOG, encoding="utf-8")

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["elba", *words])
        with pytest.raises(SystemExit) as stop:
            main.main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_inspect_says_what_it_understood(elba):
    status, out, _ = elba("inspect", "log.csv")
    assert status == 0
    for expected in (
        "Rows +20",
        "Time +millis, in ms",
        "Span +69.5 s",
        "Rate +2 Hz",
        "Not used +Pressure",
        "1 gap, up to 60.5 s",
        "MQ2 +kohm +20 +12,500 +13,500 +14,500\n",
        "MQ3 .* dead: never changes",
        "Spare .* dead: no readings, 20 invalid",
    ):
        assert re.search(expected, out), expected
    assert "\x1b" not in out


def test_convert_writes_a_file_that_needs_no_options(elba, tmp_path):
    status, _, err = elba(
        "convert", "log.csv", "--channels", "a=MQ2", "--label-column", "none", "--out", "own.csv"
    )
    assert status == 0
    assert "log.csv: reading MQ2 (kΩ) as kohm" in err
    assert "log.csv: 1 gap" in err
    assert (tmp_path / "own.csv").read_text().startswith("time_s,a_ohm\n0,12500\n0.5,13500\n")
    assert "Elba recording" in elba("inspect", "own.csv")[1]


def test_convert_does_not_overwrite_its_input(elba, tmp_path):
    assert elba("convert", "log.csv", "--out", "./log.csv")[0] == 2
    assert (tmp_path / "log.csv").read_text(encoding="utf-8") == LOG


def test_a_dash_is_standard_input(elba, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(LOG.encode())))
    assert "Rows         20" in elba("inspect", "-")[1]


def test_a_bad_file_ends_with_status_2_and_its_name(elba):
    assert elba("inspect", "none.csv")[::2] == (2, "elba: none.csv: No such file or directory\n")


def test_a_terminal_gets_a_progress_bar(elba, monkeypatch):
    monkeypatch.setattr(reading, "_BAR_FROM_BYTES", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert re.search("Reading log.csv.*100%", elba("inspect", "log.csv")[2])
