"""Prints the heap that the detector holds at the end of a run: `weigh.py RUN`, on 32-bit MicroPython."""

import gc
import sys

from elba_core.compat import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator

    from tools.on_device.player import Player
else:
    from player import Player

player = Player(sys.argv[1])
while player.advance():
    pass


def weigh() -> "Iterator[None]":
    mem_alloc = gc.mem_alloc  # type: ignore[attr-defined]
    held = mem_alloc()
    player.detector = None  # type: ignore[assignment]  # `del` would leave the pointer in its slot
    yield
    print(held - mem_alloc())


between_collections = weigh()
