"""Finds the viper kernels in the device's source."""

import ast
from dataclasses import dataclass
from functools import cached_property
from modulefinder import ModuleFinder
from pathlib import Path

from tools.toolchain import DEVICE_SOURCES, ROOT


@dataclass(frozen=True)
class Kernel:
    file: Path
    definition: ast.FunctionDef

    @property
    def name(self) -> str:
        return f"{self.file.stem}.{self.definition.name}"

    @cached_property
    def parameters(self) -> dict[str, str]:
        """The type of each, by name."""
        return {p.arg: ast.unparse(p.annotation) if p.annotation else "" for p in self.definition.args.args}


def device_files() -> list[Path]:
    return sorted(file for folder in DEVICE_SOURCES for file in folder.rglob("*.py"))


def detector_files() -> list[Path]:
    """The detector and all that it imports."""
    finder = ModuleFinder([str(ROOT / "shared")])
    finder.import_hook("elba_core.detector")
    core = ROOT / "shared" / "elba_core"
    return [file for file in sorted(core.glob("*.py")) if f"elba_core.{file.stem}" in finder.modules]


def kernels_in(file: Path) -> list[Kernel]:
    """In the order of their lines, which is also their order in the compiled file."""
    definitions = [
        node
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.FunctionDef) and "micropython.viper" in map(ast.unparse, node.decorator_list)
    ]
    return [Kernel(file, node) for node in sorted(definitions, key=lambda node: node.lineno)]


def all_kernels() -> list[Kernel]:
    return [kernel for file in device_files() for kernel in kernels_in(file)]
