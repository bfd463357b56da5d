"""Weighs the whole firmware on real MicroPython."""

import json
import re

import mpy_cross

from elba import boards
from elba.virtual.flash import install
from tests.device.bench import PARAMETERS, UNIX
from tools import toolchain


def weigh(flash, platform, name, mode, parameters=None):
    """Bytes of heap that its `code` and its `data` hold. See unix/weigh.py for the modes."""
    board = boards.load(name)
    install(flash, board.config)
    if parameters:
        (flash / PARAMETERS).parent.mkdir()
        (flash / PARAMETERS).write_bytes(parameters)
    if mode == "free":
        for path in flash.glob("a/**/*.py"):
            # Compiled as for a chip, except that the 32-bit build needs the kernels as bytecode.
            path.write_text(re.sub(r"@micropython\.viper", "", path.read_text("utf-8")), "utf-8")
            assert mpy_cross.run("-s", path.relative_to(flash / "a").as_posix(), path).wait() == 0
            path.unlink()
    modules = [*board.modules, *(["elba_device.panel.screen"] if board.config["display"] else [])]
    output = toolchain.run_script(platform, UNIX / "weigh.py", flash, mode, *modules)
    return json.loads(output.splitlines()[-1])
