"""From ohms to each channel's level: ln R without glitches, noise or climate.

Gas scales a resistance, so its effect on the level is a plain offset. A channel that gas raises is
mirrored, so that from here on gas is always a fall.
"""

from elba_core import tuning
from elba_core.compat import const, micropython, ptr8, ptr32, words

_MIRROR = const(24 << 24)  # above any ln R
_LN2_Q16 = const(45426)


@micropython.viper
def _take_medians(
    medians: ptr32, history: ptr32, untold_ms: ptr32, spans_ms: ptr32, ohms: ptr32, count: int, most_ms: int
) -> int:
    """`history` has each channel's last reading, and then the one before."""
    for i in range(count):
        if spans_ms[i]:
            untold_ms[i] += spans_ms[i]
            ohm = ohms[i]
            low = history[i]
            high = history[count + i]
            history[i] = ohm
            history[count + i] = low
            if low > high:
                low = high
                high = history[count + i]
            if spans_ms[i] > most_ms:
                medians[i] = ohm
            elif low:  # the first two readings are often a start-up spike
                medians[i] = low if ohm < low else high if ohm > high else ohm
    return 0


@micropython.viper
def _take_logarithms(ln_q12: ptr32, ohms: ptr32, count: int) -> int:
    """Within 0.0002. An ohm of 0 is no reading, and is left out."""
    for i in range(count):
        ohm = ohms[i]
        if ohm:
            # ohm = (1 + f) * 2**octave, and a quartic gives ln(1 + f).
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


@micropython.viper
def _smooth(
    levels: ptr32,
    ln_q12: ptr32,
    spans_ms: ptr32,
    mirrored: ptr8,
    count: int,
    add: int,
    flip: int,
    per_ms: int,
) -> int:
    """`add` and `flip` turn ln R into a level, on the two kinds of channel."""
    for i in range(count):
        if spans_ms[i] != 0 and ln_q12[i] != 0:
            goal = flip - (ln_q12[i] << 12) if mirrored[i] else (ln_q12[i] << 12) + add
            gain_q12 = (spans_ms[i] * per_ms) >> 4 if spans_ms[i] < 1 << 16 else 1 << 12
            level = levels[i]
            levels[i] = (
                level + ((goal - level) >> 12) * gain_q12 if level != 0 and gain_q12 < 1 << 12 else goal
            )
    return 0


class Intake:
    def __init__(self, mirrored: "list[bool]") -> None:
        self.count = count = len(mirrored)
        self.mirrored = bytearray(mirrored)
        self.history = words(2 * count)
        self.medians = words(count)  # in ohms
        self.ln_q12 = words(count)
        self.levels = words(count)  # 0 before the first
        self.untold_ms = words(count)  # the spans that `seconds` has yet to tell of
        self.per_ms = (1 << 16) // tuning.SMOOTHING_MS

    def take(self, ohms: ptr32, spans_ms: ptr32, correction: int, mirrored_correction: int) -> None:
        """Takes the readings whose span is not 0."""
        count, ln_q12, flip = self.count, self.ln_q12, _MIRROR + mirrored_correction
        _take_medians(self.medians, self.history, self.untold_ms, spans_ms, ohms, count, tuning.MEDIAN_MS)
        _take_logarithms(ln_q12, self.medians, count)
        _smooth(self.levels, ln_q12, spans_ms, self.mirrored, count, correction, flip, self.per_ms)

    def seconds(self, channel: int) -> int:
        """The whole seconds that its readings stand for, since the last call."""
        untold_ms = self.untold_ms[channel]
        self.untold_ms[channel] = untold_ms % 1000
        return untold_ms // 1000

    def ln_q12_of(self, channel: int, level: int, correction: int) -> int:
        """The ln R that gives this level; 0 for a level that is not known."""
        return level_of((level - correction) >> 12, self.mirrored[channel]) >> 12 if level > 0 else 0


def level_of(ln_q12: int, mirrored: int) -> int:
    """In the usual climate. 0 stays 0, for unknown."""
    return _MIRROR - (ln_q12 << 12) if mirrored and ln_q12 else ln_q12 << 12


def level_of_ohms(ohms: int, mirrored: int) -> int:
    table = words(1)
    table[0] = ohms
    _take_logarithms(table, table, 1)
    return level_of(table[0], mirrored)
