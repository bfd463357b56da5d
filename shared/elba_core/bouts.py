"""The bout detector (Fan et al. 2022, section 2.2.3), on each channel and on the two distances.

A bout is a stretch in which a smoothed signal's slope grows; its amplitude is by how much. Low-pass
stages in a row stand in for the Gaussian kernel: they approach its shape, and need no future readings.
"""

from elba_core.compat import const, micropython, ptr32, words

AMPLITUDE_Q6 = const(9)  # a bout that counts, in limits per time constant
_MOST_Q8 = const(512)  # one source cannot outvote the others

# One row for each source.
_ONCE_Q18 = const(0)
_TWICE_Q18 = const(1)
_SLOPE_Q10 = const(2)
_START_Q10 = const(3)
_HEIGHT_Q8 = const(4)  # the last bout against the threshold, fading
_ROW = const(5)

_PER_AMPLITUDE_Q8 = const((1 << 12) // AMPLITUDE_Q6)


@micropython.viper
def _advance(
    rows: ptr32, size_q6: ptr32, count: int, gaussian_q6: int, mahalanobis_q6: int, elapsed_ms: int
) -> int:
    gain = 2 * elapsed_ms if elapsed_ms < 1024 else 2048  # 2 s
    fade = elapsed_ms >> 3  # a threshold's worth in 2 s
    total = 0
    at = 0
    for i in range(count + 2):
        source = size_q6[i] if i < count else gaussian_q6 if i == count else mahalanobis_q6
        once = rows[at + _ONCE_Q18]
        once += (source - (once >> 12)) * gain
        twice = rows[at + _TWICE_Q18]
        slope = (once - twice) >> 8
        rows[at + _ONCE_Q18] = once
        rows[at + _TWICE_Q18] = twice + (slope >> 4) * gain
        if slope < 0:
            slope = 0  # recovery that slows down is no bout
        height = rows[at + _HEIGHT_Q8] - fade
        if slope > rows[at + _SLOPE_Q10]:
            amplitude = ((slope - rows[at + _START_Q10]) * _PER_AMPLITUDE_Q8) >> 8
            if amplitude > height:
                height = amplitude if amplitude < _MOST_Q8 else _MOST_Q8
        else:
            rows[at + _START_Q10] = slope
        rows[at + _SLOPE_Q10] = slope
        if height > 0:
            total += height
            rows[at + _HEIGHT_Q8] = height
        else:
            rows[at + _HEIGHT_Q8] = 0
        at += _ROW
    return total


class Bouts:
    STATE = ("rows", "in_bout", "rate_q12")

    def __init__(self, count: int) -> None:
        self.count = count
        self.rows = words(_ROW * (count + 2))
        self.in_bout = 0
        self.rate_q12 = 0  # bouts a minute

    def score_q8(self, size_q6: ptr32, gaussian_q8: int, mahalanobis_q8: int, elapsed_ms: int) -> int:
        """The sources' mean bout: 1.0 if all just have one, or half of them have a clear one."""
        total = _advance(self.rows, size_q6, self.count, gaussian_q8 >> 2, mahalanobis_q8 >> 2, elapsed_ms)
        score = total // (self.count + 2)
        if score < 192:
            self.in_bout = 0
        elif score >= 256 and not self.in_bout:
            self.in_bout = 1
            self.rate_q12 = min(self.rate_q12 + 4096, 99 << 12)
        return score

    def per_minute(self, elapsed_ms: int) -> int:
        """Ages the count by `elapsed_ms`, and returns it."""
        self.rate_q12 -= ((self.rate_q12 >> 6) * min(elapsed_ms, 60_000) + 937) // 938
        self.rate_q12 = max(self.rate_q12, 0)
        return (self.rate_q12 + 2048) >> 12

    def reset(self) -> None:
        for at in range(len(self.rows)):
            self.rows[at] = 0
