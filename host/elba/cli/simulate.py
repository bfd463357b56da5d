"""`elba simulate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from elba.cli.outputs import require_csv_name, require_writable
from elba.errors import InputError
from elba.text import printable

if TYPE_CHECKING:
    from elba.simulation.scene import Case


def simulate(
    family: Annotated[
        str | None, typer.Argument(help="What happens, such as walk. Without it, they are listed.")
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="The .csv or .csv.gz to write.")] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Each gives other sensors and gas.")] = 1,
) -> None:
    """Write a labelled recording of simulated sensors, to try the other commands on."""
    from elba.recordings.source import duration
    from elba.simulation.cases import FAMILIES, draw_with_siren
    from elba.views.columns import aligned

    if family is None and out is None:
        print(*aligned([[name, build.__doc__ or ""] for name, build in FAMILIES.items()], left=2), sep="\n")
        return
    if family is None or out is None:
        raise InputError("name a family and a file, as in: elba simulate walk --out walk.csv")
    require_csv_name(out)
    require_writable(out)
    case = draw_with_siren(family, seed)
    _write(case, out)
    recording = case.recording
    names = ", ".join(channel.name for channel in recording.channels)
    print(printable(f"Wrote {out}: {len(recording):,} rows of {names}, {duration(recording.time_s[-1])}"))


def _write(case: "Case", out: Path) -> None:
    """The recording, with the siren's truth as one more column."""
    from tempfile import TemporaryDirectory

    from elba.recordings.files import replacing
    from elba.recordings.writer import write

    with TemporaryDirectory() as folder:
        plain = Path(folder, "plain.csv")
        write(case.recording, plain)
        with plain.open(encoding="utf-8") as lines, replacing(out) as file:
            for line, siren in zip(lines, ["siren", *case.siren], strict=True):
                file.write(f"{line.rstrip()},{siren}\n")
