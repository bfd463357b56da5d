"""One job for each recording, on all cores."""

import os
import signal
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_interrupted = False  # in a worker: it has had a Ctrl-C, so the jobs that are queued for it are not wanted


def map_on_cores(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, in order. The function, the items and the results must pickle."""
    jobs = list(items)
    workers = min(len(jobs), os.cpu_count() or 1, 61)  # 61: the most that Windows can wait on
    if workers <= 1:
        return [function(job) for job in jobs]
    with ProcessPoolExecutor(workers, initializer=_ignore_interrupts) as pool:
        return list(pool.map(partial(_interruptible, function), jobs))


def _ignore_interrupts() -> None:
    """Ctrl-C reaches every worker, and an idle one would answer with a traceback."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _interruptible(function: Callable[[Item], Result], job: Item) -> Result:
    global _interrupted
    if _interrupted:
        raise KeyboardInterrupt
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        return function(job)
    except KeyboardInterrupt:
        _interrupted = True
        raise
    finally:
        _ignore_interrupts()
