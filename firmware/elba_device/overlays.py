"""Code that seldom runs is imported when it is needed, and dropped afterwards. No alarm waits for any of it.

`elba flash` puts into each of these modules all that the loop does not need: the functions that it calls,
and the methods too, which it lends to their classes while it is loaded.
"""

import sys

OVERLAYS = (
    "elba_device.wiring",
    "elba_device.selftest",
    "elba_device.console.commands",
    "elba_device.storage.saving",
)


def drop() -> None:
    """None of them may be in use, as two can lend the same method. Allocates only if one is loaded."""
    for name in OVERLAYS:
        if name in sys.modules:
            for owner, method in getattr(sys.modules.pop(name), "LENT", ()):
                setattr(owner, method, None)  # after `delattr`, the collector would still find it
            package, _, child = name.rpartition(".")
            delattr(sys.modules[package], child)
