"""Every board that comes with Elba, under the whole firmware."""

import pytest

from elba import boards


@pytest.mark.parametrize("board", boards.names())
def test_clean_air_is_quiet_through_the_heater_phases_and_a_leak_alarms(new, board):
    bench = new(board=board)
    bench.until("air")
    assert bench.shown(460 if board == "mq7" else 60) == {"air"}
    assert [event.text for event in bench.events("self-test")] == ["passed"]
    assert not bench.events("gas") + bench.events("fault")
    bench.gas(2.5)
    bench.until("trace", limit_s=4)
    bench.until("gas", limit_s=12)
    assert {sample.elapsed_ms for sample in bench.samples} == {bench.config["period_ms"]}
    assert bench.status()["late"] == "0"


def test_the_starter_fails_its_self_test_with_its_modules_unplugged(new):
    bench = new()
    for name in ("mq2", "mq5", "mq6"):
        bench.call("rig.fail", name, "unplugged")
    bench.run(15)
    assert bench.events("self-test")
    assert "passed" not in [event.text for event in bench.events("self-test")]
    assert bench.shown(20) == {"fault"}


def test_carbon_monoxide_that_only_the_mq7_sees_alarms(ready):
    bench = ready(board="mq7")
    bench.run(600)
    bench.set("world.pattern", [0, 1])
    bench.gas(1.5)
    bench.until("gas", limit_s=160)


@pytest.mark.parametrize(("board", "part"), [("starter", "mq2"), ("mq7", "mq7"), ("sgp41", "sgp4x")])
def test_a_part_that_is_plugged_back_rejoins_without_an_alarm(ready, board, part):
    bench = ready(board=board)
    bench.call("rig.fail", part, "unplugged")
    bench.run(4.5)
    assert bench.shown(20) == {"fault"}
    bench.call("rig.fail", part, None)
    bench.until("air")
    bench.run(60)
    assert not bench.events("gas")
