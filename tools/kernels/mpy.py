"""Compiles a file for a chip, and takes its viper functions' machine code out of the result.

The .mpy format, version 6, is that of MicroPython's py/persistentcode.c.
"""

import io
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from elba.link.bundle import compile_modules
from tools.kernels.source import Kernel, kernels_in
from tools.toolchain import DEVICE_SOURCES

ARCHITECTURES = ("xtensawin", "rv32imc")

_VERSION = b"M\x06"
_HAS_ARCH_FLAGS = 0x40
_STR, _BYTES, _TUPLE = 5, 6, 10  # kinds of constant. Those below have no data, and those between are numbers.
_NATIVE, _VIPER = 1, 2  # kinds of function


@cache
def compiled(file: Path, architecture: str) -> bytes:
    """The .mpy file that `elba flash` sends."""
    [folder] = [folder for folder in DEVICE_SOURCES if file.is_relative_to(folder)]
    [mpy] = compile_modules({file.relative_to(folder).as_posix(): file.read_bytes()}, architecture).values()
    return mpy


def machine_code(kernel: Kernel, architecture: str) -> bytes:
    names = [each.name for each in kernels_in(kernel.file)]
    return viper_code(compiled(kernel.file, architecture))[names.index(kernel.name)]


def viper_code(mpy: bytes) -> list[bytes]:
    """The machine code of each viper function, in the order of the source."""
    if not mpy.startswith(_VERSION):
        raise ValueError("not an .mpy file of version 6")
    reader = _Reader(mpy[4:])
    if mpy[2] & _HAS_ARCH_FLAGS:
        reader.number()
    names, constants = reader.number(), reader.number()
    for _ in range(names):
        size = reader.number()
        if not size & 1:  # otherwise it is the number of a name that is built in
            reader.read(size // 2 + 1)
    for _ in range(constants):
        reader.skip_constant()
    code = list(reader.viper_functions())
    if reader.read():
        raise ValueError("the .mpy file goes on after its last function")
    return code


class _Reader(io.BytesIO):
    def number(self) -> int:
        """Seven bits a byte, the highest first."""
        value = 0
        while True:
            byte = self.read(1)[0]
            value = value << 7 | byte & 0x7F
            if byte < 0x80:
                return value

    def skip_constant(self) -> None:
        kind = self.read(1)[0]
        if kind == _TUPLE:
            for _ in range(self.number()):
                self.skip_constant()
        elif kind >= _STR:
            self.read(self.number() + (kind in (_STR, _BYTES)))

    def viper_functions(self) -> Iterator[bytes]:
        """Reads one function, and those defined inside it."""
        head = self.number()
        kind, has_children, code = head & 3, head & 4, self.read(head >> 3)
        if kind in (_NATIVE, _VIPER):
            self.number()  # the prelude's offset, or the scope's flags
        if kind == _VIPER:
            yield code
        for _ in range(self.number() if has_children else 0):
            yield from self.viper_functions()
