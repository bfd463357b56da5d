"""What clean air does to each channel's response: its trend, its scatter and its converter's step."""

from elba_core.compat import const, micropython, ptr32, words

# As in signals.py
_ZERO = const(1 << 22)
_COUNT = const(0)
_DOUBT_Q12 = const(3)
_RECOVERING = const(5)
_LN_Q12 = const(4 * 16)
_RESPONSE_Q12 = const(8 * 16)
_TREND_Q12 = const(9 * 16)
_NOISE_Q12 = const(10 * 16)
_SCATTER_Q16 = const(11 * 16)
_STEP_Q12 = const(12 * 16)

MAX_SCATTER_Q16 = const(2600)  # 0.04
MAX_STEP_Q12 = const(1024)  # 0.25
TRAINED = const(127)  # samples in the mean
_FIRST_SCATTER_Q16 = const(260)
_FIRST_STEP_Q12 = const(328)  # 0.08; on a channel that has never moved, a larger jump is gas
_STEEP_Q12 = const(80)
_STILL_CLIMATE_Q12 = const(200)

# One row for each channel.
_LAST_LN_Q12 = const(0)
_LAST_RESPONSE_Q12 = const(1)
_RESTED = const(2)  # ticks since ln R changed
_SAMPLES = const(3)
_SCATTER_Q24 = const(4)
_ROW = const(5)


@micropython.viper
def observe(rows: ptr32, signals: ptr32, elapsed_ms: int, knows_air: int) -> int:
    """Fills TREND_Q12 and, if the air is calm, NOISE_Q12, SCATTER_Q16 and STEP_Q12. Returns whether it is."""
    calm = knows_air == 0 or (signals[_RECOVERING] == 0 and signals[_DOUBT_Q12] < _STILL_CLIMATE_Q12)
    gain = elapsed_ms >> 2 if elapsed_ms < 8192 else 2048  # 16 s
    for i in range(signals[_COUNT]):
        at = i * _ROW
        response = signals[_RESPONSE_Q12 + i]
        trend = signals[_TREND_Q12 + i] - _ZERO
        error = response - _ZERO - trend
        signals[_TREND_Q12 + i] += (error * gain + 2048) >> 12
        signals[_NOISE_Q12 + i] = 0
        jump = response - rows[at + _LAST_RESPONSE_Q12]
        rows[at + _LAST_RESPONSE_Q12] = response
        ln = signals[_LN_Q12 + i]
        last = rows[at + _LAST_LN_Q12]
        rows[at + _LAST_LN_Q12] = ln
        if not calm or ln == 0 or last == 0:
            continue

        if ln != last:
            # The smallest change seen lately. It creeps up, since a step's size in ln R depends on the level.
            rows[at + _RESTED] = 0
            change = ln - last if ln > last else last - ln
            step = signals[_STEP_Q12 + i]
            step += 1 + (step >> 5 if knows_air else step)
            if change < step:
                step = change
            if step <= MAX_STEP_Q12:
                signals[_STEP_Q12 + i] = step
        elif rows[at + _RESTED] < 3:
            rows[at + _RESTED] += 1
        else:
            continue  # a sensor that is stuck, or not due, is not therefore quiet

        # As warm-up slows, the response runs under its trend. That is no noise; its jump in a tick is.
        scatter = signals[_SCATTER_Q16 + i]
        if error < 0 and 16 * trend > scatter and error + trend > 0:
            error = jump
        elif error > 0 and trend > _STEEP_Q12 + (scatter >> 2):
            continue  # nor is its first rush, which the trend has yet to catch up with
        elif knows_air != 0 and error ^ trend >= 0 and 5 * (trend if trend > 0 else 0 - trend) > scatter + 16:
            continue  # nor is gas on its way, which would raise its own limit
        signals[_NOISE_Q12 + i] = _ZERO + error

        # A running mean, which forgets quickly while warm-up is steep.
        samples = rows[at + _SAMPLES]
        if samples > 8 and trend > _STEEP_Q12 + (scatter >> 3):
            samples -= 1
        elif samples < TRAINED:
            samples += 1
        rows[at + _SAMPLES] = samples
        shift = 3
        while samples >> shift:
            shift += 1
        size = (error if error > 0 else 0 - error) << 4
        if size > 4 * scatter + 16:
            size = 4 * scatter + 16  # an outlier counts as a large error, no more
        scatter = rows[at + _SCATTER_Q24] + (((size - scatter) << 8) >> shift)
        if scatter >> 8 <= MAX_SCATTER_Q16:
            rows[at + _SCATTER_Q24] = scatter
            signals[_SCATTER_Q16 + i] = scatter >> 8
    return 1 if calm else 0


def new_table(signals: ptr32) -> ptr32:
    rows = words(_ROW * signals[_COUNT])
    for i in range(signals[_COUNT]):
        assume(rows, signals, i, _FIRST_SCATTER_Q16, _FIRST_STEP_Q12, 0)
    return rows


def assume(rows: ptr32, signals: ptr32, channel: int, scatter_q16: int, step_q12: int, samples: int) -> None:
    """Starts from these figures, as if they were the mean of so many samples."""
    rows[channel * _ROW + _SAMPLES] = samples
    rows[channel * _ROW + _SCATTER_Q24] = scatter_q16 << 8
    signals[_SCATTER_Q16 + channel] = scatter_q16
    signals[_STEP_Q12 + channel] = step_q12
