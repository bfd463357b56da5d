import numpy as np
import pytest

from elba import Channel, Recording
from elba.detection.replay import Replay
from elba.views.narration import Narration


def told(time_s, block_rows):
    lines, channels = [], (Channel("a"),)
    narration, replay = Narration(lines.append), Replay(channels)
    for start in range(0, len(time_s), block_rows):
        block = time_s[start : start + block_rows]
        ohms = 10_000 + 10 * np.sin(7 * block[:, None])
        narration.add(replay.run(Recording(channels, block, ohms, np.zeros(ohms.shape, np.uint8))))
    narration.finish()
    return lines


@pytest.mark.parametrize("block_rows", [1, 400, 1000])
def test_a_gap_does_not_pass_for_clean_air(block_rows):
    assert told(np.r_[0:400.0, 7599:7700.0, 7706:7800.0], block_rows) == [
        "     399.0 s  no data for 2 h",
        "0 alarms, 0 traces and 0 faults in 595 rows, 7,799 s, with no data for 2 h of it.",
    ]


@pytest.mark.parametrize("block_rows", [1, 1000])
def test_a_slow_logger_has_no_gaps(block_rows):
    assert not any("no data" in line for line in told(np.repeat(np.r_[0:6000.0:60], 2), block_rows))
