"""Ohms to ln R, without glitches. Gas scales the resistance, so its effect here is a plain offset."""

from elba_core.compat import const, micropython, ptr8, ptr32, words

# As in signals.py
_COUNT = const(0)
_ALARM = const(1)
_PERIOD_MS = const(2 * 16)
_SPAN_MS = const(3 * 16)
_LN_Q12 = const(4 * 16)
# As in channel.py
_SHORTED = const(3)
_RAILED = const(4)

_SLOW_MS = const(20_000)  # readings further apart than this are not held back for a median
_LN2_Q16 = const(45426)


@micropython.viper
def take(history: ptr32, signals: ptr32, faults: ptr8, ohms: ptr32) -> int:
    """Fills LN_Q12 with the median of three readings. A reading that is held back loses its span."""
    count = signals[_COUNT]
    for i in range(count):
        if signals[_SPAN_MS + i] == 0:
            # A reading that gas has driven into the rail keeps its last value for as long as the alarm lasts.
            if faults[i] != 0 and (signals[_ALARM] == 0 or (faults[i] != _RAILED and faults[i] != _SHORTED)):
                signals[_LN_Q12 + i] = 0
                history[i] = 0
            continue
        ohm = ohms[i]
        low = history[i]
        high = history[count + i]
        history[i] = ohm
        history[count + i] = low
        if (signals[_SPAN_MS + i] if low else signals[_PERIOD_MS + i]) > _SLOW_MS:
            history[count + i] = ohm
        elif low == 0 or high == 0:
            signals[_SPAN_MS + i] = 0  # the first readings are often a start-up spike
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
        signals[_LN_Q12 + i] = (octave * _LN2_Q16 + ((sum_q15 * f_q15) >> 14) + 8) >> 4
    return 0


def new_table(count: int) -> ptr32:
    return words(2 * count)
