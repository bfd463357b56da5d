import io

import pytest
from rich.console import Console
from typer.testing import CliRunner

from elba.cli.main import build_app
from elba.views.readout import Readout
from elba.virtual.tour import tour


@pytest.fixture(scope="module")
def moments():
    return list(tour())


def test_the_plain_demo_meets_a_leak():
    result = CliRunner().invoke(build_app("demo"), ["demo", "--plain"])
    assert result.exit_code == 0
    assert result.output.isascii()
    events = [
        line.split(">> ")[1].split()[0].rstrip(":") for line in result.output.splitlines() if ">>" in line
    ]
    assert events == ["start", "self-test", "ready", "trace", "gas", "mute", "clear", "acknowledge"]


def test_the_story_is_true_and_takes_well_under_a_minute(moments):
    assert sum(0.5 / moment.speed for moment in moments) < 40
    levels = {moment.story: moment.sample.level for moment in moments}
    assert "peaks" in max(levels, key=levels.get)
    assert {moment.sample.shown for moment in moments if moment.story.startswith("Ready")} == {"air"}
    assert {moment.sample.shown for moment in moments if moment.story.startswith("A trace")} == {"trace"}
    assert moments[-1].sample.shown == "air"


@pytest.mark.parametrize(("width", "encoding"), [(80, "utf-8"), (40, "utf-8"), (200, "ascii")])
def test_the_readout_fits_the_terminal(moments, width, encoding):
    readout = Readout("title")
    for moment in moments:
        readout.add(moment.story, moment.sample, moment.events)
        if moment.sample.shown == "gas":
            break
    console = Console(file=io.TextIOWrapper(io.BytesIO(), encoding), width=width, record=True)
    console.print(readout)
    rows = console.export_text().splitlines()
    assert max(map(len, rows)) <= width
    assert len(rows) <= 24 or width < 80
    assert any("GAS" in row for row in rows)
