"""When an alarm is over.

A sensor's tail lasts many minutes and air wanders meanwhile, so the response need not return to zero.
It must be small enough for those two to explain, and well below any level at which gas has stood.
"""

from elba_core.compat import const, micropython, ptr8, ptr32, words

# As in signals.py
_ZERO = const(1 << 22)
_COUNT = const(0)
_CREEP_Q24 = const(4)
_RECOVERING = const(5)
_WARMED = const(6)
_DIRECTION = const(1 * 16)
_SMOOTH_Q24 = const(6 * 16)
_AIR_Q24 = const(7 * 16)
_TREND_Q12 = const(9 * 16)
_STEP_Q12 = const(12 * 16)
_LIMIT_Q12 = const(13 * 16)
_READY = const(14 * 16)
_HOME_Q12 = const(15 * 16)
_EXPECTED_Q12 = const(16 * 16)
# As in channel.py
_EITHER = const(0)
_FALLS = const(1)
_RISES = const(2)

_TAIL_Q12 = const(590)  # 0.14; more is gas, however strong the peak was
_FIRST_WANDER_Q12 = const(60)
_MOST_Q12 = const(2130)  # 0.52; just what clean air can differ by between days
_CROSSED_Q12 = const(330)
_BELOW_GAS_Q8 = const(154)  # 0.6 of the level at which it stood
_STANDING_MS = const(45_000)
_WARMING_MS = const(900_000)
_SHORTEST_MS = const(10_000)
_CONFIRM_MS = const(3_500)

# The table begins with what concerns the whole alarm ...
WANDER_Q24 = const(0)  # how far clean air may have moved since it began
_NOW_Q12 = const(1)  # the largest departure from air
_PEAK_Q12 = const(2)
_MEAN_Q20 = const(3)
_STANDING_Q20 = const(4)  # the level at which gas stands; 0 until it has been steady
_LOWEST_Q20 = const(5)  # what that may sink to
_AGE_MS = const(6)
_STEADY_MS = const(7)
_LOW_MS = const(8)
_TICK_MS = const(9)
_RESIDUE_Q12 = const(10)  # the tail of the alarm before, if that was only minutes ago
ROSE = const(11)  # some channel has clearly risen

# ... and then has one row for each channel.
_ROWS = const(12)
_SIDE = const(0)  # the way it has gone, as a direction
_LOW_Q12 = const(1)  # an alarm that began on the tail of another has two ideas of air,
_HIGH_Q24 = const(2)  # and anything between them will do
_WARMING_Q12 = const(3)  # how much warm-up raises the air's reading in 33 s
_ROW = const(4)


@micropython.viper
def begin(table: ptr32, signals: ptr32, unsure_q12: int, is_warming: int) -> int:
    """Starts an alarm whose reference may be off by `unsure_q12`, as the air of another day is."""
    residue = table[_PEAK_Q12] >> 3 if signals[_RECOVERING] else 0
    for at in range(_ROWS):
        table[at] = 0
    table[_RESIDUE_Q12] = residue
    table[WANDER_Q24] = unsure_q12 << 12
    table[_STANDING_Q20] = unsure_q12 * 427  # so that it ends there
    table[_LOWEST_Q20] = table[_STANDING_Q20]
    for i in range(signals[_COUNT]):
        at = _ROWS + i * _ROW
        air = signals[_AIR_Q24 + i] >> 12
        home = signals[_HOME_Q12 + i]
        side = signals[_DIRECTION + i]
        if signals[_READY + i] == 0:
            home = air
            if side != _RISES or signals[_EXPECTED_Q12 + i] == 0:
                side = _FALLS  # it may be warming up, and then its rise means nothing
        elif side == _EITHER and signals[_WARMED] == 0:
            side = _FALLS
        table[at + _SIDE] = side
        table[at + _LOW_Q12] = air if air < home else home
        table[at + _HIGH_Q24] = (air if air > home else home) << 12
        trend = (signals[_TREND_Q12 + i] - _ZERO) * is_warming
        table[at + _WARMING_Q12] = 0 if trend < 0 else trend if trend < 128 else 128
    return 0


@micropython.viper
def measure(table: ptr32, signals: ptr32) -> int:
    """The largest departure from air, beyond noise, Q12. A rise counts unless the channel fell first."""
    largest = 0
    for i in range(signals[_COUNT]):
        at = _ROWS + i * _ROW
        smooth = signals[_SMOOTH_Q24 + i]
        if smooth == 0 or table[at + _LOW_Q12] == 0:
            continue
        limit = signals[_LIMIT_Q12 + i]
        step = signals[_STEP_Q12 + i]
        size = table[at + _LOW_Q12] - (smooth >> 12)
        rise = (smooth - table[at + _HIGH_Q24]) >> 12
        if table[at + _SIDE] == _EITHER:
            if rise > 2 * limit + step:
                table[at + _SIDE] = _RISES
            elif size > limit + step:
                table[at + _SIDE] = _FALLS
        elif (
            table[at + _SIDE] == _FALLS
            and rise > 2 * limit + step + _CROSSED_Q12
            and table[_AGE_MS] < _WARMING_MS
            and signals[_DIRECTION + i] == _EITHER
            and signals[_READY + i] * signals[_WARMED] != 0
        ):
            # Recovery stops at the air, so an oxidiser has followed. It is judged by its own peak.
            table[at + _SIDE] = _RISES
            if table[_PEAK_Q12] >> 3 > table[_RESIDUE_Q12]:
                table[_RESIDUE_Q12] = table[_PEAK_Q12] >> 3
                table[_PEAK_Q12] = 0
                table[_STANDING_Q20] = 0
        if rise > size and table[at + _SIDE] == _RISES:
            size = rise
            if rise > 2 * limit + step:
                table[ROSE] = 1
        size -= (limit >> 2) + (step >> 1)
        if size > largest:
            largest = size if size < 1 << 15 else 1 << 15
    table[_NOW_Q12] = largest
    if largest > table[_PEAK_Q12]:
        table[_PEAK_Q12] = largest
    return largest


@micropython.viper
def age(table: ptr32, signals: ptr32, elapsed_ms: int) -> int:
    """Lets the air wander and warm, and follows the level at which gas stands."""
    ms = elapsed_ms if elapsed_ms < 16_000 else 16_000
    table[_TICK_MS] = ms
    wander = table[WANDER_Q24] + signals[_CREEP_Q24]
    table[WANDER_Q24] = wander if wander < _MOST_Q12 << 12 else _MOST_Q12 << 12
    if table[_AGE_MS] < _WARMING_MS:
        table[_AGE_MS] += ms
        for i in range(signals[_COUNT]):
            at = _ROWS + i * _ROW
            table[at + _HIGH_Q24] += (table[at + _WARMING_Q12] * ms) >> 3

    size = table[_NOW_Q12]
    change = size - (table[_MEAN_Q20] >> 8)
    table[_MEAN_Q20] += (change * (ms >> 2)) >> 4  # 16 s
    if 12 * (change if change > 0 else 0 - change) >= size:
        table[_STEADY_MS] = 0
    elif table[_STEADY_MS] < _STANDING_MS:
        table[_STEADY_MS] += ms
    is_steady = table[_STEADY_MS] >= _STANDING_MS

    standing = table[_STANDING_Q20]
    if standing:
        change = size - (standing >> 8)
        if change > standing >> 10:
            change = standing >> 10  # a plume on top can lift it only slowly
        is_gas = change < 0 and is_steady and size > _TAIL_Q12 + _TAIL_Q12 // 4
        standing += (change * (ms >> 2)) >> (7 if is_gas else 9)  # 2 or 9 minutes
        table[_STANDING_Q20] = standing if standing > table[_LOWEST_Q20] else table[_LOWEST_Q20]
    elif is_steady:
        table[_STANDING_Q20] = size << 8
        table[_LOWEST_Q20] = size * 85 if size < 3 * _TAIL_Q12 else _TAIL_Q12 << 8  # a third
    return 0


@micropython.viper
def is_over(table: ptr32, signals: ptr32, faults: ptr8) -> int:
    """Call once after each `age`."""
    size = table[_NOW_Q12]
    peak = table[_PEAK_Q12]
    tail = peak >> 3 if peak >> 3 > table[_RESIDUE_Q12] else table[_RESIDUE_Q12]
    if tail > _TAIL_Q12:
        tail = _TAIL_Q12
    gas = table[_STANDING_Q20] >> 8 if table[_STANDING_Q20] else peak
    if (
        size > tail + _FIRST_WANDER_Q12 + (table[WANDER_Q24] >> 12)
        or size > (gas * _BELOW_GAS_Q8) >> 8
        or size > _MOST_Q12
    ):
        table[_LOW_MS] = 0
        return 0
    for i in range(signals[_COUNT]):
        if signals[_AIR_Q24 + i] != 0 and signals[_SMOOTH_Q24 + i] == 0 and faults[i] == 0:
            return 0  # it may be in gas, and has given neither a reading nor a fault yet
    if table[_LOW_MS] < _CONFIRM_MS:
        table[_LOW_MS] += table[_TICK_MS]
    return 1 if table[_LOW_MS] >= _CONFIRM_MS and table[_AGE_MS] >= _SHORTEST_MS else 0


def new_table(count: int) -> ptr32:
    return words(_ROWS + count * _ROW)


def unsure_q12(table: ptr32) -> int:
    """How far past the references recovery may go on. In a long alarm, warm-up has gone unseen."""
    unseen_q12 = table[_PEAK_Q12] >> 1 if table[_AGE_MS] >= _WARMING_MS else 0
    return (table[WANDER_Q24] >> 12) + table[_RESIDUE_Q12] + unseen_q12


def has_risen(table: ptr32, channel: int) -> bool:
    """Whether this channel's rise is part of the alarm, rather than recovery."""
    return table[_ROWS + channel * _ROW + _SIDE] == _RISES
