"""The table in which each stage of the detector leaves its results for the next.

It begins with a few words that concern all channels. Columns of 16 words follow: channel i's ln R is
`signals[LN_Q12 + i]`. One table, because each argument of a viper call costs as much as ten lines in it.

Viper sees only its own file's constants, so a stage repeats those that it uses, with a leading underscore.
A test holds them equal.
"""

from elba_core.channel import Channel
from elba_core.compat import TYPE_CHECKING, const, ptr32, words

if TYPE_CHECKING:
    from collections.abc import Sequence

ZERO = const(1 << 22)  # a signed column holds its value plus this

COUNT = const(0)  # of channels
ALARM = const(1)
BLUR_Q12 = const(2)  # how much of the last half minute's change may be climate
DOUBT_Q12 = const(3)  # the same for the last few minutes
CREEP_Q24 = const(4)  # how far clean air may have moved since the last tick
RECOVERING = const(5)  # from an alarm
WARMED = const(6)  # the first minutes are over, in which any rise may be warm-up

DIRECTION = const(1 * 16)
PERIOD_MS = const(2 * 16)  # between its last two readings; at first, as declared
SPAN_MS = const(3 * 16)  # how long this step's reading stands for; 0 if there is none
LN_Q12 = const(4 * 16)  # ln R without glitches; 0, like the next three, while the channel is out
INPUT_Q12 = const(5 * 16)  # the same without the climate, and 8 higher; every level below is on this scale
SMOOTH_Q24 = const(6 * 16)
AIR_Q24 = const(7 * 16)  # the fast reference
RESPONSE_Q12 = const(8 * 16)  # signed: smooth less air
TREND_Q12 = const(9 * 16)  # signed: the response's recent mean
NOISE_Q12 = const(10 * 16)  # signed: the last sample of noise; 0 if the tick took none
SCATTER_Q16 = const(11 * 16)  # the mean size of those
STEP_Q12 = const(12 * 16)  # of the converter
LIMIT_Q12 = const(13 * 16)  # the response that counts as gas
READY = const(14 * 16)  # 0 or one of the two below
HOME_Q12 = const(15 * 16)  # the slow reference; until the channel is ready, its running maximum
EXPECTED_Q12 = const(16 * 16)  # the air that the channel has yet to be checked against, or 0
LASTING_Q8 = const(17 * 16)  # signed: evidence against the slow references, in limits
Z_Q8 = const(18 * 16)  # signed: what the models are fed, scaled down to stay within eight limits
SIZE_Q6 = const(19 * 16)  # the same without sign or scaling

IS_READY = const(1)
JUST_READY = const(2)  # in this tick


def new_table(channels: "Sequence[Channel]") -> ptr32:
    signals = words(SIZE_Q6 + len(channels))
    signals[COUNT] = len(channels)
    for i, channel in enumerate(channels):
        signals[DIRECTION + i] = channel.direction
        signals[PERIOD_MS + i] = min(channel.period_ms, 600_000)
        signals[RESPONSE_Q12 + i] = signals[TREND_Q12 + i] = signals[LASTING_Q8 + i] = ZERO
    return signals


def column(signals: ptr32, start: int, zero: int = 0) -> "list[int]":
    """A copy of one column. Allocates."""
    return [signals[start + i] - zero for i in range(signals[COUNT])]
