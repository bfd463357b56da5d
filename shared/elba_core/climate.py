"""Takes humidity and temperature out of ln R, and says how far that can be trusted.

Both are held as the fall of ln R that they cause in a typical sensor: 0.0075 per %RH, 0.015 per degree.
Each channel learns its own multiple of either.
"""

from elba_core.compat import const, micropython, ptr32, words
from elba_core.fixed import clamp

_NO_CLIMATE = const(-32768)  # as in states.py
TYPICAL_Q8 = const(256)
MAX_SLOPE_Q8 = const(768)

_ZERO = const(1 << 14)
_OFFSET_ZERO_Q20 = const(8 << 20)
_DRIFT_Q12 = const(12)  # errors from changes slower than this are part of the wander
_MOVING_Q12 = const(120)  # a climate step worth learning from: 4 %RH or 2 degrees

# One row for humidity, then one for temperature.
_FELT_Q24 = const(0)  # as the sensors feel it, some seconds late
_RECENT_Q24 = const(1)  # as the fast reference remembers it
_PAST_Q24 = const(2)  # over the last minutes
_MEASURED_Q12 = const(3)
_CHANGE_Q12 = const(4)  # of what is felt, in this step
_ROW = const(5)


@micropython.viper
def _feel(rows: ptr32, rh_centi_pct: int, temp_centi_c: int, elapsed_ms: int) -> int:
    if rh_centi_pct >= 0 and rh_centi_pct <= 11000:
        rows[_MEASURED_Q12] = 1 + ((rh_centi_pct * 1258) >> 12)
    if temp_centi_c >= -5000 and temp_centi_c <= 12500:
        rows[_ROW + _MEASURED_Q12] = 1 + (((temp_centi_c + 5000) * 2517) >> 12)
    felt_gain = elapsed_ms >> 1 if elapsed_ms < 8192 else 4096  # 8 s
    recent_gain = elapsed_ms >> 3 if elapsed_ms < 8192 else 1024  # 33 s
    blur_q12 = 0
    for at in range(0, 2 * _ROW, _ROW):
        measured = rows[at + _MEASURED_Q12]
        if rows[at + _FELT_Q24] == 0:
            rows[at + _FELT_Q24] = measured << 12
            rows[at + _RECENT_Q24] = measured << 12
            rows[at + _PAST_Q24] = measured << 12
        before = rows[at + _FELT_Q24] >> 12
        rows[at + _FELT_Q24] += (measured - before) * felt_gain
        felt = rows[at + _FELT_Q24] >> 12
        rows[at + _CHANGE_Q12] = _ZERO + felt - before
        recent = rows[at + _RECENT_Q24] >> 12
        rows[at + _RECENT_Q24] += (felt - recent) * recent_gain
        ahead = measured - recent if measured > recent else recent - measured
        behind = felt - recent if felt > recent else recent - felt
        ahead -= 8  # the climate sensor's own noise
        blur_q12 += ahead if ahead > behind else behind
    return blur_q12


@micropython.viper
def _compensate(
    signal_q12: ptr32, offset_q20: ptr32, ln_q12: ptr32, slopes_q8: ptr32, rows: ptr32, count: int
) -> int:
    wetter = rows[_CHANGE_Q12] - _ZERO
    warmer = rows[_ROW + _CHANGE_Q12] - _ZERO
    for i in range(count):
        # Adding up changes lets a slope be relearned without a jump in the signal.
        offset = offset_q20[i] + wetter * slopes_q8[i] + warmer * slopes_q8[count + i]
        if offset > 256 and offset < 2 * _OFFSET_ZERO_Q20:
            offset_q20[i] = offset
        signal_q12[i] = ln_q12[i] + (offset_q20[i] >> 8) if ln_q12[i] else 0
    return 0


@micropython.viper
def _learn(
    slopes_q8: ptr32,
    past_q24: ptr32,
    ln_q12: ptr32,
    count: int,
    gain: int,
    wetter: int,
    warmer: int,
    rate_q12: int,
) -> int:
    """Normalised least mean squares, on how far ln R and the climate have moved in the last minutes."""
    for i in range(count):
        expected_fall = (wetter * slopes_q8[i] + warmer * slopes_q8[count + i]) >> 8
        error = ln_q12[i] - (past_q24[i] >> 12) + expected_fall
        if rate_q12 < 0 or error < -1024 or error > 1024:
            # Gas, a fault or a cold sensor has moved it. Start afresh, as if the slopes were right.
            past = ln_q12[i] + expected_fall
            past_q24[i] = past << 12 if past > 0 else 0
            error = 0
        past_q24[i] += (ln_q12[i] - (past_q24[i] >> 12)) * gain
        if rate_q12 > 0 and ln_q12[i] != 0:
            error = (error * rate_q12) >> 8
            for which in range(2):
                at = which * count + i
                slope = slopes_q8[at] - ((error * (warmer if which else wetter) + 2048) >> 12)
                if slope >= 0 and slope <= MAX_SLOPE_Q8:
                    slopes_q8[at] = slope
    return 0


class Climate:
    STATE = ("rows", "signal_q12", "offset_q20", "slopes_q8", "past_q24", "doubt_q12")

    def __init__(self, count: int) -> None:
        self.count = count
        self.rows = words(2 * _ROW)
        self.signal_q12 = words(count)  # ln R plus the offset; 0 while a channel is out
        self.offset_q20 = words(count)
        self.slopes_q8 = words(2 * count)  # for humidity, then for temperature
        self.past_q24 = words(count)
        self.doubt_q12 = 0  # how much of the last minutes' change of signal may be climate
        for i in range(count):
            self.offset_q20[i] = _OFFSET_ZERO_Q20
            self.slopes_q8[i] = self.slopes_q8[count + i] = TYPICAL_Q8

    def compensate(self, ln_q12: ptr32, temp_centi_c: int, rh_centi_pct: int, elapsed_ms: int) -> int:
        """Fills `signal_q12`. Returns how much of the last half minute's change may be climate, Q12."""
        blur_q12 = _feel(self.rows, rh_centi_pct, temp_centi_c, elapsed_ms)
        _compensate(self.signal_q12, self.offset_q20, ln_q12, self.slopes_q8, self.rows, self.count)
        return blur_q12

    def tick(self, ln_q12: ptr32, elapsed_ms: int, calm: bool) -> int:
        """Learns the slopes if the air is `calm`. Returns the doubt that has become permanent, Q24."""
        gain = min(elapsed_ms >> 5, 2048)  # 131 s
        wetter = self._catch_up(0, gain)
        warmer = self._catch_up(_ROW, gain)
        moved = abs(wetter) + abs(warmer)
        rate_q12 = 0 if calm else -1
        if calm and moved > _MOVING_Q12:
            rate_q12 = (min(3 * gain, 1024) << 16) // (wetter * wetter + warmer * warmer + 40_000)
        _learn(self.slopes_q8, self.past_q24, ln_q12, self.count, gain, wetter, warmer, rate_q12)
        self.doubt_q12 = (max(moved - _DRIFT_Q12, 0) * 7) >> 3
        return self.doubt_q12 * gain

    def _catch_up(self, at: int, gain: int) -> int:
        moved = (self.rows[at + _FELT_Q24] >> 12) - (self.rows[at + _PAST_Q24] >> 12)
        self.rows[at + _PAST_Q24] += moved * gain
        return clamp(moved, -4096, 4096)

    def offset_q12(self, channel: int) -> int:
        """What to take from a level of the signal to have ln R in the present climate."""
        return self.offset_q20[channel] >> 8
