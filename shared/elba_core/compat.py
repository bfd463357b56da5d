"""The few names that differ between MicroPython and CPython, so that one source serves both.

MicroPython's compiler recognises `micropython.viper`, `const` and the pointer types by name.
On CPython they do nothing, and a pointer is the sequence itself.
"""

import sys

TYPE_CHECKING = False

if TYPE_CHECKING or sys.implementation.name != "micropython":
    from collections.abc import Callable, MutableSequence
    from typing import Any, TypeAlias, TypeVar

    _Value = TypeVar("_Value")
    _Function = TypeVar("_Function", bound=Callable[..., object])

    ptr8: TypeAlias = bytearray | Any  # any buffer, read or written as a bytearray is
    ptr32: TypeAlias = MutableSequence[int]

    class micropython:
        @staticmethod
        def viper(function: _Function) -> _Function:
            return function

    def const(value: _Value) -> _Value:
        return value

    def words(count: int) -> ptr32:
        """`count` zeroed 32-bit words. CPython indexes a list faster than an array."""
        return [0] * count

else:
    from array import array

    import micropython  # noqa: F401
    from micropython import const  # noqa: F401

    ptr8 = ptr32 = None

    def words(count):
        return array("i", bytearray(4 * count))
