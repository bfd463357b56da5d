"""The classifiers by name, each behind its scaling."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from elba.identify.bayes import Bearing, HeavyTailed, NaiveBayes, Normal, Rectangular, SensorVote
from elba.identify.samples import Column, Floats, Ints, spread_evenly
from elba.identify.scaling import LINEAR, LOG, MILD, SHAPE, Scaler, View

_LEAST_CHANCE = 1e-3  # a tree's "never" is not certainty


class Classifier(Protocol):
    """The target numbers the gases from 0, with none left out. Scores are log likelihoods, a gas a column."""

    def fit(self, values: Floats, target: Ints, /) -> Self: ...

    def scores(self, values: Floats, /) -> Floats: ...


@dataclass(frozen=True)
class Recipe:
    """A classifier before it is fitted. `variant` counts among the method's settings in METHODS."""

    method: str
    variant: int = 0
    rows: str = "none"
    pca: float = 0.0


class _Learner:
    """A scikit-learn classifier, fitted on at most `most` rows."""

    def __init__(self, estimator: Any, most: int) -> None:
        self._estimator, self._most = estimator, most

    def fit(self, values: Floats, target: Ints) -> Self:
        from sklearn.exceptions import ConvergenceWarning

        rows = spread_evenly(target, self._most)
        if hasattr(self._estimator, "n_neighbors"):
            self._estimator.n_neighbors = int(min(5, np.bincount(target).min()))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._estimator.fit(values[rows], target[rows])
        return self

    def scores(self, values: Floats) -> Floats:
        if hasattr(self._estimator, "decision_function"):
            margins = np.asarray(self._estimator.decision_function(values))
            return margins if margins.ndim == 2 else np.column_stack([-margins, margins]) / 2
        return np.asarray(np.log(self._estimator.predict_proba(values) + _LEAST_CHANCE))


# Each scikit-learn module takes a while to import, so only the chosen method's is.
def _logistic() -> Classifier:
    from sklearn.linear_model import LogisticRegression

    return _Learner(LogisticRegression(C=0.1, class_weight="balanced"), 3000)


def _knn() -> Classifier:
    from sklearn.neighbors import KNeighborsClassifier

    return _Learner(KNeighborsClassifier(weights="distance"), 20_000)


def _svm() -> Classifier:
    from sklearn.svm import SVC

    return _Learner(SVC(C=10, class_weight="balanced"), 6000)


def _tree() -> Classifier:
    from sklearn.tree import DecisionTreeClassifier

    return _Learner(DecisionTreeClassifier(class_weight="balanced", random_state=0), 10_000)


def _forest() -> Classifier:
    from sklearn.ensemble import ExtraTreesClassifier

    return _Learner(ExtraTreesClassifier(100, class_weight="balanced", random_state=0), 10_000)


def _bagging() -> Classifier:
    from sklearn.ensemble import BaggingClassifier

    return _Learner(BaggingClassifier(n_estimators=25, max_features=0.5, random_state=0), 3000)


def _mlp() -> Classifier:
    from sklearn.neural_network import MLPClassifier

    return _Learner(MLPClassifier((48,), solver="lbfgs", alpha=0.1, max_iter=150, random_state=0), 4000)


# A member is a view and what makes its classifier, given each feature's sensor. The members of a variant
# add their scores. Stored models name a variant by its place, so new ones go last.
_Member = tuple[View, Callable[[list[str]], Classifier]]
METHODS: dict[str, list[list[_Member]]] = {
    "voting": [
        [
            (LOG, lambda _: HeavyTailed(0.06, ageing=0.012, weight=10)),
            (MILD, lambda _: HeavyTailed(0.03, ageing=0.012, own=1, weight=10)),
            (LOG, lambda _: Bearing(0.06, ageing=0.012, weight=15)),
            (MILD, lambda _: Bearing(0.06, ageing=0.012, weight=15)),
            (SHAPE, lambda _: _logistic()),
        ],
        [(MILD, lambda _: HeavyTailed(0.25, ageing=0, weight=20)), (MILD, lambda _: _forest())],
    ],
    "lda": [
        [(LOG, lambda _: Normal(0.05, ageing=0.012))],
        [(MILD, lambda _: Normal(0.25))],
        [(LINEAR, lambda _: Normal(0.001))],
    ],
    "normal": [[(view, lambda _: Normal(0.03, shared=0.2, own=0.8))] for view in (LOG, LINEAR)],
    "svm": [[(MILD, lambda _: _svm())]],
    "forest": [[(MILD, lambda _: _forest())]],
    "knn": [[(MILD, lambda _: _knn())]],
    "naive-bayes": [[(view, lambda _: NaiveBayes())] for view in (LOG, LINEAR)],
    "rectangular": [[(MILD, lambda _: Rectangular())]],
    "sensor-vote": [[(view, SensorVote)] for view in (LOG, LINEAR)],
    "tree": [[(LINEAR, lambda _: _tree())]],
    "bagging": [[(LINEAR, lambda _: _bagging())]],
    "mlp": [[(MILD, lambda _: _mlp())]],
}
# What the default tries, those that best survive drift first.
AUTOMATIC = ("voting", "lda", "normal", "svm", "forest", "knn", "naive-bayes")


class Pipeline:
    """Scores raw features."""

    def __init__(self, recipe: Recipe, columns: Sequence[Column]) -> None:
        sensors = [] if recipe.pca else [column.sensor for column in columns]
        self._members = [
            (Scaler(columns, view, recipe.rows, recipe.pca), make(sensors))
            for view, make in METHODS[recipe.method][recipe.variant]
        ]

    def fit(self, features: Floats, target: Ints) -> Self:
        for scaler, classifier in self._members:
            classifier.fit(scaler.fit_transform(features, target), target)
        return self

    def scores(self, features: Floats) -> Floats:
        each = [classifier.scores(scaler.transform(features)) for scaler, classifier in self._members]
        return np.asarray(np.sum(each, axis=0))
