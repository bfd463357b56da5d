"""A progress bar for work that goes through several tasks, and its notes afterwards."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from elba.text import printable


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function of the task, the steps done and the steps in all. Only a terminal shows the bar."""
    from rich import progress
    from rich.console import Console

    columns = ("{task.description}", progress.BarColumn(), progress.MofNCompleteColumn())
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        line = bar.add_task("Starting", total=None)
        yield lambda task, done, total: bar.update(line, description=task, completed=done, total=total)


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(printable(note), file=sys.stderr)
