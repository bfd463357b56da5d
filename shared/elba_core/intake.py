"""Ohms to ln R, without glitches. Gas scales the resistance, so on this scale its effect is a plain offset."""

from elba_core.compat import const, micropython, ptr8, ptr32, words

_SHORTED = const(3)  # as in channel.py
_RAILED = const(4)

_SLOW_MS = const(20_000)  # readings further apart than this are not held back for a median
_LN2_Q16 = const(45426)


@micropython.viper
def _take(
    ln_q12: ptr32, history: ptr32, span_ms: ptr32, ohms: ptr32, faults: ptr8, count: int, alarm: int
) -> int:
    for i in range(count):
        if span_ms[i] == 0:
            # A reading that gas has driven into the rail keeps its last value for as long as the alarm lasts.
            if faults[i] != 0 and (alarm == 0 or (faults[i] != _RAILED and faults[i] != _SHORTED)):
                ln_q12[i] = 0
                history[i] = 0
            continue
        ohm = ohms[i]
        low = history[i]
        high = history[count + i]
        history[i] = ohm
        history[count + i] = low
        if span_ms[i] > _SLOW_MS and low != 0:
            history[count + i] = ohm
        elif low == 0 or high == 0:
            span_ms[i] = 0  # the first readings are often a start-up spike
            continue
        else:
            if low > high:
                low = high
                high = history[count + i]
            if ohm < low:
                ohm = low
            elif ohm > high:
                ohm = high

        # ohm = (1 + f) * 2**octave, and a quartic gives ln(1 + f) within 0.0001.
        octave = 15
        while ohm >> 16:
            ohm >>= 1
            octave += 1
        while ohm < 1 << 15:
            ohm <<= 1
            octave -= 1
        f_q15 = ohm - (1 << 15)
        sum_q15 = 7395 - ((1925 * f_q15) >> 15)
        sum_q15 = 15443 - ((sum_q15 * f_q15) >> 15)
        sum_q15 = 32684 - ((sum_q15 * f_q15) >> 15)
        ln_q12[i] = (octave * _LN2_Q16 + ((sum_q15 * f_q15) >> 14) + 8) >> 4
    return 0


class Intake:
    STATE = ("ln_q12", "history")

    def __init__(self, count: int) -> None:
        self.count = count
        self.ln_q12 = words(count)  # the median of three readings; 0 while a channel is out
        self.history = words(2 * count)

    def take(self, ohms: ptr32, span_ms: ptr32, faults: ptr8, alarm: int) -> None:
        """Takes the readings whose span is not 0, and zeroes the span of those that it holds back."""
        _take(self.ln_q12, self.history, span_ms, ohms, faults, self.count, alarm)
