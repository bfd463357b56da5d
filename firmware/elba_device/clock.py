"""MicroPython's ticks, typed as the integers that they are. They wrap: compare them with `ticks_diff`."""

from elba_core.compat import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:

    def sleep_ms(ms: int) -> None: ...
    def ticks_add(ticks: int, delta_ms: int) -> int: ...
    def ticks_diff(end: int, start: int) -> int: ...
    def ticks_ms() -> int: ...

else:
    from time import sleep_ms, ticks_add, ticks_diff, ticks_ms  # noqa: F401
