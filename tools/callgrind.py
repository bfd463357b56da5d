"""Counts the instructions that unix MicroPython spends in each step of a detector."""

import os
import re
import shutil
import subprocess
import tempfile
from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from elba_core.codec import Document
from tools import toolchain
from tools.runs import ON_DEVICE, Step

Build = Literal["viper", "locked", "bytecode"]


@dataclass(frozen=True)
class Excerpt:
    start: Document  # the detector's snapshot before the first step
    steps: list[Step]


def count(build: Build, excerpt: Excerpt) -> list[int]:
    """The instructions of each step, the call included. "locked" is viper with the heap locked."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        shutil.copytree(toolchain.ROOT / "shared", folder / "source")
        if build == "bytecode":
            for file in folder.rglob("*.py"):
                file.write_bytes(file.read_bytes().replace(b"@micropython.viper", b""))
        rows = [[step.elapsed_ms, step.temp_centi_c, step.rh_centi_pct, *step.ohms] for step in excerpt.steps]
        (folder / "start").write_text(excerpt.start.text())
        (folder / "rows").write_bytes(array("i", [word for row in rows for word in row]))
        options = "--quiet --tool=callgrind --dump-before=unsetenv --combine-dumps=yes"
        script = [str(ON_DEVICE / "counted.py"), build, "start", "rows"]
        interpreter = [str(toolchain.micropython()), "-X", "heapsize=32M"]
        subprocess.run(
            ["valgrind", *options.split(), "--callgrind-out-file=counts", *interpreter, *script],
            cwd=folder,
            env=os.environ | {"MICROPYPATH": "source", "LD_BIND_NOW": "1"},
            check=True,
        )
        parts = re.findall(rb"^totals: (\d+)", (folder / "counts").read_bytes(), re.MULTILINE)

    # The parts alternate: up to a first mark, then between two marks. The first pair holds nothing.
    marks, *between = map(int, parts[1::2])
    if len(between) != len(excerpt.steps):
        raise RuntimeError("callgrind did not see two marks for every step")
    return [total - marks for total in between]
