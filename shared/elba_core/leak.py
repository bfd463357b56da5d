"""The slow reference, for leaks that build too gradually to be plumes.

It follows at once away from gas, but toward gas no faster than clean air can wander. What it falls
behind by is the evidence. After an alarm it also watches that the sensor's tail goes on recovering.
"""

from elba_core.compat import const, micropython, ptr8, ptr32, words
from elba_core.fixed import clamp

_RISES = const(2)  # as in channel.py
_LASTING_ZERO = const(1 << 20)  # as in evidence.py

_MIRROR_Q24 = const(40 << 24)  # a depth grows with gas: the signal, mirrored unless the element rises
_WARM_UP_Q24 = const(3 << 22)  # what a rising element may still gain once it is called warm: 0.75

_TAIL_Q12 = const(290)  # 0.07; a smaller tail cannot be told from wander
_FIRST_LOOK_MS = const(120_000)  # by when the quick part of recovery is over
_NEXT_LOOK_MS = const(600_000)

# One row for each channel.
_SLOW_Q24 = const(0)
_TAIL_Q24 = const(1)  # the part of the depth that an alarm left behind
_OVERSHOOT_Q24 = const(2)  # the same, on the other side
_WARMING_Q24 = const(3)
_ROW = const(4)


@micropython.viper
def _follow(
    rows: ptr32,
    lasting_q8: ptr32,
    home_q12: ptr32,
    air_q24: ptr32,
    onset_q12: ptr32,
    ready: ptr8,
    directions: ptr8,
    count: int,
    creep_q24: int,
    warming_gain: int,
    doubt_q12: int,
    stalled: int,
) -> int:
    longest_tail = 0
    for i in range(count):
        if ready[i] == 0:
            continue
        at = i * _ROW
        rises = directions[i] == _RISES
        depth = air_q24[i] if rises else _MIRROR_Q24 - air_q24[i]
        if ready[i] == 2:
            ready[i] = 1
            rows[at + _SLOW_Q24] = depth
            rows[at + _TAIL_Q24] = 0
            rows[at + _OVERSHOOT_Q24] = 0
            rows[at + _WARMING_Q24] = _WARM_UP_Q24 if rises else 0

        overshoot = rows[at + _OVERSHOOT_Q24] - 2 * creep_q24
        if overshoot < 0:
            overshoot = 0
        rows[at + _OVERSHOOT_Q24] = overshoot
        warmed = (rows[at + _WARMING_Q24] >> 14) * warming_gain
        rows[at + _WARMING_Q24] -= warmed

        behind = depth - rows[at + _SLOW_Q24]
        if behind + overshoot < 0:
            behind = 0 - overshoot
        tail = rows[at + _TAIL_Q24]
        if tail > behind:
            tail = behind if behind > 0 else 0
            rows[at + _TAIL_Q24] = tail
        elif behind - tail > creep_q24 + warmed:
            behind -= creep_q24 + warmed
        else:
            behind = tail
        slow = depth - behind
        rows[at + _SLOW_Q24] = slow
        home_q12[i] = (slow if rises else _MIRROR_Q24 - slow) >> 12
        if tail > longest_tail:
            longest_tail = tail

        evidence = 2 * (((behind - tail) >> 12) - doubt_q12 - onset_q12[i])  # one limit in 0.03
        if stalled != 0 and tail > _TAIL_Q12 << 12:
            evidence = 1024
        elif evidence < 0:
            evidence = 0
        lasting_q8[i] = _LASTING_ZERO + (evidence if rises else 0 - evidence)
    return longest_tail >> 12


class Leak:
    STATE = ("rows", "home_q12", "look_in_ms", "tail_q12")

    def __init__(self, directions: ptr8) -> None:
        self.count = len(directions)
        self.directions = directions
        self.rows = words(_ROW * self.count)
        self.home_q12 = words(self.count)  # the slow reference, as a level of the signal
        self.look_in_ms = 0  # until the next look at the tail; 0 if there is none
        self.tail_q12 = 0  # at the last look

    def tick(
        self,
        lasting_q8: ptr32,
        air_q24: ptr32,
        onset_q12: ptr32,
        ready: ptr8,
        elapsed_ms: int,
        creep_q24: int,
        doubt_q12: int,
    ) -> None:
        """For each ready channel, moves the reference and writes the evidence."""
        tail_q12 = _follow(
            self.rows,
            lasting_q8,
            self.home_q12,
            air_q24,
            onset_q12,
            ready,
            self.directions,
            self.count,
            creep_q24,
            min(elapsed_ms // 92, 1 << 14),  # 25 minutes, Q14
            doubt_q12,
            self.look_in_ms < 0,
        )
        if self.look_in_ms > elapsed_ms:
            self.look_in_ms -= elapsed_ms
        elif self.look_in_ms > 0:
            self._look_at_tail(tail_q12)

    def _look_at_tail(self, tail_q12: int) -> None:
        if tail_q12 <= _TAIL_Q12:
            self._absorb_tail()
        elif self.tail_q12 and 10 * tail_q12 > 9 * self.tail_q12:
            self.look_in_ms = -1  # a real tail loses far more than a tenth in ten minutes: this is gas
        else:
            self.look_in_ms = _NEXT_LOOK_MS
            self.tail_q12 = tail_q12

    def _absorb_tail(self) -> None:
        self.look_in_ms = 0
        for at in range(0, self.count * _ROW, _ROW):
            self.rows[at + _SLOW_Q24] += self.rows[at + _TAIL_Q24]
            self.rows[at + _TAIL_Q24] = 0

    def resume(self, now_q24: ptr32, air_q24: ptr32, wander_q24: int) -> None:
        """After an alarm: puts what is left of its response down to wander, and the rest to the sensor's tail."""
        self.look_in_ms = _FIRST_LOOK_MS
        self.tail_q12 = 0
        for i in range(self.count):
            at, depth = i * _ROW, self._depth(i, now_q24)
            left = max(depth - self._depth(i, air_q24), 0)
            behind = depth - self.rows[at + _SLOW_Q24]
            wandered = clamp(behind, 0, min(left, wander_q24))
            self.rows[at + _SLOW_Q24] += wandered
            self.rows[at + _TAIL_Q24] = max(min(self.rows[at + _TAIL_Q24] + left, behind) - wandered, 0)
            self.rows[at + _OVERSHOOT_Q24] = max(-behind, 0)

    def restart(self, air_q24: ptr32) -> None:
        """Takes the present air for clean."""
        self.look_in_ms = 0
        for i in range(self.count):
            self.rows[i * _ROW + _SLOW_Q24] = self._depth(i, air_q24)
            self.rows[i * _ROW + _TAIL_Q24] = self.rows[i * _ROW + _OVERSHOOT_Q24] = 0

    def _depth(self, channel: int, level_q24: ptr32) -> int:
        return level_q24[channel] if self.directions[channel] == _RISES else _MIRROR_Q24 - level_q24[channel]
