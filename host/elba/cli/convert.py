"""`elba convert`."""

from pathlib import Path
from typing import Annotated

import typer

from elba.cli.outputs import require_csv_name, require_not_an_input, require_writable
from elba.cli.reading import Reading, reads_recordings
from elba.text import printable


@reads_recordings
def convert(
    recording: Annotated[Path, typer.Argument(help="Any logger's file, or - for stdin.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The .csv or .csv.gz to write.")],
    *,
    reading: Reading,
) -> None:
    """Write another logger's file in Elba's own format, which then needs no options."""
    from elba.recordings.writer import write

    require_not_an_input(out, [recording, reading.options.get("board")])
    require_csv_name(out)
    require_writable(out)
    converted = reading.read(recording)
    write(converted, out)
    names = ", ".join(channel.name for channel in converted.channels)
    print(printable(f"Wrote {out}: {len(converted):,} rows of {names}"))
