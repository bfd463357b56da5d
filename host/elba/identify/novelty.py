"""How unlike each taught gas a sample is, and where `unknown` begins."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from elba.identify.bayes import Normal
from elba.identify.features import PEAK
from elba.identify.methods import Recipe
from elba.identify.patterns import Patterns, PeakPatterns
from elba.identify.samples import Column, Floats, Ints, Layout, Mask, rank_within
from elba.identify.scaling import LOG, Scaler
from elba.identify.validation import FOLDS, Fold, held_out

_KEPT = 0.93
_KEPT_OF_OTHER_RUNS = 0.8
_MOST_ROOM = 2.0


class Novelty:
    """Joins two distances from a gas: in its own scatter, and along the directions that part the gases.

    The first notices a change in any feature. The second is deaf to the many that only carry noise.
    """

    def fit(self, values: Floats, target: Ints) -> Self:
        self._own = Normal(0.01, shared=0.3, own=1).fit(values, target)
        self._axes = self._own.parting_axes()
        return self

    def strangeness(self, values: Floats) -> Floats:
        """A row for each sample, a column for each gas."""
        along = cdist(values @ self._axes, self._own.means @ self._axes, "sqeuclidean")
        return np.asarray(
            np.sqrt(self._own.squared_distances(values)) * (along + self._axes.shape[1]) ** 0.25
        )


class _ScaledNovelty(Novelty):
    """For raw features."""

    least_limit = 0.0

    def __init__(self, scaler: Scaler) -> None:
        self._scaler = scaler

    def fit(self, values: Floats, target: Ints) -> Self:
        return super().fit(self._scaler.fit_transform(values, target), target)

    def strangeness(self, values: Floats) -> Floats:
        return super().strangeness(self._scaler.transform(values))


Judge = _ScaledNovelty | Patterns


def make_judge(layout: Layout, recipe: Recipe, columns: Sequence[Column]) -> Judge:
    """Exposures go by their pattern. Their other features also change with the dose and how it was given."""
    if layout.kind == "device":
        return Patterns(recipe.method)
    peaks = [index for index, column in enumerate(columns) if column.kind == PEAK]
    if layout.kind != "table" and len(peaks) > 1:
        return PeakPatterns(peaks)
    return _ScaledNovelty(Scaler(columns, LOG, recipe.rows))


def find_limit(judge: Judge, features: Floats, target: Ints, folds: Sequence[Fold]) -> float:
    """The strangeness beyond which a sample is unknown.

    A held-out run may be from another day, so fewer of its samples need be within the limit than of those
    that were taken in among the training samples.
    """

    def strangeness(number: int, fit: Mask, gases: Ints, test: Mask) -> Floats:
        return judge.fit(features[fit], gases).strangeness(features[test])

    turn = rank_within(target, np.arange(len(target), dtype=float)) % FOLDS
    interleaved = [(turn != number, turn == number) for number in np.unique(turn)]
    return max(
        limit_between(held_out(target, folds, strangeness, np.inf), _KEPT_OF_OTHER_RUNS),
        limit_between(held_out(target, interleaved, strangeness, np.inf)),
        judge.least_limit,
    )


def limit_between(strangeness: Floats, kept: float = _KEPT) -> float:
    """From held-out samples: beyond the share `kept`, and further if other gases are far enough for that.

    A sample's distance from the second nearest gas shows how close an untaught gas may come.
    """
    ranked = np.sort(strangeness, axis=1)
    ranked = ranked[np.isfinite(ranked[:, 1])]
    usual, known = np.quantile(ranked[:, 0], [0.5, kept]) * (1 + 3 / len(ranked))
    between = usual**0.6 * np.quantile(ranked[:, 1], 0.05) ** 0.4
    return float(np.clip(between, known, _MOST_ROOM * known))
