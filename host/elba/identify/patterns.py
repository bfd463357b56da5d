"""Telling gases apart by the pattern of the channels' responses, whatever the dose.

A pattern shifts a little with the dose, so each sample is also learned as weaker and stronger ones.
"""

import math
from typing import Self

import numpy as np

from elba.identify.bayes import class_means, scatter, whitener
from elba.identify.samples import Floats, Ints
from elba_core import naming

_DOSES = (1 / 8, 1 / 3, 1, 3, 8)
_EXPONENT = 0.5  # of the dose, that a metal oxide's conductance typically follows
_LEAST_SCATTER = 0.02  # of a pattern whose mean size is 1: a few exposures understate it


class Patterns:
    """What the namer does, in floating point. The features are the pattern, and last its strength."""

    def __init__(self, method: str) -> None:
        self._independent = method == "naive-bayes"

    def fit(self, features: Floats, target: Ints) -> Self:
        response = features[:, :-1] * features[:, -1:]
        # Doses outside the taught ones need this much room, however clean the taught ones were.
        self.least_limit = 1.5 + 0.75 * math.sqrt(response.shape[1])
        # The conductance is taken as (1 + dose) ** exponent times that in air.
        dose = np.expm1(np.minimum(np.abs(response), 8) / _EXPONENT)
        scaled = np.concatenate(
            [np.sign(response) * _EXPONENT * np.log1p(dose * factor) for factor in _DOSES]
        )
        patterns = scaled / (np.abs(scaled).mean(axis=1, keepdims=True) + 1e-9)
        target = np.tile(target, len(_DOSES))
        means = class_means(patterns, target)
        residuals, identity = patterns - means[target], np.eye(patterns.shape[1])
        if self._independent:
            self.axes = identity / _LEAST_SCATTER
            self.gains = (1 + class_means(np.square(residuals @ self.axes), target)) ** -0.5
        else:
            self.axes = whitener(scatter(residuals, 0.02) + _LEAST_SCATTER**2 * identity)
            self.gains = np.ones_like(means)
        self.centres = means @ self.axes
        return self

    def scores(self, features: Floats) -> Floats:
        return np.asarray(np.log(self.gains).sum(axis=1) - 0.5 * self._squared_distances(features))

    def strangeness(self, features: Floats) -> Floats:
        widening = np.minimum(naming.FAINT_Q12 / np.maximum(4096 * features[:, -1:], 1), naming.MAX_WIDENING)
        return np.asarray(np.sqrt(self._squared_distances(features) / (1 + widening**2)))

    def _squared_distances(self, features: Floats) -> Floats:
        points = features[:, :-1] @ self.axes
        return np.asarray(np.square((points[:, None] - self.centres) * self.gains).sum(axis=2))


class PeakPatterns(Patterns):
    """The same for whole exposures, from the features at `peaks`: each channel's largest change."""

    def __init__(self, peaks: list[int]) -> None:
        super().__init__("lda")
        self._peaks = peaks

    def fit(self, features: Floats, target: Ints) -> Self:
        return super().fit(self._patterns(features), target)

    def strangeness(self, features: Floats) -> Floats:
        return super().strangeness(self._patterns(features))

    def _patterns(self, features: Floats) -> Floats:
        strength = np.abs(features[:, self._peaks]).mean(axis=1, keepdims=True) + 1e-9
        return np.hstack([features[:, self._peaks] / strength, strength])
