import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from elba.cli.port import PortOption
from elba.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress


def flash(
    board: Annotated[str, typer.Option("--board", "-b", help="A name from `elba boards`, or your own file.")],
    port: PortOption = None,
    image: Annotated[Path | None, typer.Option(help="Install this MicroPython .bin first.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Erase for MicroPython without asking.")] = False,
) -> None:
    """Put the firmware on a board, and MicroPython too if it needs that."""
    from elba import boards
    from elba.cli.doctor import report
    from elba.link import flashing

    operator = _Operator(yes)
    try:
        findings = flashing.flash(boards.load(board), port, operator, image)
    finally:
        operator.end_bar()
    report([finding for finding in findings if finding.advice], "the firmware runs, but its self-test failed")
    print("Self-test passed. Keep the device in clean air while it warms up, and watch it: elba monitor")


class _Operator:
    def __init__(self, yes: bool) -> None:
        self._yes = yes
        self._bar: Progress | None = None

    def say(self, text: str) -> None:
        self.end_bar()
        print(printable(text), flush=True)

    def progress(self, sent: int, total: int) -> None:
        from rich.console import Console
        from rich.progress import Progress

        if self._bar is None:
            console = Console(file=sys.stdout)  # the real one, which is swapped out while mpremote talks
            self._bar = Progress(console=console, transient=True, redirect_stdout=False)
            self._bar.add_task("Copying")
            if self._bar.console.is_terminal:
                self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=sent, total=total)

    def end_bar(self) -> None:
        if self._bar and self._bar.live.is_started:
            self._bar.stop()
        self._bar = None

    def confirm(self, question: str) -> bool:
        try:
            return self._yes or input(f"{printable(question)} [y/N] ").strip().lower() in ("y", "yes")
        except EOFError:
            print()
            return False
