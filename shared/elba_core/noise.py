"""What clean air does to each channel's response: its trend, its scatter and its converter's step."""

from elba_core.compat import const, micropython, ptr32, words

_RESPONSE_ZERO = const(1 << 18)  # as in baseline.py

MAX_SCATTER_Q16 = const(2600)  # 0.04
MAX_STEP_Q12 = const(328)  # 0.08; a larger jump is not put down to the converter
_FIRST_SCATTER_Q16 = const(260)
_STEEP_Q12 = const(80)
_TRAINED = const(127)  # readings in the mean

# One row for each channel.
_LAST_Q12 = const(0)
_RESTED = const(1)  # ticks since ln R changed
_READINGS = const(2)
_SCATTER_Q24 = const(3)
_ROW = const(4)


@micropython.viper
def _observe(
    rows: ptr32,
    trend_q12: ptr32,
    scatter_q16: ptr32,
    step_q12: ptr32,
    ln_q12: ptr32,
    response_q12: ptr32,
    count: int,
    elapsed_ms: int,
    calm: int,
) -> int:
    gain = elapsed_ms >> 2 if elapsed_ms < 8192 else 2048  # 16 s
    for i in range(count):
        at = i * _ROW
        error = response_q12[i] - trend_q12[i]
        trend_q12[i] += (error * gain + 2048) >> 12
        change = ln_q12[i] - rows[at + _LAST_Q12]
        rows[at + _LAST_Q12] = ln_q12[i]
        if calm == 0 or ln_q12[i] == 0 or change == ln_q12[i]:
            continue

        if change:
            # The smallest change seen lately. It creeps up, since a step's size in ln R depends on the level.
            rows[at + _RESTED] = 0
            if change < 0:
                change = 0 - change
            step = step_q12[i] + 1 + (step_q12[i] >> 5)
            if step <= MAX_STEP_Q12 or change < MAX_STEP_Q12:
                step_q12[i] = change if change < step else step
        elif rows[at + _RESTED] < 3:
            rows[at + _RESTED] += 1
        else:
            continue  # a sensor that is stuck, or not due, is not therefore quiet

        # A running mean of the absolute error. It forgets quickly while warm-up bends the signal.
        readings = rows[at + _READINGS]
        if readings > 8 and trend_q12[i] - _RESPONSE_ZERO > _STEEP_Q12 + (scatter_q16[i] >> 3):
            readings -= 1
        elif readings < _TRAINED:
            readings += 1
        rows[at + _READINGS] = readings
        shift = 3
        while readings >> shift:
            shift += 1
        error_q16 = (error if error > 0 else 0 - error) << 4
        if error_q16 > 4 * scatter_q16[i] + 16:
            error_q16 = 4 * scatter_q16[i] + 16  # an outlier counts as a large error, no more
        scatter = rows[at + _SCATTER_Q24] + (((error_q16 - scatter_q16[i]) << 8) >> shift)
        if scatter >> 8 <= MAX_SCATTER_Q16:
            rows[at + _SCATTER_Q24] = scatter
            scatter_q16[i] = scatter >> 8
    return 0


class Noise:
    STATE = ("rows", "trend_q12", "scatter_q16", "step_q12")

    def __init__(self, count: int) -> None:
        self.count = count
        self.rows = words(_ROW * count)
        self.trend_q12 = words(count)  # the response's recent mean, above RESPONSE_ZERO
        self.scatter_q16 = words(count)  # its mean absolute distance from that
        self.step_q12 = words(count)
        for i in range(count):
            self.assume(i, _FIRST_SCATTER_Q16, MAX_STEP_Q12, 0)
        self.forget_trend()

    def assume(self, channel: int, scatter_q16: int, step_q12: int, readings: int = _TRAINED) -> None:
        """Starts from these figures, as if they were the mean of so many readings."""
        self.rows[channel * _ROW + _READINGS] = readings
        self.rows[channel * _ROW + _SCATTER_Q24] = scatter_q16 << 8
        self.scatter_q16[channel] = scatter_q16
        self.step_q12[channel] = step_q12

    def forget_trend(self) -> None:
        for i in range(self.count):
            self.trend_q12[i] = _RESPONSE_ZERO

    def tick(self, ln_q12: ptr32, response_q12: ptr32, elapsed_ms: int, calm: bool) -> None:
        """Follows the trend, and learns the rest if the air is `calm`."""
        _observe(
            self.rows,
            self.trend_q12,
            self.scatter_q16,
            self.step_q12,
            ln_q12,
            response_q12,
            self.count,
            elapsed_ms,
            calm,
        )
