"""Takes humidity and temperature out of ln R, and says how far that can be trusted.

Both are held as the fall of ln R that they cause in a typical sensor: 0.0075 per %RH, 0.015 per degree.
Each channel learns its own multiple of either.
"""

from elba_core.compat import const, micropython, ptr32, words

# As in signals.py
_COUNT = const(0)
_BLUR_Q12 = const(2)
_DOUBT_Q12 = const(3)
_CREEP_Q24 = const(4)
_RECOVERING = const(5)
_LN_Q12 = const(4 * 16)
_INPUT_Q12 = const(5 * 16)

MAX_SLOPE_Q8 = const(768)
_TYPICAL_Q8 = const(256)
_OFFSET_Q20 = const(8 << 20)  # keeps the input positive
_DRIFT_Q12 = const(12)  # errors from changes slower than this are part of the wander
_PLAY_Q12 = const(160)  # and those from swings this small, as a thermostat makes, undo each other
_MOVING_Q12 = const(120)  # a step worth learning from: 4 %RH or 2 degrees

# The table has one part for humidity, then one for temperature ...
_MEASURED_Q12 = const(0)
_FELT_Q24 = const(1)  # as the sensors feel it, some seconds late
_RECENT_Q24 = const(2)  # as the fast reference remembers it
_PAST_Q24 = const(3)  # over the last minutes
_ANCHOR_Q12 = const(4)  # is dragged along behind that, with some play
_PART = const(5)

# ... and then one row for each channel.
ROWS = const(2 * _PART)
PER_RH_Q8 = const(0)
PER_TEMP_Q8 = const(1)
ADDED_Q20 = const(2)  # to ln R, to make the input
_PAST_LN_Q24 = const(3)
ROW = const(4)


@micropython.viper
def compensate(table: ptr32, signals: ptr32, temp_centi_c: int, rh_centi_pct: int, elapsed_ms: int) -> int:
    """Fills INPUT_Q12 and BLUR_Q12. An impossible climate, such as NO_CLIMATE, changes nothing."""
    if rh_centi_pct >= 0 and rh_centi_pct <= 11000:
        table[_MEASURED_Q12] = 1 + ((rh_centi_pct * 1258) >> 12)
    if temp_centi_c >= -5000 and temp_centi_c <= 12500:
        table[_PART + _MEASURED_Q12] = 1 + (((temp_centi_c + 5000) * 2517) >> 12)
    ms = elapsed_ms if elapsed_ms < 8192 else 8192
    blur = wetter = warmer = 0
    for at in range(0, ROWS, _PART):
        measured = table[at + _MEASURED_Q12]
        felt = table[at + _FELT_Q24]
        if felt == 0:
            felt = measured << 12
            table[at + _RECENT_Q24] = felt
            table[at + _PAST_Q24] = felt
            table[at + _ANCHOR_Q12] = measured
        before = felt >> 12
        felt += (measured - before) * (ms >> 1)  # 8 s
        table[at + _FELT_Q24] = felt
        felt >>= 12
        wetter = warmer  # the first part's change moves along when the second's comes
        warmer = felt - before
        recent = table[at + _RECENT_Q24] >> 12
        table[at + _RECENT_Q24] += (felt - recent) * (ms >> 3)  # 33 s
        ahead = (measured - recent if measured > recent else recent - measured) - 8  # less its own noise
        behind = felt - recent if felt > recent else recent - felt
        blur += ahead if ahead > behind else behind
    signals[_BLUR_Q12] = blur

    at = ROWS
    for i in range(signals[_COUNT]):
        # Adding up changes lets a slope be relearned without a jump in the input.
        added = table[at + ADDED_Q20] + wetter * table[at + PER_RH_Q8] + warmer * table[at + PER_TEMP_Q8]
        if added < 0 or added > 2 * _OFFSET_Q20:
            added = table[at + ADDED_Q20]
        table[at + ADDED_Q20] = added
        ln = signals[_LN_Q12 + i]
        signals[_INPUT_Q12 + i] = ln + (added >> 8) if ln else 0
        at += ROW
    return 0


@micropython.viper
def learn(table: ptr32, signals: ptr32, elapsed_ms: int, is_air: int) -> int:
    """Fills DOUBT_Q12 and CREEP_Q24, and learns the slopes from how ln R and the climate have moved."""
    gain = elapsed_ms >> 5 if elapsed_ms < 1 << 16 else 2048  # 131 s
    wetter = warmer = moved = lasting = 0
    for at in range(0, ROWS, _PART):
        past = table[at + _PAST_Q24] >> 12
        wetter = warmer
        warmer = (table[at + _FELT_Q24] >> 12) - past
        table[at + _PAST_Q24] += warmer * gain
        size = warmer if warmer > 0 else 0 - warmer
        moved += size
        play = past - table[at + _ANCHOR_Q12]
        if play >= _PLAY_Q12 or play + _PLAY_Q12 <= 0:
            table[at + _ANCHOR_Q12] = past - _PLAY_Q12 if play > 0 else past + _PLAY_Q12
            lasting += size
    signals[_DOUBT_Q12] = ((moved - _DRIFT_Q12) * 7) >> 3 if moved > _DRIFT_Q12 else 0
    creep = (elapsed_ms * 21) >> 6  # air wanders by up to 0.07 an hour
    signals[_CREEP_Q24] = creep + (lasting - _DRIFT_Q12) * gain if lasting > _DRIFT_Q12 else creep

    # Normalised least mean squares; a power of two stands in for the squared size of the move.
    shift = 1
    while (wetter * wetter + warmer * warmer + 40_000) >> (shift + 12):
        shift += 1
    at = ROWS
    for i in range(signals[_COUNT]):
        ln = signals[_LN_Q12 + i]
        expected = ln + ((wetter * table[at + PER_RH_Q8] + warmer * table[at + PER_TEMP_Q8]) >> 8)
        error = expected - (table[at + _PAST_LN_Q24] >> 12)
        if is_air == 0 or signals[_RECOVERING] != 0 or ln == 0 or error < -1024 or error > 1024:
            # Gas, a fault or a cold sensor has moved it. Start afresh, as if the slopes were right.
            table[at + _PAST_LN_Q24] = expected << 12 if expected > 0 else 0
        elif moved > _MOVING_Q12:
            error = (error * (gain if gain < 256 else 256)) >> 4
            for which in range(2):
                slope = table[at + which] - (
                    (((error * (warmer if which else wetter)) >> (shift + 9)) + 1) >> 1
                )
                if slope >= 0 and slope <= MAX_SLOPE_Q8:
                    table[at + which] = slope
        table[at + _PAST_LN_Q24] += (ln - (table[at + _PAST_LN_Q24] >> 12)) * gain
        at += ROW
    return 0


def new_table(count: int) -> ptr32:
    table = words(ROWS + count * ROW)
    for at in range(ROWS, len(table), ROW):
        table[at + PER_RH_Q8] = table[at + PER_TEMP_Q8] = _TYPICAL_Q8
        table[at + ADDED_Q20] = _OFFSET_Q20
    return table


def added_q12(table: ptr32, channel: int) -> int:
    """What to take from a level of the input to have ln R in the present climate."""
    return table[ROWS + channel * ROW + ADDED_Q20] >> 8
