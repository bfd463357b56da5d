"""Guards for the files that commands write. Each refuses before any work is done."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from elba.errors import InputError
from elba.recordings.options import SUFFIXES

ForceOption = Annotated[bool, typer.Option("--force", help="Overwrite the file if it exists.")]


def require_writable(path: Path) -> None:
    if path == Path("-"):
        raise InputError("this command writes a file, not standard output (-); name a file")
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}")


def require_new(path: Path | None, force: bool) -> None:
    """Refuses a file that would be lost or could not be written."""
    if path is None:
        return
    require_writable(path)
    if path.is_file() and not force:
        raise InputError(f"{path} exists. Choose another name, or overwrite it with --force")


def require_new_pair(out: Path | None, record: Path | None, force: bool) -> None:
    if out and record and out.resolve() == record.resolve():
        raise InputError("--out and --record name the same file")
    require_new(out, force)
    require_new(record, force)
    require_csv_name(record)


def require_csv_name(out: Path | None) -> None:
    if out and out.suffix.lower() in (".xlsx", ".xls", ".bmerawdata"):
        raise InputError(f"{out} is written as CSV: name it .csv or .csv.gz, not {out.suffix}")


def require_not_a_recording(out: Path) -> None:
    """`--out *.csv`, with the name forgotten, would put a result in the first recording's place."""
    from elba.recordings.files import read_chunks
    from elba.recordings.native import is_native

    if out.is_file() and is_native(next(read_chunks(out), b"")):
        raise InputError(f"--out {out} would overwrite a recording; give another name")


def require_not_an_input(out: Path, inputs: Iterable[str | Path | None]) -> None:
    """An input is a file, a folder of files, or - for whatever standard input was redirected from."""
    if out.is_file() and any(_holds(Path(path), out) for path in inputs if path):
        raise InputError(f"writing {out} would overwrite an input; give another name")


def _holds(source: Path, file: Path) -> bool:
    if source == Path("-"):
        with suppress(OSError):  # it may be no file at all
            return os.path.samestat(os.fstat(sys.stdin.fileno()), file.stat())
    if source.is_dir():
        return file.suffix.lower() in SUFFIXES and source.resolve() in file.resolve().parents
    return source.is_file() and file.samefile(source)
