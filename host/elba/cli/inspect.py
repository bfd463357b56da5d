"""`elba inspect`."""

from pathlib import Path
from typing import Annotated

import typer

from elba.cli.reading import Reading, reads_recordings
from elba.text import printable


@reads_recordings
def inspect(
    recording: Annotated[Path, typer.Argument(help="Any logger's file, or - for stdin.")], *, reading: Reading
) -> None:
    """Say what Elba makes of a recording: channels, units, rate, span, gaps and dead channels."""
    from elba.recordings.summary import summarise

    for line in summarise(reading.read(recording, notes=False)):
        print(printable(line))
