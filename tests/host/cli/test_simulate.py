import pytest

from elba import read
from elba.simulation.cases import FAMILIES, draw_case
from tests.host.link.rig import elba


def test_it_writes_the_case(tmp_path):
    assert elba("simulate", "jar", "--seed", 4, "--out", tmp_path / "jar.csv").status == 0
    written, drawn = read(tmp_path / "jar.csv"), draw_case("jar", 4)
    assert (written.ohms == drawn.ohms).all()
    assert (written.labels == drawn.labels).all()


def test_it_lists_the_families():
    assert [line.split()[0] for line in elba("simulate").out.splitlines()] == list(FAMILIES)


@pytest.mark.parametrize(("words", "advice"), [("walk", "--out walk.csv"), ("run -o x.csv", "from walk")])
def test_a_mistake_gets_advice(words, advice):
    result = elba("simulate", *words.split())
    assert result.status == 2
    assert advice in result.err
