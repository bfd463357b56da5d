"""Records what the kernels are given, and what they make of it, while a program runs on CPython."""

import struct
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from tools.kernels.source import Kernel

WORD_MASK = 0xFFFFFFFF
_ITEMS = {"ptr8": "B", "ptr16": "H", "ptr32": "I"}


@dataclass(frozen=True)
class Pointer:
    buffer: int  # an index, so that a buffer that is passed twice is still one buffer


@dataclass(frozen=True)
class Call:
    kernel: Kernel
    arguments: list[int | Pointer]
    before: list[bytes]  # the buffers, laid out as on the chip
    after: list[bytes]
    result: int | None


@contextmanager
def recording(kernels: list[Kernel], thinned: bool = False) -> Iterator[list[Call]]:
    """The calls made inside the block, in any thread that starts there.

    `thinned` keeps a long run small without losing its rare branches: of the calls that ran the
    same lines, only the first 16 and every 64th are kept.
    """
    # By name, since a virtual board runs copies of the files.
    by_name = {kernel.name: kernel for kernel in kernels}
    calls: list[Call] = []
    seen: Counter[tuple[Kernel, frozenset[int]]] = Counter()

    @cache
    def kernel_of(code: CodeType) -> Kernel | None:
        return by_name.get(f"{Path(code.co_filename).stem}.{code.co_name}")

    def on_call(frame: FrameType, event: str, value: object) -> Any:
        kernel = kernel_of(frame.f_code)
        if kernel is None:
            return None
        values = [frame.f_locals[name] for name in kernel.parameters]
        typed = zip(values, kernel.parameters.values(), strict=True)
        buffers = {id(value): (value, kind) for value, kind in typed if kind in _ITEMS}
        arguments = [Pointer(list(buffers).index(id(v))) if id(v) in buffers else v for v in values]
        before = [_as_bytes(*buffer) for buffer in buffers.values()]
        lines = set()

        def inside(frame: FrameType, event: str, result: int | None) -> Any:
            lines.add(frame.f_lineno)
            if event == "return":
                path = kernel, frozenset(lines)
                seen[path] += 1
                if not thinned or seen[path] <= 16 or seen[path] % 64 == 0:
                    after = [_as_bytes(*buffer) for buffer in buffers.values()]
                    calls.append(Call(kernel, arguments, before, after, result))
            return inside

        return inside

    previous = sys.gettrace(), threading.gettrace()
    sys.settrace(on_call)
    threading.settrace(on_call)
    try:
        yield calls
    finally:
        sys.settrace(previous[0])
        threading.settrace(previous[1])


def _as_bytes(buffer: list[int] | bytes, kind: str) -> bytes:
    if isinstance(buffer, list):  # which stands in for an array on CPython
        return struct.pack(f"<{len(buffer)}{_ITEMS[kind]}", *[item & WORD_MASK for item in buffer])
    return bytes(buffer)
