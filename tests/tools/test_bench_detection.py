import pytest

from tools import bench_detection


def bench(capsys, *arguments):
    bench_detection.main(list(map(str, arguments)))
    return capsys.readouterr().out


def test_written_cases_score_as_the_drawn_ones(tmp_path, capsys):
    drawn = "--family", "slow-rate", "--seeds", 2, "--first-seed", 7
    bench(capsys, "--write", tmp_path, *drawn)
    assert sorted(path.name for path in (tmp_path / "slow-rate").iterdir()) == ["007.csv.gz", "008.csv.gz"]
    from_files = bench(capsys, "--cases", tmp_path, "--tables", "families")
    assert from_files == bench(capsys, *drawn, "--tables", "families")
    assert from_files.startswith("2 cases, 10 gas events")


def test_a_refused_fit_is_counted_and_its_case_self_learned(capsys):
    output = bench(
        capsys,
        "--family",
        "gas-in-warm-up",
        "--seeds",
        1,
        "--first-seed",
        50,
        "--tables",
        "fitted",
        "families",
    )
    assert "refused the first 300 s of 1 of them" in output
    fitted, self_learned = (line for line in output.splitlines() if line.startswith("| all"))
    assert fitted == self_learned


def test_an_unknown_family_is_refused(capsys):
    with pytest.raises(SystemExit, match="2"):
        bench(capsys, "--family", "stroll", "--seeds", 1, "--tables", "families")
    assert "'stroll'" in capsys.readouterr().err
