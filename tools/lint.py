"""Style on all code, and strict types on the source, as CPython and as the ESP32 see it."""

import subprocess
import sys

from tools import toolchain

CHECKS = (
    "ruff check",
    "ruff format --check",
    "mypy",
    "mypy --config-file tools/mypy-device.ini",
)


def main() -> int:
    toolchain.stubs()
    failed = False
    for check in CHECKS:
        print(check, flush=True)
        failed |= subprocess.call([sys.executable, "-m", *check.split()], cwd=toolchain.ROOT) != 0
    return failed


if __name__ == "__main__":
    sys.exit(main())
