"""The options that the device's commands share."""

from pathlib import Path
from typing import Annotated

import typer

from elba.errors import InputError

PortOption = Annotated[
    str | None,
    typer.Option(
        "--port",
        "-p",
        envvar="ELBA_PORT",
        metavar="PORT",
        help="Such as COM3, /dev/ttyUSB0, or what `elba virtual` printed. Not needed with one board.",
    ),
]
ForceOption = Annotated[bool, typer.Option("--force", help="Overwrite the file if it exists.")]


def require_new(path: Path | None, force: bool) -> None:
    """Refuses, before any work is done, a file that would be lost or could not be written."""
    if path is None:
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}")
    if path.is_file() and not force:
        raise InputError(f"{path} exists. Choose another name, or overwrite it with --force")
