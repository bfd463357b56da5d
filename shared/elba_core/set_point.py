"""Whether one channel shows too much gas. No model has a say in this."""

from elba_core import tuning
from elba_core.fixed import HIGHEST


class SetPoint:
    def __init__(self) -> None:
        self.raised = False
        self.raise_below = 0
        self.release_above = HIGHEST
        self.crossed_ms = 0  # for how long the level has been beyond the one that applies

    def check(self, level: int, span_ms: int) -> bool:
        """True if that raised or released it."""
        if level > self.release_above if self.raised else level < self.raise_below:
            # Of the first reading beyond, only a slow one has stood for any time.
            self.crossed_ms += span_ms if self.crossed_ms or span_ms > tuning.SLOW_READING_MS else 1
            if self.crossed_ms > tuning.CONFIRM_MS:
                self.switch(not self.raised)
                return True
        else:
            self.crossed_ms = 0
        return False

    def switch(self, raised: bool) -> None:
        self.raised = raised
        self.crossed_ms = 0

    def place(self, raise_below: int, release_above: int) -> None:
        self.raise_below = raise_below
        self.release_above = release_above
