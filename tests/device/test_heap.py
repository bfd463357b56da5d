"""What the whole firmware asks of real MicroPython's heap."""

import pytest

from elba_device.overlays import OVERLAYS
from tests.device.scales import HEAP_LIMIT, live, weigh_code


@pytest.mark.parametrize("platform", ["viper", "32-bit"])
def test_the_starter_board_samples_detects_alarms_and_prints_without_allocating(tmp_path, platform):
    result = live(tmp_path, platform, "starter", "locked")
    assert result["seen"] == [1, 1, 1, 1, 0], "it should show every state but a fault"
    assert result["saved"]


def test_the_largest_board_keeps_to_64_kib(tmp_path, learned):
    result = live(tmp_path / "data", "32-bit", "array16", "free", learned("array16"))
    code, with_overlays = weigh_code(tmp_path / "code", "array16")
    assert result["seen"][3], "it should have met gas"
    assert not set(result["loaded"]) & set(OVERLAYS)
    assert result["data"] > 16 * 1024, "a stale pointer has kept some from being weighed"
    assert code + result["data"] <= HEAP_LIMIT
    assert with_overlays <= 76 * 1024


def test_commands_and_noise_leave_nothing_on_the_heap(ready):
    bench = ready("micropython")

    def heap_after(word):
        for number in range(40):
            assert bench.ask(f"{word}{number}{'x' * 150}")[-1].fields["code"] == "unknown"
        bench.status()
        busy = bench.call("heap")
        bench.run(30)
        return busy, bench.call("heap")

    _, first = heap_after("noise")
    busy, second = heap_after("babble")
    assert second <= first + 1024
    assert busy >= second + 8192, "the commands should have been dropped"
