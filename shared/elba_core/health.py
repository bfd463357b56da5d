"""Which channels can be believed. Names a fault once it has lasted, and finds silent and frozen sensors."""

from elba_core.channel import Channel
from elba_core.compat import TYPE_CHECKING, const, micropython, ptr8, ptr32, words

if TYPE_CHECKING:
    from collections.abc import Sequence

# As in signals.py
_COUNT = const(0)
_SPAN_MS = const(3 * 16)
# As in channel.py
_MAX_OHMS = const(1_000_000_000)
_FRESH = const(0)
_NOT_DUE = const(1)
_OPEN = const(2)
_SHORTED = const(3)
_SILENT = const(6)
_FROZEN = const(7)

_MIN_OHMS = const(10)
_LOW_OHMS = const(200)  # between these two, any reading may be real
_HIGH_OHMS = const(20_000_000)
_DEBOUNCE_MS = const(2000)  # one bad reading is not worth a fault
_FROZEN_MS = const(600_000)
_LONGEST_MS = const(100_000_000)
_UNKNOWN_PERIOD_MS = const(150_000)  # the slowest heater cycle in use, the MQ-7's
_NOISY = const(16)  # liveliness from which a constant reading cannot be real

# One row for each channel.
_LAST_OHM = const(0)
_BEFORE_OHM = const(1)
_LIVELINESS = const(2)
_STILL_MS = const(3)  # since the reading last changed
_WAITED_MS = const(4)  # since the last good reading
_SKIPPED_MS = const(5)  # the same, but without pauses of the whole recording
_USUAL_MS = const(6)  # the longest such wait, lately
_BAD_MS = const(7)
_ROW = const(8)


@micropython.viper
def check(rows: ptr32, signals: ptr32, faults: ptr8, ohms: ptr32, status: ptr8, elapsed_ms: int) -> int:
    """Fills `faults` and SPAN_MS. Returns a bit for each channel that has a named fault."""
    faulty = 0
    at = 0
    for i in range(signals[_COUNT]):
        waited_ms = rows[at + _WAITED_MS] + elapsed_ms
        found = status[i]
        ohm = ohms[i]
        last = rows[at + _LAST_OHM]
        before = rows[at + _BEFORE_OHM]
        if (ohm < _LOW_OHMS or ohm > _HIGH_OHMS) and found == _FRESH:
            # No gas moves a sensor a thousandfold between two readings, or to the ends of the range.
            if ohm < 0 or ohm >= _MAX_OHMS or (before != 0 and ohm >> 10 > last | before):
                found = _OPEN
            elif ohm <= _MIN_OHMS or (ohm < last >> 10 and ohm < before >> 10):
                found = _SHORTED
        if found == _FRESH:
            fault = 0
            if ohm != last:
                # Noise zigzags over three values. A coarse converter only toggles, and may well rest.
                lively = rows[at + _LIVELINESS]
                if ohm != before and last != before and (ohm - last) ^ (last - before) < 0:
                    if lively < 2 * _NOISY:
                        rows[at + _LIVELINESS] = lively + 4
                elif lively:
                    rows[at + _LIVELINESS] = lively - 1
                rows[at + _LAST_OHM] = ohm
                rows[at + _STILL_MS] = 0
            elif rows[at + _STILL_MS] < _FROZEN_MS:
                rows[at + _STILL_MS] += waited_ms if waited_ms < _UNKNOWN_PERIOD_MS else _UNKNOWN_PERIOD_MS
            elif rows[at + _LIVELINESS] >= _NOISY:
                fault = _FROZEN
            rows[at + _BEFORE_OHM] = last
            usual_ms = (rows[at + _USUAL_MS] * 15) >> 4
            if waited_ms != elapsed_ms:
                if rows[at + _SKIPPED_MS] > usual_ms:
                    usual_ms = rows[at + _SKIPPED_MS]
                rows[at + _WAITED_MS] = 0
                rows[at + _SKIPPED_MS] = 0
                rows[at + _BAD_MS] = 0
            rows[at + _USUAL_MS] = usual_ms
            signals[_SPAN_MS + i] = 0 if fault else waited_ms
        else:
            fault = faults[i]
            if waited_ms < _LONGEST_MS:
                rows[at + _WAITED_MS] = waited_ms
            if found != _NOT_DUE:
                if rows[at + _BAD_MS] < _DEBOUNCE_MS:
                    rows[at + _BAD_MS] += waited_ms if rows[at + _BAD_MS] == 0 else elapsed_ms
                if rows[at + _BAD_MS] >= _DEBOUNCE_MS:
                    fault = found
            elif fault == 0 and rows[at + _SKIPPED_MS] < _FROZEN_MS * 6:
                rows[at + _SKIPPED_MS] += elapsed_ms if elapsed_ms < _DEBOUNCE_MS else _DEBOUNCE_MS
                if rows[at + _SKIPPED_MS] > 4 * rows[at + _USUAL_MS] + 2 * _DEBOUNCE_MS:
                    fault = _SILENT
            signals[_SPAN_MS + i] = 0
        faults[i] = fault
        if fault:
            faulty |= 1 << i
        at += _ROW
    return faulty


def new_table(channels: "Sequence[Channel]") -> ptr32:
    rows = words(_ROW * len(channels))
    for i, channel in enumerate(channels):
        period_ms = min(channel.period_ms, _FROZEN_MS) or _UNKNOWN_PERIOD_MS
        rows[i * _ROW + _USUAL_MS] = period_ms + 2 * _DEBOUNCE_MS  # heaters come up first
    return rows
