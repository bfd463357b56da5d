"""The few names that differ between MicroPython and CPython, so that one source serves both.

MicroPython's compiler recognises `micropython.viper`, `const` and the pointer types by name.

A module that a device loads sets its own `TYPE_CHECKING = const(False)`. The compiler then drops the
imports under it, whose names would otherwise stay on the heap.
"""

import sys

TYPE_CHECKING = False

if TYPE_CHECKING or sys.implementation.name != "micropython":
    from elba_core.cpython import const, micropython, ptr8, ptr32, words

    __all__ = ["TYPE_CHECKING", "const", "micropython", "ptr8", "ptr32", "words"]
else:
    from array import array

    import micropython
    from micropython import const

    ptr8 = ptr32 = None

    def words(count):
        return array("i", bytearray(4 * count))
