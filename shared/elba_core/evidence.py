"""What the models are fed: each channel's departure from clean air, in units of its own limit.

Whatever has an innocent cause is taken off first: a converter's step, a change of climate, warm-up,
and recovery from the last gas. Where the slow reference has the stronger evidence, that stands instead.
"""

from elba_core.channel import Channel
from elba_core.compat import TYPE_CHECKING, const, micropython, ptr8, ptr32, words
from elba_core.fixed import clamp

if TYPE_CHECKING:
    from collections.abc import Sequence

    from elba_core.noise import Noise

_FALLS = const(1)  # as in channel.py
_RESPONSE_ZERO = const(1 << 18)  # as in baseline.py

ZERO = const(2048)  # of `z_q8`, which stays within eight limits
LASTING_ZERO = const(1 << 20)
_WIDE_ZERO = const(1 << 22)  # of `z_q8` before it is scaled
_SHUT = const(1 << 19)  # a margin that nothing passes
_WANDER_Q12 = const(40)  # the steepest trend of clean air: 0.01 in half a minute
_SLOW_PERIOD_MS = const(8192)

# By sensitivity: a limit is so many mean absolute errors (Q4), and no less than the floor. Then the leak's onset.
_SCATTERS_Q4 = (256, 160, 128)
_FLOOR_Q12 = (82, 33, 20)
_LEAK_ONSET_Q12 = (490, 370, 290)

# One row for each channel.
_FALL_MARGIN_Q12 = const(0)
_RISE_MARGIN_Q12 = const(1)
_PER_LIMIT_Q16 = const(2)
_FALL_SLACK_Q20 = const(3)  # recovery still to come
_RISE_SLACK_Q20 = const(4)
_CEILING_Q24 = const(5)  # cleaner air that the channel has known; a rise up to there is no oxidiser
_SINKING_Q24 = const(6)
_IS_SLOW = const(7)
_ROW = const(8)


@micropython.viper
def _weigh(
    z_q8: ptr32,
    size_q6: ptr32,
    rows: ptr32,
    response_q12: ptr32,
    lasting_q8: ptr32,
    count: int,
    blur_q12: int,
) -> int:
    largest = 0
    at = 0
    for i in range(count):
        response = response_q12[i] - _RESPONSE_ZERO
        if response < 0:
            z = 0 - response - rows[at + _FALL_MARGIN_Q12] - blur_q12
        else:
            z = response - rows[at + _RISE_MARGIN_Q12] - blur_q12
        z = (z * rows[at + _PER_LIMIT_Q16]) >> 8 if z > 0 else 0
        lasting = lasting_q8[i] - LASTING_ZERO
        if lasting > z or lasting + z < 0:
            response = lasting
            z = lasting if lasting > 0 else 0 - lasting
        size_q6[i] = z >> 2 if z < 1 << 19 else 1 << 17
        largest |= z
        z_q8[i] = _WIDE_ZERO + (z if response > 0 else 0 - z)
        at += _ROW
    # Strong evidence is scaled down as a whole, which keeps its direction.
    shift = 0
    while largest >> shift >= ZERO:
        shift += 1
    for i in range(count):
        z_q8[i] = ZERO + ((z_q8[i] - _WIDE_ZERO) >> shift)
    return shift


@micropython.viper
def _set_limits(
    limit_q12: ptr32,
    onset_q12: ptr32,
    scatter_q16: ptr32,
    step_q12: ptr32,
    count: int,
    scatters_q4: int,
    floor_q12: int,
    leak_q12: int,
) -> int:
    for i in range(count):
        limit = (scatter_q16[i] * scatters_q4) >> 8
        if limit < floor_q12:
            limit = floor_q12
        if limit < step_q12[i]:
            limit = step_q12[i]
        limit_q12[i] = limit
        onset_q12[i] = leak_q12 + ((limit >> 2) if limit < 400 else 100)
    return 0


@micropython.viper
def _set_margins(
    rows: ptr32,
    limit_q12: ptr32,
    step_q12: ptr32,
    trend_q12: ptr32,
    air_q24: ptr32,
    home_q12: ptr32,
    ready: ptr8,
    directions: ptr8,
    count: int,
    elapsed_ms: int,
    doubt_q12: int,
    alarm: int,
) -> int:
    recovering = 0
    ms = elapsed_ms if elapsed_ms < 32_000 else 32_000
    for i in range(count):
        at = i * _ROW
        for side in range(2):
            # Recovery is quick for a few minutes, then has a long, shallow tail.
            slack = rows[at + _FALL_SLACK_Q20 + side]
            slack -= ((slack >> 8) * ms) >> 8 if slack > 1 << 13 else ((slack * ms) >> 19) + 1
            if slack < 0:
                slack = 0
            rows[at + _FALL_SLACK_Q20 + side] = slack
            rows[at + _FALL_MARGIN_Q12 + side] = step_q12[i] + (0 if alarm else slack >> 8)
            recovering |= slack >> 13

        if ready[i] == 0:
            rows[at + _CEILING_Q24] = home_q12[i] << 12
        elif rows[at + _CEILING_Q24] > air_q24[i]:
            rows[at + _CEILING_Q24] -= ms >> 1
        else:
            rows[at + _CEILING_Q24] = 0
        rise = limit_q12[i]  # far more things than gas raise a resistance
        if rows[at + _CEILING_Q24] > air_q24[i]:
            rise += (rows[at + _CEILING_Q24] - air_q24[i]) >> 12
        if alarm == 0:
            trend = trend_q12[i] - _RESPONSE_ZERO
            if trend > 0:
                rise += 2 * trend
            # A gentle fall that has gone on for a minute is wander or a leak, and the slow reference's to judge.
            sinking = 0 if trend > 0 else _WANDER_Q12 if trend + _WANDER_Q12 < 0 else 0 - trend
            rows[at + _SINKING_Q24] += (sinking - (rows[at + _SINKING_Q24] >> 12)) * (ms >> 4)
            rows[at + _FALL_MARGIN_Q12] += rows[at + _SINKING_Q24] >> 12
            fall = _SHUT if ready[i] == 0 else doubt_q12 * rows[at + _IS_SLOW]
            rows[at + _FALL_MARGIN_Q12] += fall
            rise += fall
        rows[at + _RISE_MARGIN_Q12] += _SHUT if directions[i] == _FALLS or ready[i] == 0 else rise
    return recovering


class Evidence:
    STATE = ("rows", "lasting_q8", "limit_q12", "onset_q12", "sensitivity", "recovering")

    def __init__(self, channels: "Sequence[Channel]", directions: ptr8, sensitivity: int) -> None:
        self.count = len(channels)
        self.directions = directions
        self.sensitivity = sensitivity
        self.rows = words(_ROW * self.count)
        self.z_q8 = words(self.count)  # above ZERO, scaled down by the shift that `weigh` returns
        self.size_q6 = words(self.count)  # without sign or scaling
        self.lasting_q8 = words(self.count)  # above LASTING_ZERO; written by settling.py and leak.py
        self.limit_q12 = words(self.count)
        self.onset_q12 = words(self.count)  # how far the slow reference may lag before that is evidence
        self.recovering = 0
        for i, channel in enumerate(channels):
            self.rows[i * _ROW + _IS_SLOW] = int(channel.period_ms > _SLOW_PERIOD_MS)
        self.forget_lasting()

    def weigh(self, response_q12: ptr32, blur_q12: int) -> int:
        """Fills `z_q8` and `size_q6`. Returns the bits by which `z_q8` is shifted down."""
        return _weigh(self.z_q8, self.size_q6, self.rows, response_q12, self.lasting_q8, self.count, blur_q12)

    def set_limits(self, noise: "Noise") -> None:
        level = self.sensitivity
        _set_limits(
            self.limit_q12,
            self.onset_q12,
            noise.scatter_q16,
            noise.step_q12,
            self.count,
            _SCATTERS_Q4[level],
            _FLOOR_Q12[level],
            _LEAK_ONSET_Q12[level],
        )
        for i in range(self.count):
            self.rows[i * _ROW + _PER_LIMIT_Q16] = (1 << 16) // self.limit_q12[i]

    def set_margins(
        self,
        noise: "Noise",
        air_q24: ptr32,
        home_q12: ptr32,
        ready: ptr8,
        elapsed_ms: int,
        doubt_q12: int,
        alarm: int,
    ) -> None:
        self.recovering = _set_margins(
            self.rows,
            self.limit_q12,
            noise.step_q12,
            noise.trend_q12,
            air_q24,
            home_q12,
            ready,
            self.directions,
            self.count,
            elapsed_ms,
            doubt_q12,
            alarm,
        )

    def is_lasting(self) -> bool:
        """Whether the slow references, rather than a plume, are what has evidence."""
        for i in range(self.count):
            if abs(self.lasting_q8[i] - LASTING_ZERO) > 2 * self.size_q6[i] > 32:
                return True
        return False

    def forget_lasting(self) -> None:
        for i in range(self.count):
            self.lasting_q8[i] = LASTING_ZERO

    def allow_recovery(self, channel: int, fall_q12: int, rise_q12: int) -> None:
        """The channel may still move so far back toward air, and that is not another gas."""
        self.rows[channel * _ROW + _FALL_SLACK_Q20] = clamp(fall_q12, 0, 4096) << 8
        self.rows[channel * _ROW + _RISE_SLACK_Q20] = clamp(rise_q12, 0, 4096) << 8

    def allow_rise_to(self, channel: int, level_q12: int) -> None:
        at = channel * _ROW + _CEILING_Q24
        self.rows[at] = max(self.rows[at], level_q12 << 12)
