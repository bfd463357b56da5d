"""Short stories told to a detector. Sizes are changes in ln R, and the sensors are plain first-order lags."""

import math
from itertools import groupby

import numpy as np

import elba

PATTERN = (1.0, 0.6, 0.35)


class Story:
    def __init__(self, channels=3, period_s=1.0, noise=0.002, params=None, seed=0, **options):
        self.detector = elba.Detector(channels, params, **options)
        count = len(self.detector.channels)
        self.period_s, self.noise, self.rng = period_s, noise, np.random.default_rng(seed)
        self.pattern = np.resize(PATTERN, count)
        self.air = np.log(np.resize([40e3, 150e3, 9e3], count))
        self.gas = np.zeros(count)  # the fall that gas causes
        self.cold = np.zeros(count)  # the same, for warm-up
        self.warm_up_s = 50.0
        self.time_s = 0.0
        self.climate = (None, None)
        self.digitise = lambda ohms: ohms
        self.broken = {}  # channel: what it reads

    def run(self, seconds, gas=0.0, drift=0.0):
        """The decisions for so long. `gas` is a size, sizes, or a function of the share gone by."""
        decisions = Decisions()
        steps = max(1, round(seconds / self.period_s))
        for step in range(steps):
            size = gas((step + 1) / steps) if callable(gas) else gas
            target = self.pattern * size if np.isscalar(size) else np.array(size)
            lag_s = np.where(abs(target) > abs(self.gas), 4, 25)
            self.gas += (target - self.gas) * -np.expm1(-self.period_s / lag_s)
            self.cold *= math.exp(-self.period_s / self.warm_up_s)
            self.air += drift / steps
            noise = self.rng.normal(0, self.noise, len(self.air))
            ohms = self.digitise(np.exp(self.air - self.gas - self.cold + noise)).tolist()
            for channel, reading in self.broken.items():
                ohms[channel] = reading
            self.time_s += self.period_s
            decisions.append(self.detector.step(self.time_s, ohms, *self.climate))
        decisions.period_s = self.period_s
        return decisions

    def ready(self):
        assert self.run(400).last == "air"
        return self


class Decisions(list):
    period_s = 1.0

    @property
    def states(self):
        """Without repeats."""
        return [state for state, _ in groupby(decision.state for decision in self)]

    @property
    def last(self):
        return self[-1].state

    def until(self, state):
        """Seconds until this state first shows."""
        return next(((n + 1) * self.period_s for n, d in enumerate(self) if d.state == state), math.inf)


def stored_air(**options):
    return Story(seed=99, **options).ready().detector.parameters()
