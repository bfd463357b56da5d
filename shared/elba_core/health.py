"""Whether a channel's readings can be believed. Names a fault once it has lasted."""

from elba_core import tuning
from elba_core.channel import FRESH, FROZEN, MAX_OHMS, NOT_DUE, OPEN, SHORTED, SILENT
from elba_core.compat import const

_MIN_OHMS = const(10)
_LOW_OHMS = const(200)  # between these two, any reading may be real
_HIGH_OHMS = const(20_000_000)
_LONGEST_MS = const(1 << 24)


class Health:
    def __init__(self, period_ms: int) -> None:
        """Only our own firmware declares a period, and its first readings are those of a cold start."""
        period_ms = min(period_ms, tuning.FROZEN_MS)
        self.fault = 0
        self.last_ohm = 0
        self.ohm_before = 0
        self.liveliness = 0  # up by four for a zigzag, down by one for any other change
        self.still_ms = 0
        self.may_rest_ms = max(tuning.NEVER_MOVED_MS, 4 * period_ms) if period_ms else _LONGEST_MS
        self.waited_ms = 0  # since the last good reading
        self.skipped_ms = 0  # the same, without pauses of the whole recording
        self.usual_wait_ms = (period_ms or tuning.SLOWEST_PERIOD_MS) + 2 * tuning.FAULT_MS
        self.bad_ms = 0

    def check(self, elapsed_ms: int, ohm: int, status: int) -> int:
        """The time that this reading stands for, or 0 if there is no good one."""
        if status == FRESH and not _LOW_OHMS <= ohm <= _HIGH_OHMS:
            status = self._judge_extreme(ohm)
        if status != FRESH:
            self._miss(elapsed_ms, status)
            return 0
        if self.waited_ms:
            elapsed_ms = self._end_wait(elapsed_ms)
        self.usual_wait_ms -= self.usual_wait_ms >> 4
        self.fault = self._judge_motion(elapsed_ms, ohm)
        return 0 if self.fault else elapsed_ms

    def _judge_extreme(self, ohm: int) -> int:
        """No gas moves a sensor a thousandfold between two readings, or to the ends of the range."""
        last, before = self.last_ohm, self.ohm_before
        if ohm < 0 or ohm >= MAX_OHMS or (before and ohm >> 10 > max(last, before)):
            return OPEN
        return SHORTED if ohm <= _MIN_OHMS or ohm < min(last, before) >> 10 else FRESH

    def _judge_motion(self, span_ms: int, ohm: int) -> int:
        last, before = self.last_ohm, self.ohm_before
        self.ohm_before = last
        if ohm == last:
            if self.still_ms >= self.may_rest_ms:
                return FROZEN
            if self.may_rest_ms < _LONGEST_MS:
                self.still_ms += min(span_ms, tuning.SLOWEST_PERIOD_MS)
            return 0
        self.last_ohm = ohm
        if last:
            self._note_motion(ohm != before and last != before and (ohm > last) != (last > before))
        return 0

    def _note_motion(self, is_zigzag: bool) -> None:
        noisy = 4 * tuning.NOISY_ZIGZAGS
        if is_zigzag and self.liveliness < 2 * noisy:
            self.liveliness += 4
        elif self.liveliness:
            self.liveliness -= 1
        self.may_rest_ms = tuning.FROZEN_MS if self.liveliness >= noisy else _LONGEST_MS
        self.still_ms = 0

    def _miss(self, elapsed_ms: int, status: int) -> None:
        self.waited_ms = min(self.waited_ms + elapsed_ms, _LONGEST_MS)
        if status != NOT_DUE:
            self.bad_ms = min(self.bad_ms + elapsed_ms if self.bad_ms else self.waited_ms, _LONGEST_MS)
            if self.bad_ms >= tuning.FAULT_MS:
                self.fault = status
        elif not self.fault and self.skipped_ms < _LONGEST_MS:
            self.skipped_ms += min(elapsed_ms, tuning.FAULT_MS)
            if self.skipped_ms > tuning.SILENT_WAITS * self.usual_wait_ms + 2 * tuning.FAULT_MS:
                self.fault = SILENT

    def _end_wait(self, elapsed_ms: int) -> int:
        span_ms = min(self.waited_ms + elapsed_ms, _LONGEST_MS)
        self.usual_wait_ms = max(self.usual_wait_ms, self.skipped_ms)
        self.waited_ms = self.skipped_ms = self.bad_ms = 0
        return span_ms
