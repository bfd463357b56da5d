"""How unlike each taught gas a sample is, and where `unknown` begins."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from elba.identify.bayes import Normal
from elba.identify.samples import Floats, Ints
from elba.identify.validation import Fold, held_out

KEPT = 0.93  # at least this share of held-out samples of taught gases is within the limit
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


def find_limit(values: Floats, target: Ints, folds: Sequence[Fold]) -> float:
    """The strangeness beyond which a sample is unknown."""
    strangeness = held_out(
        target,
        folds,
        lambda _, fit, gases, test: Novelty().fit(values[fit], gases).strangeness(values[test]),
        np.inf,
    )
    return limit_between(strangeness)


def limit_between(strangeness: Floats) -> float:
    """From held-out samples: beyond most of them, and further if other gases are far enough away for that.

    A sample's distance from the second nearest gas shows how close an untaught gas may come.
    """
    ranked = np.sort(strangeness, axis=1)
    ranked = ranked[np.isfinite(ranked[:, 1])]
    count = len(ranked)
    known = float(np.quantile(ranked[:, 0], KEPT)) * (1 + 3 / count)
    other = float(np.quantile(ranked[:, 1], 0.05))
    return known * float(np.clip((other / known) ** 0.25, 1, _MOST_ROOM))
