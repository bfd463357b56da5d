"""The bout detector (Fan et al. 2022, section 2.2.3), on each channel and on the two distances.

A bout is a stretch in which a smoothed signal's slope grows; its amplitude is by how much. Low-pass
stages in a row stand in for the Gaussian kernel: they approach its shape, and need no future readings.
"""

from elba_core.compat import const, micropython, ptr32, words

# As in signals.py
_COUNT = const(0)
_SIZE_Q6 = const(19 * 16)
# As in states.py
_THRESHOLD_Q8 = const(256)

AMPLITUDE_Q6 = const(8)  # of a bout that counts, in limits per time constant
_PER_AMPLITUDE_Q8 = const((1 << 12) // AMPLITUDE_Q6)
_MOST_Q8 = const(512)  # one source cannot outvote the others
_BOUT_Q20 = const(960_000)  # what one adds to a count that fades in 65.5 s, to make it a count per minute

# The table begins with what concerns all sources ...
PER_MINUTE_Q20 = const(0)
_IN_BOUT = const(1)
_PER_SOURCE_Q12 = const(2)

# ... and then has one row for each.
_ROWS = const(3)
_ONCE_Q18 = const(0)
_TWICE_Q18 = const(1)
_SLOPE_Q10 = const(2)
_START_Q10 = const(3)
_HEIGHT_Q8 = const(4)  # the last bout against the threshold, fading
_ROW = const(5)


@micropython.viper
def score_q8(table: ptr32, signals: ptr32, gaussian_q8: int, mahalanobis_q8: int, elapsed_ms: int) -> int:
    """The sources' mean bout: 1.0 if all just have one, or half of them have a clear one."""
    count = signals[_COUNT]
    gain_q8 = (elapsed_ms + 4) >> 3 if elapsed_ms < 1024 else 128  # 2 s
    fade = elapsed_ms >> 3  # a threshold's worth in 2 s
    total = 0
    at = _ROWS
    for i in range(count + 2):
        source = signals[_SIZE_Q6 + i] if i < count else (gaussian_q8 if i == count else mahalanobis_q8) >> 2
        once = table[at + _ONCE_Q18]
        once += ((source << 4) - (once >> 8)) * gain_q8
        twice = table[at + _TWICE_Q18]
        slope = (once >> 8) - (twice >> 8)
        table[at + _ONCE_Q18] = once
        table[at + _TWICE_Q18] = twice + slope * gain_q8
        if slope < 0:
            slope = 0  # recovery that slows down is no bout
        height = table[at + _HEIGHT_Q8] - fade
        if slope > table[at + _SLOPE_Q10]:
            amplitude = ((slope - table[at + _START_Q10]) * (_PER_AMPLITUDE_Q8 >> 2)) >> 6
            if amplitude > height:
                height = amplitude if amplitude < _MOST_Q8 else _MOST_Q8
        else:
            table[at + _START_Q10] = slope
        table[at + _SLOPE_Q10] = slope
        if height < 0:
            height = 0
        table[at + _HEIGHT_Q8] = height
        total += height
        at += _ROW

    score = (total * table[_PER_SOURCE_Q12]) >> 12
    rate = table[PER_MINUTE_Q20]
    if score < 192:
        table[_IN_BOUT] = 0
    elif score >= _THRESHOLD_Q8 and table[_IN_BOUT] == 0:
        table[_IN_BOUT] = 1
        rate += _BOUT_Q20 if rate < 98 << 20 else 0
    if rate:
        table[PER_MINUTE_Q20] = (
            rate - (rate >> 16) * elapsed_ms if elapsed_ms < 1 << 16 and rate >> 16 != 0 else 0
        )
    return score


@micropython.viper
def come_to_rest(table: ptr32, count: int) -> int:
    """When the evidence is dropped, its fall must not hide the next bout."""
    for at in range(_ROWS, _ROWS + (count + 2) * _ROW):
        table[at] = 0
    return 0


def new_table(count: int) -> ptr32:
    table = words(_ROWS + (count + 2) * _ROW)
    table[_PER_SOURCE_Q12] = 4096 // (count + 2) + 1
    return table
