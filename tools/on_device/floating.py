"""The four models in plain floating-point MicroPython: the yardstick for the core's cost, and no more.

It does only what every step must: median, logarithm, climate, reference, the four scores and the vote.
It checks no sensor and learns nothing; its noise, covariance and stored gas are made up.
"""

from math import exp, log, sqrt

from elba_core.compat import ptr8, ptr32
from elba_core.neighbours import CAPACITY, NEAREST

_LIMIT = 0.02  # in ln R


class FloatDetector:
    def __init__(self, count: int) -> None:
        self.history: list[list[int]] = [[] for _ in range(count)]
        self.smooth = [0.0] * count
        self.air = [0.0] * count
        self.precision = [[1.0 if i == j else -0.02 for j in range(count)] for i in range(count)]
        self.bouts = [[0.0] * 5 for _ in range(count + 2)]
        self.store = [[(point * 7 + i * 3) % 11 / 11 for i in range(count)] for point in range(CAPACITY)]
        self.spacing = [0.25] * CAPACITY
        self.alarm = False

    def step(self, elapsed_ms: int, ohms: ptr32, status: ptr8, temp_centi_c: int, rh_centi_pct: int) -> bool:
        seconds = elapsed_ms / 1000
        z = self._evidence(ohms, 0.00015 * temp_centi_c + 0.000075 * rh_centi_pct, seconds)
        squared = correlated = 0.0
        for i in range(len(z)):
            squared += z[i] * z[i]
            weights, row = self.precision[i], 0.0
            for j in range(len(z)):
                row += weights[j] * z[j]
            correlated += row * z[i]
        gaussian, mahalanobis = sqrt(squared), sqrt(max(correlated, 0))
        bouts = self._bouts([abs(value) for value in z] + [gaussian, mahalanobis], seconds)
        votes = (gaussian >= 1) + (mahalanobis >= 1) + (bouts >= 1)
        if gaussian >= 0.5:
            votes += self._neighbours([value / max(gaussian, 1) for value in z]) >= 0.5
        self.alarm = votes >= 2
        return self.alarm

    def _evidence(self, ohms: ptr32, climate: float, seconds: float) -> "list[float]":
        z = []
        for i, history in enumerate(self.history):
            if not history:
                history += [ohms[i]] * 2
                self.smooth[i] = self.air[i] = log(ohms[i]) + climate
            older, old, new = history[0], history[1], ohms[i]
            history[0], history[1] = old, new
            median = max(min(older, old), min(max(older, old), new))
            self.smooth[i] += (log(median) + climate - self.smooth[i]) * seconds / 1.4
            response = self.smooth[i] - self.air[i]
            if not self.alarm:
                self.air[i] += response * seconds / 33
            z.append(response / _LIMIT)
        return z

    def _bouts(self, sources: "list[float]", seconds: float) -> float:
        total, gain = 0.0, seconds / 2
        for i, row in enumerate(self.bouts):
            once, twice, last_slope, start, height = row
            once += (sources[i] - once) * gain
            slope = max(once - twice, 0)
            height = max(height - gain, 0)
            if slope > last_slope:
                height = max(height, min((slope - start) / 0.14, 2))
            else:
                start = slope
            row[:] = once, twice + (once - twice) * gain, slope, start, height
            total += height
        return total / len(sources)

    def _neighbours(self, query: "list[float]") -> float:
        nearest = [(1e9, 0)] * NEAREST
        for index, point in enumerate(self.store):
            squared = 0.0
            for i in range(len(query)):
                difference = point[i] - query[i]
                squared += difference * difference
            if squared < nearest[-1][0]:
                nearest[-1] = squared, index
                nearest.sort()
        ratio = sum([sqrt(pair[0]) for pair in nearest]) / sum([self.spacing[pair[1]] for pair in nearest])
        return 1 / (1 + exp(min(2 * ratio - 4, 20)))
