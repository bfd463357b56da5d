import base64
import io
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from matplotlib.image import imread
from typer.testing import CliRunner

import elba
from elba.cli.main import build_app
from elba.errors import InputError
from elba.recordings.writer import write
from elba.views.report import write_report
from elba.views.report_tables import Findings
from elba.views.report_traces import COLUMNS, Window
from elba_core.channel import OPEN, Channel
from tests.host.simulation.scenes import one_leak, recording_of

DAY = np.arange(0, 86400, 0.5)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def report(*arguments):
    result = CliRunner().invoke(build_app("report"), ["report", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def alarm_extent(png):
    """Where the alarm's red lies along the top strip, as shares of the plot's width."""
    strip = imread(io.BytesIO(png))[90, 108:1460, :3]
    red = np.flatnonzero(np.abs(strip - np.array([0xD6, 0x27, 0x28]) / 255).max(axis=1) < 0.05)
    return red[[0, -1]] / len(strip)


def test_one_row_in_a_day_survives_thinning():
    values = np.zeros(len(DAY))
    values[[1234, 99999]] = 7, -3
    window = Window(DAY, 0, DAY[-1])
    x, y = window.trace(values)
    assert len(x) <= 2 * COLUMNS + 2
    assert (y.max(), y.min()) == (7, -3)
    assert x[y.argmax()] == pytest.approx(617, abs=86400 / COLUMNS)
    [(start_s, length_s)] = window.bars(values > 0)
    assert start_s <= 617 < start_s + length_s < 617 + 2 * 86400 / COLUMNS


def test_lines_and_bars_break_at_a_gap_but_not_between_a_slow_channels_readings():
    t = np.concatenate([np.arange(100.0), np.arange(500.0, 600)])
    window = Window(t, 0, 599)
    assert np.isnan(window.trace(t)[1]).sum() == 1
    assert np.isnan(window.trace(np.where(t % 20, np.nan, 1), due=t % 20 == 0)[1]).sum() == 1
    assert np.array(window.bars(t >= 0)) == pytest.approx(np.array([(0, 100), (500, 99)]), abs=1)


def test_the_tables_say_why_and_why_not():
    recording = one_leak()
    recording.labels[recording.time_s > 850] = "gas"
    detection = elba.detect(recording)
    findings = Findings(recording, detection, 0, 900)
    events, gas, _ = findings.tables()
    [event] = detection.events
    assert events.rows[0][5:] == [", ".join(event.models), ", ".join(event.channels)]
    missed, found = gas.rows
    assert missed[3] == "MISSED"
    assert float(missed[4]) < 1 < float(found[4])
    assert found[3] == f"after {event.start_s - float(found[1]):.1f} s"
    assert [moment.title for moment in findings.moments()] == ["Missed gas", "Event 1, gas"]
    assert Findings(recording, detection, 0, 300).tables()[0].title == "No alarm and no fault"


def test_a_page_stands_alone_and_foreign_text_stays_text(tmp_path):
    names = ["<script>alert(1)</script>", r"$\frac{$", "_\N{CJK UNIFIED IDEOGRAPH-6E29}"]
    recording = replace(one_leak(), channels=tuple(map(Channel, names)))
    recording.labels[recording.labels == "gas"] = '"><iframe>$^$'
    recording.status[1500:], recording.ohms[1500:] = OPEN, np.nan
    detection = elba.detect(recording, trace=True)
    write_report(
        recording, replace(detection, events=detection.events[1:]), tmp_path / "r.html", "</title><a>$_$"
    )
    page = Page(tmp_path / "r.html")
    assert not page.tags & {"script", "iframe", "a", "link"}
    assert {*names, '"><iframe>$^$', "</title><a>$_$"} <= set(page.texts)
    assert len(page.links) > 1
    assert all(link.startswith("data:image/png;base64,") for link in page.links)


def test_the_command_draws_the_alarm_where_it_was(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(one_leak(), "leak.csv.gz")
    [event] = elba.detect(one_leak()).events
    report("leak.csv.gz")
    overview = base64.b64decode(Page(tmp_path / "leak-report.html").links[0].split(",")[1])
    assert alarm_extent(overview) == pytest.approx(np.array([event.start_s, event.end_s]) / 900, abs=0.01)
    report("leak.csv.gz", "--out", "near.png", "--span", "350:450", "--algorithm", "paper")
    assert alarm_extent((tmp_path / "near.png").read_bytes())[0] == pytest.approx(0.52, abs=0.03)


@pytest.mark.parametrize(
    "recording",
    [recording_of([5], [100]), recording_of([0, 1, 2], [[1, np.nan]] * 3), one_leak(channels=16)],
    ids=["one row", "a channel never read", "sixteen channels"],
)
def test_any_recording_can_be_drawn(recording, tmp_path):
    write_report(recording, elba.detect(recording, trace=True), tmp_path / "r.png")
    assert imread(tmp_path / "r.png").std() > 0.05


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out", "r.pdf"], r"\.png or \.html"),
        (["--span", "1000:2000"], "from 0 to 2 s"),
        (["--alpha", "2"], "need --algorithm paper"),
    ],
)
def test_bad_options_are_named_and_nothing_is_written(options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(recording_of([0, 1, 2], [100] * 3), "r.csv")
    with pytest.raises(InputError, match=cause):
        report("r.csv", *options)
    assert [path.name for path in tmp_path.iterdir()] == ["r.csv"]
