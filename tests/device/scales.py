"""Weighs the whole firmware on real MicroPython, as `elba flash` links and compiles it."""

import ast
import json
from functools import cache

from elba import boards
from elba.link import bundle
from elba.link.linker.merge import is_kernel
from elba.link.linker.spell import spell
from elba_device.overlays import OVERLAYS
from tests.device.bench import PARAMETERS, UNIX, compiled, write_files
from tools import toolchain

HEAP_LIMIT = 64 * 1024


def live(flash, platform, name, mode, parameters=None):
    """What the board showed, and the heap that its `data` held. See unix/weigh.py for the modes."""
    board = boards.load(name)
    modules = compiled(name) if platform == "viper" else _for_32_bits(name, with_kernels=True)
    write_files(flash / "a", modules | {"board.json": board.json().encode()})
    write_files(flash, {PARAMETERS: parameters} if parameters else {})
    return json.loads(toolchain.run_script(platform, UNIX / "weigh.py", flash, mode).splitlines()[-1])


def weigh_code(flash, name, with_kernels=False):
    """The heap that the loaded code holds. A chip keeps the kernels' machine code outside its heap."""
    write_files(flash / "a", _for_32_bits(name, with_kernels))
    return json.loads(toolchain.run_script("32-bit", UNIX / "weigh_code.py", flash, *OVERLAYS))


@cache
def _for_32_bits(name, with_kernels):
    """That build runs no machine code, so the kernels become bytecode, or else empty."""
    sources = {}
    for path, source in bundle.linked(boards.load(name)).items():
        tree = ast.parse(source)
        for kernel in filter(is_kernel, tree.body):
            kernel.decorator_list = []
            kernel.body = kernel.body if with_kernels else [ast.Pass()]
        sources[path] = spell(tree).encode()
    return bundle.compile_modules(sources, "xtensawin")
