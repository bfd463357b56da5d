"""Runs recorded calls on a kernel's machine code, under QEMU's user-mode emulation.

A viper function is entered as f(function_object, n_args, n_kw, args). It finds the runtime's table
through the function object, and a leaf calls on it only to unbox its arguments and box its result.
So a Linux program of a dozen instructions can stand in for MicroPython: it passes plain words,
offers a table whose two conversions do nothing, and writes out its memory after the last call.
"""

import os
import re
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tools.kernels import mpy
from tools.kernels.recorder import WORD_MASK, Call, Pointer

# Code and data keep to their own pages, or each store would make QEMU translate the code again.
_DRIVER = 0x400000
_IDENTITY = _DRIVER + 0x100
_KERNELS = _DRIVER + 0x200
_DATA = 0x440000  # its own size, then one record per call, then a zero
_RECORD = struct.Struct("<5I")  # code, function object, n_args, args, result
_FENCE = b"\xa5" * 16  # between buffers, to show a store beyond the end


@dataclass(frozen=True)
class _Machine:
    qemu: list[str]
    elf_machine: int
    driver: str
    identity: str


_MACHINES = {
    "xtensawin": _Machine(
        ["qemu-xtensa", "-cpu", "dc233c"],
        94,
        """
        32a044  # movi   a3, 0x44
        003311  # slli   a3, a3, 16     _DATA
        72c304  # addi   a7, a3, 4
        822700  # l32i   a8, a7, 0      loop:
        167801  # beqz   a8, done
        a22701  # l32i   a10, a7, 4
        b22702  # l32i   a11, a7, 8
        c2a000  # movi   a12, 0
        d22703  # l32i   a13, a7, 12
        e00800  # callx8 a8
        a26704  # s32i   a10, a7, 16
        72c714  # addi   a7, a7, 20
        5617fe  # bnez   a7, loop
        62a001  # movi   a6, 1          done: write(1, _DATA, size)
        422300  # l32i   a4, a3, 0
        22a00d  # movi   a2, 13
        005000  # syscall
        62a000  # movi   a6, 0          exit(0)
        22a076  # movi   a2, 118
        005000  # syscall
        """,
        """
        364100  # entry  a1, 32
        900000  # retw
        """,
    ),
    "rv32imc": _Machine(
        ["qemu-riscv32"],
        243,
        """
        b70d4400  # lui   s11, 0x440     _DATA
        138d4d00  # addi  s10, s11, 4
        83220d00  # lw    t0, 0(s10)     loop:
        63820202  # beqz  t0, done
        03254d00  # lw    a0, 4(s10)
        83258d00  # lw    a1, 8(s10)
        13060000  # li    a2, 0
        8326cd00  # lw    a3, 12(s10)
        e7800200  # jalr  t0
        2328ad00  # sw    a0, 16(s10)
        130d4d01  # addi  s10, s10, 20
        6ff0dffd  # j     loop
        13051000  # li    a0, 1          done: write(1, _DATA, size)
        93850d00  # mv    a1, s11
        03a60d00  # lw    a2, 0(s11)
        93080004  # li    a7, 64
        73000000  # ecall
        13050000  # li    a0, 0          exit(0)
        9308d005  # li    a7, 93
        73000000  # ecall
        """,
        """
        67800000  # ret
        """,
    ),
}


class EmulationError(Exception):
    """The machine code crashed, or did not do what CPython did."""


def check(calls: list[Call], architecture: str) -> None:
    """Raises EmulationError unless each call returns, and leaves in memory, what was recorded."""
    program = _Program(calls, architecture)
    program.verify(program.run())


def instructions(calls: list[Call], architecture: str) -> int:
    """How many instructions the kernels themselves execute in these calls."""
    program = _Program(calls, architecture)
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "trace")
        # One line per instruction. QEMU renamed the setting in 8.1.
        trace = {"QEMU_SINGLESTEP": "1", "QEMU_ONE_INSN_PER_TB": "1", "QEMU_LOG": "exec,nochain"}
        program.verify(program.run(trace | {"QEMU_LOG_FILENAME": str(log)}))
        addresses = re.findall(r"^Trace .*?\[\w+/(\w+)/", log.read_text(), re.MULTILINE)
    return sum(int(address, 16) >= _KERNELS for address in addresses)


class _Memory(bytearray):
    def __init__(self, origin: int, size: int) -> None:
        super().__init__(size)
        self.origin = origin

    def add(self, data: bytes) -> int:
        """Appends `data` on a word boundary, and returns its address."""
        address = self.origin + len(self)
        self.extend(data + bytes(-len(data) % 4))
        return address

    def add_words(self, *words: int) -> int:
        return self.add(struct.pack(f"<{len(words)}I", *[word & WORD_MASK for word in words]))

    def put(self, address: int, data: bytes) -> None:
        self[address - self.origin : address - self.origin + len(data)] = data


class _Program:
    def __init__(self, calls: list[Call], architecture: str) -> None:
        self.calls, self.architecture, self.machine = calls, architecture, _MACHINES[architecture]
        self.code = _Memory(_DRIVER, _KERNELS - _DRIVER)
        self.code.put(_DRIVER, _assembled(self.machine.driver))
        self.code.put(_IDENTITY, _assembled(self.machine.identity))
        kernels = {call.kernel for call in calls}
        entries = {kernel: self.code.add(mpy.machine_code(kernel, architecture)) for kernel in kernels}

        data = self.data = _Memory(_DATA, 4 + len(calls) * _RECORD.size + 4)
        # None, False and True, the two conversions, and a crash for all else that the runtime offers.
        runtime = data.add_words(0, 0, 1, _IDENTITY, _IDENTITY, *[0] * 100)
        constants = data.add_words(*[runtime] * 256)  # one of the module's constants is that table
        function = data.add_words(0, data.add_words(0, 0, 0, constants))
        self.buffers = []
        for index, call in enumerate(calls):
            addresses = [data.add(buffer + _FENCE) for buffer in call.before]
            words = [addresses[a.buffer] if isinstance(a, Pointer) else a for a in call.arguments]
            record = _RECORD.pack(entries[call.kernel], function, len(words), data.add_words(*words), 0)
            data.put(_DATA + 4 + index * _RECORD.size, record)
            self.buffers.append(addresses)
        data.put(_DATA, struct.pack("<I", len(data)))

    def run(self, settings: dict[str, str] | None = None) -> bytes:
        """The data as the last call leaves it."""
        with tempfile.TemporaryDirectory() as folder:
            program, out = Path(folder, "program"), Path(folder, "out")
            image = self.code.ljust(_DATA - _DRIVER, b"\0") + self.data
            program.write_bytes(_executable(self.machine.elf_machine, image))
            program.chmod(0o700)
            with out.open("wb") as file:
                command, environment = [*self.machine.qemu, str(program)], os.environ | (settings or {})
                status = subprocess.call(command, stdout=file, cwd=folder, env=environment, timeout=300)
            if status:
                raise EmulationError(
                    f"crashed on {self.architecture}. A kernel may not call functions, use globals other "
                    "than its own file's constants, use // or %, or reach outside its buffers."
                )
            return out.read_bytes()

    def verify(self, memory: bytes) -> None:
        for index, (call, addresses) in enumerate(zip(self.calls, self.buffers, strict=True)):
            where = f"on {self.architecture}, {call.kernel.name}{tuple(call.arguments)}"
            result = _RECORD.unpack_from(memory, 4 + index * _RECORD.size)[-1]
            signed = (result ^ 0x80000000) - 0x80000000
            if signed != (call.result or 0):
                raise EmulationError(f"{where} returned {signed}, and on CPython {call.result}")
            for number, (address, after) in enumerate(zip(addresses, call.after, strict=True)):
                expected = after + _FENCE
                found = memory[address - _DATA : address - _DATA + len(expected)]
                if found != expected:
                    offset = next(i for i, byte in enumerate(expected) if found[i] != byte)
                    raise EmulationError(f"{where} differs from CPython at byte {offset} of buffer {number}")


def _assembled(listing: str) -> bytes:
    return bytes.fromhex(re.sub("#.*", "", listing))


def _executable(machine: int, image: bytes | bytearray) -> bytes:
    """A 32-bit little-endian ELF file with one segment, which it enters at the start."""
    page = 0x1000
    header = b"\x7fELF\x01\x01\x01".ljust(16, b"\0")
    header += struct.pack("<2H5I6H", 2, machine, 1, _DRIVER, 52, 0, 0, 52, 32, 1, 0, 0, 0)
    header += struct.pack("<8I", 1, page, _DRIVER, _DRIVER, len(image), len(image), 7, page)
    return header.ljust(page, b"\0") + image
