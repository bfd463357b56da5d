import base64
import io
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from typer.testing import CliRunner

import elba
from elba.cli.main import build_app
from elba.errors import InputError
from elba.recordings.writer import write
from elba.views.report import write_report
from elba.views.report_tables import Findings, Moment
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


def extent(png, colour="#d62728"):
    """Where a colour, by default the alarm's, lies along the strip of states, as shares of its width."""
    strip = imread(io.BytesIO(png))[90, 108:1460, :3]
    return np.flatnonzero(np.abs(strip - to_rgb(colour)).max(axis=1) < 0.05)[[0, -1]] / len(strip)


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
    recording = one_leak(size=2)
    recording.labels[(recording.time_s > 320) & (recording.time_s < 340)] = "gas"
    recording = replace(recording, siren=np.where(recording.labels == "gas", "yes", "either"))
    detection = elba.detect(recording)
    findings = Findings(recording, detection, 0, 900)
    events, gas, _ = findings.tables()
    trace, alarm, tail = detection.events[:3]
    assert events.rows[0][5:] == [", ".join(trace.models), ", ".join(trace.channels)]
    assert (events.rows[1][1], events.rows[1][5]) == ("gas", "past the set point")
    missed, found = gas.rows
    assert missed[3:5] == ["MISSED", "SILENT"]
    assert float(missed[5]) < 1 < float(found[5])
    assert found[3:5] == [f"after {event.start_s - float(found[1]):.1f} s" for event in (trace, alarm)]
    assert findings.moments()[0].title == "Missed gas"
    assert findings.moments()[1] == Moment("Event 2, gas", trace.start_s, tail.end_s)
    assert Findings(recording, detection, 0, 300).tables()[0].title == "No trace, alarm or fault"


def test_the_references_are_those_that_the_detector_went_by():
    recording = one_leak(size=2)
    detection = elba.detect(recording, trace=True)
    before, alarm = np.searchsorted(recording.time_s, 390), (detection.state == "gas").argmax()
    assert np.isnan(detection.usual_ohm[0]).all()
    for reference in detection.baseline_ohm, detection.usual_ohm:
        assert reference[before] == pytest.approx(recording.ohms[before], rel=0.1)
    assert (recording.ohms[before] > detection.set_point_ohm[before]).all()
    assert (recording.ohms[alarm] < detection.set_point_ohm[alarm]).any()


def test_a_page_stands_alone_and_foreign_text_stays_text(tmp_path):
    names = ["<script>alert(1)</script>", r"$\frac{$", "_\N{CJK UNIFIED IDEOGRAPH-6E29}"]
    recording = replace(one_leak(), channels=tuple(map(Channel, names)))
    recording.labels[recording.labels == "gas"] = '"><iframe>$^$'
    recording.status[1500:], recording.ohms[1500:] = OPEN, np.nan
    detection = elba.detect(recording, trace=True)
    write_report(
        recording, replace(detection, events=detection.events[-3:]), tmp_path / "r.html", "</title><a>$_$"
    )
    page = Page(tmp_path / "r.html")
    assert not page.tags & {"script", "iframe", "a", "link"}
    assert {*names, '"><iframe>$^$', "</title><a>$_$"} <= set(page.texts)
    assert len(page.links) > 1
    assert all(link.startswith("data:image/png;base64,") for link in page.links)


def test_the_command_draws_the_alarm_and_its_trace_where_they_were(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(one_leak(size=2), "leak.csv.gz")
    _, alarm, *_, tail = elba.detect(one_leak(size=2)).events
    report("leak.csv.gz")
    overview = base64.b64decode(Page(tmp_path / "leak-report.html").links[0].split(",")[1])
    assert extent(overview) == pytest.approx(np.array([alarm.start_s, alarm.end_s]) / 900, abs=0.01)
    assert extent(overview, "#ff9f1c")[1] == pytest.approx(tail.end_s / 900, abs=0.01)
    report("leak.csv.gz", "--out", "near.png", "--span", "350:450", "--algorithm", "paper")
    assert extent((tmp_path / "near.png").read_bytes())[0] == pytest.approx(0.52, abs=0.03)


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
