import csv

import pytest

from elba import read
from elba.simulation.cases import FAMILIES, draw_case
from tests.host.link.rig import elba


def test_it_writes_the_case(tmp_path):
    assert elba("simulate", "jar", "--seed", 4, "--out", tmp_path / "jar.csv").status == 0
    written, drawn = read(tmp_path / "jar.csv"), draw_case("jar", 4)
    assert (written.ohms == drawn.ohms).all()
    assert (written.labels == drawn.labels).all()


@pytest.mark.parametrize("family", ["jar", "power-on"])
def test_the_siren_s_truth_is_a_column_that_is_read_back(tmp_path, family):
    elba("simulate", family, "--out", tmp_path / "case.csv")
    case = draw_case(family, 1)
    with (tmp_path / "case.csv").open() as file:
        assert [row["siren"] for row in csv.DictReader(file)] == case.siren.tolist()
    assert read(tmp_path / "case.csv").channels == case.channels
    assert (read(tmp_path / "case.csv").siren == case.siren).all()


def test_it_lists_the_families():
    assert [line.split()[0] for line in elba("simulate").out.splitlines()] == list(FAMILIES)


@pytest.mark.parametrize(("words", "advice"), [("walk", "--out walk.csv"), ("run -o x.csv", "from walk")])
def test_a_mistake_gets_advice(words, advice):
    result = elba("simulate", *words.split())
    assert result.status == 2
    assert advice in result.err
