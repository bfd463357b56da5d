"""The slow reference, for leaks that build too gradually to be plumes.

It follows at once away from gas, but toward gas no faster than clean air can wander. What it falls
behind by is the evidence. After an alarm it also watches that the sensor's tail goes on recovering.
"""

from elba_core.compat import const, micropython, ptr32, words

# As in signals.py
_ZERO = const(1 << 22)
_COUNT = const(0)
_DOUBT_Q12 = const(3)
_CREEP_Q24 = const(4)
_DIRECTION = const(1 * 16)
_SMOOTH_Q24 = const(6 * 16)
_AIR_Q24 = const(7 * 16)
_LIMIT_Q12 = const(13 * 16)
_READY = const(14 * 16)
_HOME_Q12 = const(15 * 16)
_LASTING_Q8 = const(17 * 16)
_IS_READY = const(1)
_JUST_READY = const(2)
# As in channel.py
_RISES = const(2)

_MIRROR_Q24 = const(40 << 24)  # a depth grows with gas: it is the input, mirrored unless the element rises
_WARM_UP_Q24 = const(3 << 22)  # what a rising element may still gain once it is called warm: 0.75
_CERTAIN_Q8 = const(1024)

_LEAST_TAIL_Q24 = const(290 << 12)  # 0.07; a smaller tail cannot be told from wander
_FIRST_LOOK_MS = const(120_000)  # by when the quick part of recovery is over
_NEXT_LOOK_MS = const(600_000)

# The table begins with the watch on the tail ...
_LOOK_IN_MS = const(0)  # 0 if there is no tail
_LAST_TAIL_Q24 = const(1)
_STALLED = const(2)

# ... and then has one row for each channel.
_ROWS = const(3)
_SLOW_Q24 = const(0)
_TAIL_Q24 = const(1)  # the part of the depth that an alarm left behind
_OVERSHOOT_Q24 = const(2)  # the same, on the other side
_EARLIER_Q24 = const(3)  # the part that was there before the alarm, and must not pass for tail
_WARMING_Q24 = const(4)
_ROW = const(5)


@micropython.viper
def follow(table: ptr32, signals: ptr32, elapsed_ms: int, onset_q12: int) -> int:
    """Fills HOME_Q12 and LASTING_Q8 for each ready channel. Evidence starts at a lag of `onset_q12`."""
    creep = signals[_CREEP_Q24]
    slow_gain = (elapsed_ms * 11) >> 10 if elapsed_ms < 1 << 20 else 1 << 14  # 25 minutes, Q14
    longest_tail = 0
    for i in range(signals[_COUNT]):
        if signals[_READY + i] == 0:
            continue
        at = _ROWS + i * _ROW
        rises = signals[_DIRECTION + i] == _RISES
        depth = signals[_AIR_Q24 + i] if rises else _MIRROR_Q24 - signals[_AIR_Q24 + i]
        if signals[_READY + i] == _JUST_READY:
            signals[_READY + i] = _IS_READY
            table[at + _SLOW_Q24] = depth
            table[at + _TAIL_Q24] = 0
            table[at + _OVERSHOOT_Q24] = 0
            table[at + _WARMING_Q24] = _WARM_UP_Q24 if rises else 0

        overshoot = table[at + _OVERSHOOT_Q24]
        overshoot = overshoot - 2 * creep if overshoot > 2 * creep else 0
        table[at + _OVERSHOOT_Q24] = overshoot
        warmed = (table[at + _WARMING_Q24] >> 14) * slow_gain
        table[at + _WARMING_Q24] -= warmed

        behind = depth - table[at + _SLOW_Q24]
        if behind + overshoot < 0:
            behind = 0 - overshoot
        earlier = table[at + _EARLIER_Q24]
        tail = table[at + _TAIL_Q24]
        if tail > behind - earlier:
            tail = behind - earlier if behind > earlier else 0
        if table[_LOOK_IN_MS] == 0:
            tail -= (tail >> 14) * slow_gain
        if behind > tail:
            behind = behind - creep - warmed if behind - tail > creep + warmed else tail
        table[at + _EARLIER_Q24] = earlier - creep if earlier > creep else 0
        if tail > longest_tail:
            longest_tail = tail
        table[at + _TAIL_Q24] = tail
        table[at + _SLOW_Q24] = depth - behind
        signals[_HOME_Q12 + i] = (depth - behind if rises else _MIRROR_Q24 - depth + behind) >> 12

        noise = signals[_LIMIT_Q12 + i] >> 2 if signals[_LIMIT_Q12 + i] < 400 else 100
        evidence = 2 * (((behind - tail) >> 12) - signals[_DOUBT_Q12] - onset_q12 - noise)  # a limit in 0.03
        if table[_STALLED] != 0 and tail > _LEAST_TAIL_Q24:
            evidence = _CERTAIN_Q8
        elif evidence < 0:
            evidence = 0
        signals[_LASTING_Q8 + i] = _ZERO + evidence if rises else _ZERO - evidence

    if table[_LOOK_IN_MS] > elapsed_ms:
        table[_LOOK_IN_MS] -= elapsed_ms
    elif longest_tail <= _LEAST_TAIL_Q24:
        table[_LOOK_IN_MS] = 0
        table[_STALLED] = 0
    else:
        # A real tail loses far more than an eighth in ten minutes. One that does not is gas.
        last = table[_LAST_TAIL_Q24]
        table[_STALLED] = 1 if last != 0 and longest_tail > last - (last >> 3) else 0
        table[_LAST_TAIL_Q24] = longest_tail
        table[_LOOK_IN_MS] = _NEXT_LOOK_MS
    return 0


@micropython.viper
def resume(table: ptr32, signals: ptr32, wander_q24: int) -> int:
    """At the end of an alarm: puts what is left of its response down to wander, and the rest to the tail."""
    table[_LOOK_IN_MS] = _FIRST_LOOK_MS
    table[_LAST_TAIL_Q24] = 0
    table[_STALLED] = 0
    for i in range(signals[_COUNT]):
        if signals[_READY + i] == 0:
            continue
        at = _ROWS + i * _ROW
        depth = signals[_SMOOTH_Q24 + i]
        left = depth - signals[_AIR_Q24 + i]
        if signals[_DIRECTION + i] != _RISES:
            depth = _MIRROR_Q24 - depth
            left = 0 - left
        behind = depth - table[at + _SLOW_Q24]
        table[at + _OVERSHOOT_Q24] = 0 if behind > 0 else 0 - behind
        if behind > 0 and left > 0:
            if left > behind:
                left = behind
            wandered = left if left < wander_q24 else wander_q24
            tail = left + table[at + _TAIL_Q24] if table[at + _TAIL_Q24] < behind - left else behind
            table[at + _SLOW_Q24] += wandered
            table[at + _TAIL_Q24] = tail - wandered
            table[at + _EARLIER_Q24] = behind - tail
    return 0


def new_table(count: int) -> ptr32:
    return words(_ROWS + count * _ROW)


def restart(table: ptr32, signals: ptr32) -> None:
    """Takes the fast reference for the slow one."""
    table[_LOOK_IN_MS] = table[_STALLED] = 0
    for i in range(signals[_COUNT]):
        at, air = _ROWS + i * _ROW, signals[_AIR_Q24 + i]
        table[at + _SLOW_Q24] = air if signals[_DIRECTION + i] == _RISES else _MIRROR_Q24 - air
        table[at + _TAIL_Q24] = table[at + _OVERSHOOT_Q24] = 0
        signals[_HOME_Q12 + i] = air >> 12
