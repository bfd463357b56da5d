from dataclasses import replace

import numpy as np
import pytest

from elba.recordings.writer import write
from tests.host.detection.falls import falling
from tests.host.simulation.scenes import one_leak
from tools import bench_detection


def bench(capsys, *arguments):
    bench_detection.main(list(map(str, arguments)))
    return capsys.readouterr().out


def test_written_cases_score_as_the_drawn_ones(tmp_path, capsys):
    drawn = "--family", "slow-rate", "--seeds", 2, "--first-seed", 7
    bench(capsys, "--write", tmp_path, *drawn)
    assert sorted(path.name for path in (tmp_path / "slow-rate").iterdir()) == ["007.csv.gz", "008.csv.gz"]
    from_files = bench(capsys, "--cases", tmp_path, "--tables", "families")
    assert from_files.replace("OTHER", "SIM") == bench(capsys, *drawn, "--tables", "families")
    assert from_files.startswith("OTHER: 2 cases, 10 gas events")


def rows(output):
    """The figures of each (group, name)."""
    cells = [line.strip("| ").split(" | ") for line in output.splitlines() if line.startswith("|")]
    return {(group, name): figures for group, name, *figures in cells}


def save(folder, family, recording):
    (folder / family).mkdir()
    write(recording, folder / family / "case.csv")


def test_families_are_grouped_by_their_prefix(tmp_path, capsys):
    for family, size in ("real-a", 1), ("real-b", 0.001), ("mixed-a", 1), ("really", 1):
        leak = one_leak(size=size)
        leak.labels[(leak.time_s > 420) & (leak.time_s < 500)] = "gas"
        save(tmp_path, family, leak)
    found = rows(bench(capsys, "--cases", tmp_path, "--tables", "families"))
    missed = {group: figures[0] for (group, name), figures in found.items() if name == "all"}
    assert missed == {"REAL": "1 of 2", "MIXED": "0 of 1", "OTHER": "0 of 1"}


def test_a_model_alone_decides_alone_at_each_sensitivity(tmp_path, capsys):
    leak = falling([0, 400, 500], [0, 0, 0.2])
    save(tmp_path, "sim-ramp", replace(leak, labels=np.where(leak.time_s < 400, "air", "gas")))
    found = rows(bench(capsys, "--cases", tmp_path, "--tables", "ablation"))
    assert {name for group, name in found if group == "SIM"} == set(bench_detection.TABLES["ablation"])
    for model in "gaussian", "mahalanobis":
        low, high = (float(found["SIM", f"{model} alone, {s} sensitivity"][1]) for s in ("low", "high"))
        assert high < low < 60


def test_a_refused_fit_is_counted_and_its_case_self_learned(tmp_path, capsys):
    leak = one_leak()
    leak.ohms[(leak.time_s > 200) & (leak.time_s < 280)] /= 20
    save(tmp_path, "sim-early", leak)
    output = bench(capsys, "--cases", tmp_path, "--tables", "fitted")
    assert "refused the first 300 s of 1 of them" in output
    assert rows(output)["SIM", "Elba, fitted"] == rows(output)["SIM", "Elba"]


def test_an_unknown_family_is_refused(capsys):
    with pytest.raises(SystemExit, match="2"):
        bench(capsys, "--family", "stroll", "--seeds", 1, "--tables", "families")
    assert "'stroll'" in capsys.readouterr().err
