"""What the whole firmware asks of real MicroPython's heap."""

import pytest

from tests.device.scales import weigh


@pytest.mark.parametrize("platform", ["viper", "32-bit"])
def test_the_starter_board_samples_detects_alarms_and_prints_without_allocating(tmp_path, platform):
    result = weigh(tmp_path, platform, "starter", "locked")
    assert result["seen"] == [1, 1, 1, 1, 0], "it should show every state but a fault"
    assert result["saved"]


def test_the_largest_board_keeps_to_its_heap(tmp_path, learned):
    result = weigh(tmp_path, "32-bit", "array16", "free", learned("array16"))
    assert result["seen"][3], "it should have met gas"
    assert 4096 < result["data"] <= 32 * 1024
    assert result["code"] <= 120 * 1024
