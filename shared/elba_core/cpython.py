"""CPython's side of compat.py. The markers do nothing, and a pointer is the sequence itself."""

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
