"""A file of Elba's own that is given where a recording belongs is named for what it is."""

from tests.host.link.rig import elba


def test_parameters_are_not_a_recording(tmp_path):
    elba("simulate", "jar", "--out", tmp_path / "jar.csv")
    elba("fit", tmp_path / "jar.csv", "--out", tmp_path / "jar.json")
    result = elba("detect", tmp_path / "jar.json")
    assert result.status == 2
    assert "jar.json: it is a parameter file, not a recording" in result.err


def test_a_board_file_is_not_a_recording(tmp_path):
    elba("boards", "starter", "--save", tmp_path / "mine.toml")
    result = elba("inspect", tmp_path / "mine.toml")
    assert result.status == 2
    assert "mine.toml: it is a board file, not a recording" in result.err
