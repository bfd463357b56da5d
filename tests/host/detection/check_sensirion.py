"""Needs the `bench` extra, which is built from source, so it runs only when it is named."""

from elba.detection.peers import sensirion_index
from elba.recordings.writer import write
from tests.host.detection.test_peers import assert_finds_a_plain_leak
from tests.host.simulation.scenes import one_leak
from tests.tools.test_bench_detection import bench
from tools import bench_detection


def test_sensirions_index_finds_a_plain_leak():
    assert_finds_a_plain_leak(sensirion_index)


def test_every_table_has_its_detectors(tmp_path, capsys):
    (tmp_path / "[lab]").mkdir()
    write(one_leak(), tmp_path / "[lab]" / "leak.csv")
    lines = bench(capsys, "--cases", tmp_path, "--tables", *bench_detection.TABLES).splitlines()
    missed = {line.split(" | ")[1]: line.split(" | ")[2] for line in lines if " of 1 |" in line}
    assert {missed[name] for name in bench_detection.SCORERS} <= {"0 of 1", "1 of 1"}
    assert missed[bench_detection.ELBA] == missed[bench_detection.FITTED] == missed[r"\[lab]"] == "0 of 1"
