"""Steps a detector between marks that callgrind can see: `counted.py BUILD SNAPSHOT ROWS`.

The rows begin at the snapshot. They are binary, so that reading them makes no garbage.
"""

import gc
import os
import sys
from array import array

from elba_core import codec, snapshot
from elba_core.compat import TYPE_CHECKING, words
from elba_core.detector import Detector

if TYPE_CHECKING:
    from tools.on_device.player import heap_lock
else:
    from player import heap_lock

mark = os.unsetenv  # cheap, and nothing else calls the C function of that name


def main(build: str, snapshot_path: str, rows_path: str) -> None:
    with open(snapshot_path) as text:
        start = codec.decode(text.read(), codec.SNAPSHOT)
    count = len(start.channels)
    detector = Detector(start.channels)
    snapshot.restore(detector, start)
    row, ohms, status = array("i", [0] * (3 + count)), words(count), bytearray(count)
    del start
    gc.collect()
    with open(rows_path, "rb") as rows:
        if build == "locked":
            heap_lock()
        mark("x")
        mark("x")
        while rows.readinto(row):
            elapsed_ms, temp, rh = row[0], row[1], row[2]
            for index in range(count):
                ohms[index] = row[3 + index]
            mark("x")
            detector.step(elapsed_ms, ohms, status, temp, rh)
            mark("x")


if __name__ == "__main__":
    main(*sys.argv[1:])
