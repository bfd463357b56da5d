"""Guards for the files that commands write."""

from collections.abc import Iterable
from pathlib import Path

from elba.errors import InputError


def require_not_an_input(out: Path, inputs: Iterable[Path | None]) -> None:
    for path in inputs:
        if path and out.is_file() and path.is_file() and out.samefile(path):
            raise InputError(f"--out {out} would overwrite an input; give another name")
