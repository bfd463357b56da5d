"""Links the firmware's many modules into a few, because MicroPython keeps all that it imports on the heap.

Each module, import, public constant, function and distinct name costs heap for as long as the device runs.
So the source is written for its readers, and what goes onto a chip is made from it in three passes:

    merge    one namespace, with constants in place of their names, and no typing
    shorten  the same few names for all arguments and private attributes
    deal     each function and method to the modules that can reach it, and the rest to none

Functions and classes keep their names, for tracebacks. The passes ask two things of the source: a module
only defines names, and a method that is found by `getattr` begins with a string such as "_do_".
"""

from collections.abc import Mapping, Sequence

from elba.link.linker.deal import deal
from elba.link.linker.merge import merge
from elba.link.linker.shorten import shorten
from elba.link.linker.spell import spell


def link(
    sources: Mapping[str, bytes], main: str, entry: str, overlays: Sequence[str], extras: Sequence[str]
) -> dict[str, str]:
    """The source of each module that remains. An import of one that is not in `sources` is left as it is.

    The function `entry` of `main` runs it all. Functions import the others when they need them:
    `overlays` are dropped again by elba_device.overlays, and `extras` stay.
    """
    program = merge(sources, main, [*overlays, *extras])
    shorten(list(program.definitions.values()))
    modules = deal(program, main, entry, extras)
    return {name: spell(tree) for name, tree in modules.items()}
