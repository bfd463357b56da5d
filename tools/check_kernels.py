"""Compiles every device file for both chips, and runs every kernel's machine code under QEMU.

The kernels get the arguments that they had in real runs on CPython, and must give the same results.
Needs qemu-xtensa and qemu-riscv32 (Debian's qemu-user).  Run:  python -m tools.check_kernels
"""

import contextlib
import io
import sys

import elba
from elba.cli.main import build_app
from elba.simulation.cases import draw_case
from tools.kernels import emulator, mpy, recorder, source

FAMILIES = ("second-gas", "doorway", "few-channels", "many-channels", "heater-cycle", "gas-in-warm-up")


def exercise() -> None:
    """The runs to record. A kernel that none of them calls fails the check."""
    for family in FAMILIES:
        elba.detect(draw_case(family, 0))
    walk = draw_case("walk", 0)
    elba.detect(walk, elba.fit([walk]))
    with contextlib.redirect_stdout(io.StringIO()):
        build_app("demo")(["demo", "--plain"], standalone_mode=False)


def main() -> int:
    files = source.device_files()
    for architecture in mpy.ARCHITECTURES:
        size = sum(len(mpy.compiled(file, architecture)) for file in files)
        print(f"{len(files)} files compile for {architecture}, to {size:,} bytes")

    kernels = source.all_kernels()
    with recorder.recording(kernels, thinned=True) as recorded:
        exercise()
    failed = 0
    for kernel in kernels:
        calls = [call for call in recorded if call.kernel is kernel]
        try:
            if not calls:
                raise emulator.EmulationError("never called: add a run that needs it to exercise()")
            for architecture in mpy.ARCHITECTURES:
                emulator.check(calls, architecture)
            print(f"{kernel.name}: {len(calls)} calls agree")
        except emulator.EmulationError as error:
            print(f"{kernel.name}: FAILED: {error}")
            failed += 1
    print(f"kernels: {len(kernels) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
