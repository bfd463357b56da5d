from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from elba.cli.port import PortOption
from elba.errors import ElbaError
from elba.text import printable

if TYPE_CHECKING:
    from elba.link.doctor import Finding


def doctor(
    port: PortOption = None,
    board: Annotated[
        str | None, typer.Option("--board", "-b", help="Your own board file, for advice on its wiring.")
    ] = None,
) -> None:
    """Check the port, versions, wiring and each sensor, and say what to do."""
    from elba import boards
    from elba.link.doctor import examine

    report(examine(port, boards.load(board) if board else None), "the device needs attention; see above")
    print("All is well.")


def report(findings: "Iterable[Finding]", failure: str) -> None:
    """Prints each finding, and raises `failure` if any of them is a problem."""
    from textwrap import fill

    well = True
    for finding in findings:
        well = well and not finding.advice
        mark = "FAIL" if finding.advice else "note" if finding.is_note else "ok"
        print(printable(f"{mark:4}  {finding.subject:12} {finding.text}"))
        if finding.advice:
            print(fill(printable(finding.advice), 100, initial_indent=" " * 19, subsequent_indent=" " * 19))
    if not well:
        raise ElbaError(failure)
