"""What the models are fed: each channel's departure from clean air, in units of its own limit.

Whatever has an innocent cause is taken off first: a converter's step, a change of climate, warm-up,
and recovery from the last gas. Where the slow references have the stronger evidence, that stands instead.
"""

from elba_core.compat import const, micropython, ptr32, words

# As in signals.py
_ZERO = const(1 << 22)
_COUNT = const(0)
_ALARM = const(1)
_BLUR_Q12 = const(2)
_DOUBT_Q12 = const(3)
_RECOVERING = const(5)
_WARMED = const(6)
_DIRECTION = const(1 * 16)
_PERIOD_MS = const(2 * 16)
_SMOOTH_Q24 = const(6 * 16)
_AIR_Q24 = const(7 * 16)
_RESPONSE_Q12 = const(8 * 16)
_TREND_Q12 = const(9 * 16)
_SCATTER_Q16 = const(11 * 16)
_STEP_Q12 = const(12 * 16)
_LIMIT_Q12 = const(13 * 16)
_READY = const(14 * 16)
_HOME_Q12 = const(15 * 16)
_LASTING_Q8 = const(17 * 16)
_Z_Q8 = const(18 * 16)
_SIZE_Q6 = const(19 * 16)
_IS_READY = const(1)
# As in channel.py
_EITHER = const(0)
_FALLS = const(1)

_MOST_Q8 = const(2047)
_SHUT = const(1 << 19)  # a margin that nothing passes
_WANDER_Q12 = const(40)  # the steepest trend of clean air: 0.01 in half a minute
_SLOW_PERIOD_MS = const(8192)  # a channel read less often remembers a climate step for minutes

# One row for each channel.
_FALL_MARGIN_Q12 = const(0)
_RISE_MARGIN_Q12 = const(1)
_FALL_SLACK_Q20 = const(2)  # recovery still to come
_RISE_SLACK_Q20 = const(3)
_PER_LIMIT_Q16 = const(4)
_CEILING_Q24 = const(5)  # cleaner air that the channel has known; a rise up to there is no oxidiser
_SINKING_Q24 = const(6)  # the trend of the last minutes, either way
_RISING_Q20 = const(7)
_ROW = const(8)


@micropython.viper
def weigh(rows: ptr32, signals: ptr32) -> int:
    """Fills Z_Q8 and SIZE_Q6. Returns the bits by which Z_Q8 is shifted down."""
    blur = signals[_BLUR_Q12]
    largest = 0
    at = 0
    for i in range(signals[_COUNT]):
        response = signals[_RESPONSE_Q12 + i] - _ZERO
        if response < 0:
            size = 0 - response - rows[at + _FALL_MARGIN_Q12] - blur
        else:
            size = response - rows[at + _RISE_MARGIN_Q12] - blur
        size = (size * rows[at + _PER_LIMIT_Q16]) >> 8 if size > 0 else 0
        lasting = signals[_LASTING_Q8 + i] - _ZERO
        if lasting > size or lasting + size < 0:
            response = lasting
            size = lasting if lasting > 0 else 0 - lasting
        signals[_SIZE_Q6 + i] = size >> 2 if size < 1 << 19 else 1 << 17
        signals[_Z_Q8 + i] = _ZERO + size if response > 0 else _ZERO - size
        largest |= size
        at += _ROW

    # Strong evidence is scaled down as a whole, which keeps its direction.
    shift = 0
    if largest > _MOST_Q8:
        while largest >> shift > _MOST_Q8:
            shift += 1
        for i in range(signals[_COUNT]):
            signals[_Z_Q8 + i] = _ZERO + ((signals[_Z_Q8 + i] - _ZERO) >> shift)
    return shift


@micropython.viper
def set_limits(rows: ptr32, signals: ptr32, scatters: int, floor_q12: int) -> int:
    """Fills LIMIT_Q12: so many times the scatter, but no less than the floor or a step of the converter."""
    for i in range(signals[_COUNT]):
        limit = (signals[_SCATTER_Q16 + i] * scatters) >> 4
        # A slow channel gives few samples of its noise, and the air wanders between them.
        floor = floor_q12 + (signals[_PERIOD_MS + i] >> 9 if signals[_PERIOD_MS + i] < 150_000 else 293)
        if limit < floor:
            limit = floor
        if limit < signals[_STEP_Q12 + i]:
            limit = signals[_STEP_Q12 + i]
        if limit != signals[_LIMIT_Q12 + i]:
            signals[_LIMIT_Q12 + i] = limit
            inverse = 0  # 2**16 / limit, a bit at a time
            bit = 1 << 11
            while bit:
                if (inverse + bit) * limit <= 1 << 16:
                    inverse += bit
                bit >>= 1
            rows[i * _ROW + _PER_LIMIT_Q16] = inverse
    return 0


@micropython.viper
def set_margins(rows: ptr32, signals: ptr32, elapsed_ms: int) -> int:
    """Works out how far each channel may move either way before that is evidence. Fills RECOVERING."""
    ms = elapsed_ms if elapsed_ms < 32_000 else 32_000
    recovering = 0
    for i in range(signals[_COUNT]):
        at = i * _ROW
        air = signals[_AIR_Q24 + i]
        fall = signals[_STEP_Q12 + i]
        rise = fall + signals[_LIMIT_Q12 + i]  # far more things than gas raise a resistance

        ceiling = rows[at + _CEILING_Q24] - (ms >> 1)
        if signals[_READY + i] != _IS_READY:
            ceiling = signals[_HOME_Q12 + i] << 12
        rows[at + _CEILING_Q24] = ceiling if ceiling > air else 0
        if ceiling > air:
            rise += (ceiling - air) >> 12

        if signals[_ALARM] == 0:
            # Recovery is quick for a few minutes, then has a long, shallow tail.
            for side in range(2):
                slack = rows[at + _FALL_SLACK_Q20 + side]
                if slack:
                    slack -= ((slack >> 8) * ms) >> 8 if slack > 1 << 13 else ((slack * ms) >> 19) + 1
                    rows[at + _FALL_SLACK_Q20 + side] = slack
                    recovering |= slack >> 13
            # A gentle fall that has gone on for a minute is wander or a leak, and for leak.py to judge.
            trend = signals[_TREND_Q12 + i] - _ZERO
            sinking = 0 if trend > 0 else _WANDER_Q12 if trend + _WANDER_Q12 < 0 else 0 - trend
            rows[at + _SINKING_Q24] += (sinking - (rows[at + _SINKING_Q24] >> 12)) * (ms >> 4)
            both = signals[_DOUBT_Q12] if signals[_PERIOD_MS + i] > _SLOW_PERIOD_MS else 0
            if signals[_READY + i] == 0:
                both = _SHUT
            fall += both + (rows[at + _FALL_SLACK_Q20] >> 8) + (rows[at + _SINKING_Q24] >> 12)
            # A rise that has gone on for minutes is warm-up, or cleaner air.
            rising = rows[at + _RISING_Q20]
            change = (0 if trend < 0 else trend if trend < 4096 else 4096) - (rising >> 8)
            if change > 0 and (signals[_READY + i] != _IS_READY or signals[_WARMED] == 0):
                rising += change << 8
            else:
                rising += (change * ms) >> (9 if change > 0 else 8)  # 131 or 66 s
            rows[at + _RISING_Q20] = rising
            slack = rows[at + _RISE_SLACK_Q20]
            rise += both + ((slack if slack > 2 * rising else 2 * rising) >> 8)
        direction = signals[_DIRECTION + i]
        if (
            direction == _FALLS
            or signals[_READY + i] == 0
            or (direction == _EITHER and signals[_WARMED] == 0)
        ):
            rise = _SHUT
        rows[at + _FALL_MARGIN_Q12] = fall
        rows[at + _RISE_MARGIN_Q12] = rise
    signals[_RECOVERING] = recovering
    return 0


@micropython.viper
def is_lasting(signals: ptr32) -> int:
    """Whether the evidence is against the slow references, rather than a plume."""
    for i in range(signals[_COUNT]):
        lasting = signals[_LASTING_Q8 + i] - _ZERO
        if lasting < 0:
            lasting = 0 - lasting
        if lasting > 64 and lasting > 2 * signals[_SIZE_Q6 + i]:
            return 1
    return 0


@micropython.viper
def allow_recovery(rows: ptr32, signals: ptr32, beyond_q12: int, rose: int) -> int:
    """At the end of an alarm: a channel may go on to either reference, and this far beyond it."""
    for i in range(signals[_COUNT]):
        now = signals[_SMOOTH_Q24 + i] >> 12
        air = signals[_AIR_Q24 + i] >> 12
        home = signals[_HOME_Q12 + i] if signals[_HOME_Q12 + i] else air
        for side in range(2):
            to_air = air - now if side else now - air
            to_home = home - now if side else now - home
            slack = to_air if to_air > to_home else to_home
            if slack < 0:
                slack = 0
            if side != 0 or rose != 0:  # a fall is recovery only after a rise
                slack += beyond_q12 + 16
            rows[i * _ROW + _FALL_SLACK_Q20 + side] = (slack if slack < 4096 else 4096) << 8
    return 0


def allow_rise_back(rows: ptr32, signals: ptr32) -> None:
    """Before a zero: should the air return to what it was, that is no oxidiser."""
    for i in range(signals[_COUNT]):
        at = i * _ROW + _CEILING_Q24
        rows[at] = max(rows[at], signals[_AIR_Q24 + i], signals[_HOME_Q12 + i] << 12)


def new_table(count: int) -> ptr32:
    return words(_ROW * count)
