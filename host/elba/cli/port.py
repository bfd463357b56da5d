"""The option that the device's commands share."""

from typing import Annotated

import typer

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
