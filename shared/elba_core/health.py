"""Whether a channel's readings can be believed. Names a fault once it has lasted."""

from elba_core import tuning
from elba_core.channel import FRESH, MAX_OHMS, NOT_DUE, OPEN, SHORTED, SILENT
from elba_core.compat import const, micropython, ptr8, ptr32
from elba_core.fixed import clamp

_MIN_OHMS = const(10)
_LOW_OHMS = const(200)  # between these two, any reading may be real
_HIGH_OHMS = const(20_000_000)
_LONGEST_MS = const(1 << 24)


@micropython.viper
def screen(spans_ms: ptr32, ohms: ptr32, status: ptr8, count: int, elapsed_ms: int) -> int:
    """Gives each reading its span. Returns a bit for each channel that needs `Health.examine` instead."""
    unusual = 0
    for i in range(count):
        spans_ms[i] = elapsed_ms
        if status[i] or ohms[i] < _LOW_OHMS or ohms[i] > _HIGH_OHMS:  # FRESH is 0
            unusual |= 1 << i
    return unusual


class Health:
    def __init__(self, period_ms: int) -> None:
        """Only our own firmware declares a period, and its first readings are those of a cold start."""
        self.period_ms = period_ms = min(period_ms, tuning.FROZEN_S * 1000)
        self.fault = 0
        self.waited_ms = 0  # since the last good reading
        self.skipped_ms = 0  # the same, without pauses of the whole recording
        self.usual_wait_ms = (period_ms or tuning.SLOWEST_PERIOD_S * 1000) + 2 * tuning.FAULT_MS
        self.bad_ms = 0
        self.last_ohm = 0
        self.ohm_before = 0
        self.liveliness = 0  # up for a zigzag or a fine step, and down for other changes
        self.still_s = 0
        self.may_rest_s = max(tuning.NEVER_MOVED_S, period_ms // 250) if period_ms else 0  # 0 for ever

    def examine(self, elapsed_ms: int, ohm: int, status: int, median_ohm: int) -> int:
        """The time that this reading stands for, or 0 if it is no good one."""
        if status == FRESH and not _LOW_OHMS <= ohm <= _HIGH_OHMS:
            status = _judge_extreme(ohm, median_ohm)
        waited_ms = self.waited_ms + elapsed_ms
        self.waited_ms = waited_ms = waited_ms if waited_ms < _LONGEST_MS else _LONGEST_MS
        if status == FRESH:
            self.usual_wait_ms = max(self.usual_wait_ms, self.skipped_ms)
            self.fault = self.waited_ms = self.skipped_ms = self.bad_ms = 0
            return waited_ms
        if status != NOT_DUE:
            self.bad_ms = min(self.bad_ms + elapsed_ms, _LONGEST_MS) if self.bad_ms else waited_ms
            if self.bad_ms >= tuning.FAULT_MS:
                self.fault = status
        elif not self.fault and self.skipped_ms < _LONGEST_MS:
            self.skipped_ms += elapsed_ms if elapsed_ms < tuning.FAULT_MS else tuning.FAULT_MS
            if self.skipped_ms > tuning.SILENT_WAITS * self.usual_wait_ms + 2 * tuning.FAULT_MS:
                self.fault = SILENT
        return 0

    def is_frozen(self, ohm: int, seconds: int) -> bool:
        """Looks at a good reading now and then."""
        self.usual_wait_ms -= self.usual_wait_ms >> 3
        last, before = self.last_ohm, self.ohm_before
        self.last_ohm, self.ohm_before = ohm, last
        if ohm == last:
            if self.still_s <= self.may_rest_s:
                self.still_s += min(seconds, tuning.SLOWEST_PERIOD_S)
            return 0 < self.may_rest_s <= self.still_s
        if last:
            is_fine = self.period_ms > 0 and abs(ohm - last) < ohm // tuning.FINE_STEPS
            is_zigzag = ohm != before and last != before and (ohm > last) != (last > before)
            self._note_motion(is_fine or (is_zigzag and not self.still_s))
        return False

    def _note_motion(self, is_lively: bool) -> None:
        noisy = 4 * tuning.NOISY_ZIGZAGS
        change = 4 if is_lively else -4 if self.still_s else -1
        self.liveliness = clamp(self.liveliness + change, 0, 2 * noisy)
        self.may_rest_s = tuning.FROZEN_S if self.liveliness >= noisy else 0
        self.still_s = 0


def _judge_extreme(ohm: int, median_ohm: int) -> int:
    """No gas moves a sensor a thousandfold between two readings, or to the ends of the range."""
    if ohm < 0 or ohm >= MAX_OHMS or 0 < median_ohm < ohm >> 10:
        return OPEN
    return SHORTED if ohm <= _MIN_OHMS or ohm < median_ohm >> 10 else FRESH
