"""The library takes a recording's path, as the commands do."""

import elba
from elba.recordings.writer import write
from elba.simulation.cases import draw_case


def test_a_path_gives_what_its_recording_gives(tmp_path):
    path = tmp_path / "jar.csv"
    write(draw_case("jar", 1), path)
    recording = elba.read(path)
    events = elba.detect(recording, without=["bouts"]).events
    assert events
    assert elba.detect(str(path), without="bouts").events == events
    assert elba.fit(str(path)).text() == elba.fit([path]).text() == elba.fit(recording).text()
