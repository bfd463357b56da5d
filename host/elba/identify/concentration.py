"""How much of one gas there is. Every method fits ln ppm to the logarithms of the features."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from elba.identify.samples import Floats, rank_within

COVERAGE = 0.9
AUTOMATIC = ("ridge", "pls", "pcr", "power-law")

_FOLDS = 5
_COMPONENTS = 8
_BEND = 0.1  # of the span between two levels
_EDGE = 0.1  # in ln ppm: an estimate this close to the calibrated range is given as the range's end
_WORTHWHILE = 0.5  # another method must have less than this share of the first one's error

Estimator = Callable[[Floats], Floats]


def _ridge(values: Floats, ln_ppm: Floats) -> Estimator:
    """Every level counts alike, however often it was measured."""
    level, counts = np.unique(ln_ppm, return_inverse=True, return_counts=True)[1:]
    weights = 1 / counts[level] / len(counts)
    centre, mean = weights @ values, weights @ ln_ppm
    centred = values - centre
    moments = centred.T @ (centred * weights[:, None])
    penalty = 1e-2 * np.trace(moments) / len(moments) + 1e-12
    slopes = np.linalg.solve(moments + penalty * np.eye(len(moments)), centred.T @ (weights * ln_ppm))
    return lambda new: np.asarray((new - centre) @ slopes + mean)


def _components(values: Floats) -> int:
    return int(
        max(1, min(_COMPONENTS, len(values) // 2, np.linalg.matrix_rank(values - values.mean(axis=0))))
    )


def _pls(values: Floats, ln_ppm: Floats) -> Estimator:
    from sklearn.cross_decomposition import PLSRegression

    with warnings.catch_warnings(action="ignore"):  # of a perfect fit before the last component
        fitted = PLSRegression(_components(values), scale=False).fit(values, ln_ppm)
    return lambda new: np.ravel(fitted.predict(new))


def _pcr(values: Floats, ln_ppm: Floats) -> Estimator:
    centre = values.mean(axis=0)
    axes = np.linalg.svd(values - centre, full_matrices=False)[2][: _components(values)].T
    slopes = axes @ np.linalg.lstsq((values - centre) @ axes, ln_ppm - ln_ppm.mean())[0]
    return lambda new: np.asarray((new - centre) @ slopes + ln_ppm.mean())


def _power_law(values: Floats, ln_ppm: Floats) -> Estimator:
    """Fits feature = a * ppm ** b for each, and takes the median over the quarter that fit best."""
    centre, dose = values.mean(axis=0), ln_ppm - ln_ppm.mean()
    exponents = (values - centre).T @ dose / (dose @ dose)
    fit = exponents**2 / ((values - centre - np.outer(dose, exponents)).var(axis=0) + 1e-12)
    best = np.argsort(-fit)[: max(1, np.count_nonzero(fit) // 4)]
    return lambda new: np.asarray(
        np.median((new - centre)[:, best] / exponents[best], axis=1) + ln_ppm.mean()
    )


def _mlp(values: Floats, ln_ppm: Floats) -> Estimator:
    """Learns what the ridge leaves. A network alone levels off, and would hide a dose beyond the range."""
    from sklearn.neural_network import MLPRegressor

    line, centre = _ridge(values, ln_ppm), values.mean(axis=0)
    network = MLPRegressor(
        hidden_layer_sizes=(16,), activation="tanh", solver="lbfgs", alpha=0.03, max_iter=100, random_state=0
    )
    with warnings.catch_warnings(action="ignore"):  # of the iteration limit
        network.fit(values - centre, ln_ppm - line(values))
    return lambda new: np.asarray(line(new) + network.predict(new - centre))


REGRESSIONS: dict[str, Callable[[Floats, Floats], Estimator]] = {
    "ridge": _ridge,
    "pls": _pls,
    "pcr": _pcr,
    "power-law": _power_law,
    "mlp": _mlp,
}


@dataclass(frozen=True)
class Errors:
    rmse: float
    mae: float
    mape: float
    r2: float

    @staticmethod
    def of(estimate: Floats, truth: Floats) -> "Errors":
        miss = estimate - truth
        variance = float(truth.var())
        square = float(np.mean(miss**2))
        r2 = 1 - square / variance if variance > 1e-12 * square else np.nan
        return Errors(square**0.5, float(np.abs(miss).mean()), float(np.abs(miss / truth).mean()), r2)


@dataclass(frozen=True)
class Calibration:
    """One gas's method and range, and its errors on levels that were held out."""

    method: str
    low_ppm: float
    high_ppm: float
    margin: float  # half the interval, in ln ppm
    errors: Errors

    def widened(self, misses: Floats) -> "Calibration":
        """With the interval that fits once the mean of these fresh misses, in ln ppm, is corrected for."""
        count = len(misses)
        reach = stdtrit(count - 1, (1 + COVERAGE) / 2) * misses.std(ddof=1) * np.sqrt(1 + 1 / count)
        return replace(self, margin=max(self.margin, float(reach)))

    def report(self, ln_ppm: Floats) -> tuple[Floats, Floats, Floats, list[str]]:
        """The estimates, their intervals' ends, and "below" or "above" where they are NaN for that reason."""
        below = ln_ppm < np.log(self.low_ppm) - _EDGE
        above = ln_ppm > np.log(self.high_ppm) + _EDGE
        estimate = np.exp(np.where(below | above, np.nan, ln_ppm))
        ppm, width = np.clip(estimate, self.low_ppm, self.high_ppm), np.exp(self.margin)
        outside = np.select([below, above], ["below", "above"], "").tolist()
        return ppm, np.minimum(estimate / width, ppm), np.maximum(estimate * width, ppm), outside


def calibrate(values: Floats, ppm: Floats, methods: Sequence[str]) -> Calibration | None:
    """Tries each method on levels that it has not seen. None if the samples are too few for that.

    Of two levels neither can be held out, so samples are, and the interval allows for a bend between them.
    """
    levels, level, counts = np.unique(ppm, return_inverse=True, return_counts=True)
    if len(levels) < 2 or (len(levels) == 2 and counts.min() < 2) or not np.ptp(values, axis=0).any():
        return None
    ln_ppm = np.log(ppm)
    if len(levels) > 2:
        fold, bend = np.where((level > 0) & (level < len(levels) - 1), level % _FOLDS, -1), 0.0
    else:
        fold, bend = rank_within(level, np.arange(len(ppm), dtype=float)) % _FOLDS, _BEND * np.ptp(ln_ppm)
    tested, misses = fold >= 0, {}
    methods = methods if len(levels) > _FOLDS else methods[:1]  # a choice among few levels would be luck
    for method in methods:
        estimate = np.zeros(len(ppm))
        for number in np.unique(fold[tested]):
            test = fold == number
            estimate[test] = REGRESSIONS[method](values[~test], ln_ppm[~test])(values[test])
        misses[method] = np.clip(estimate - ln_ppm, -5, 5)[tested]
    cost = {m: np.abs(misses[m]).mean() * (_WORTHWHILE if m == methods[0] else 1) for m in methods}
    method = min(methods, key=cost.__getitem__)
    share = COVERAGE * (1 + 1 / tested.sum())  # a conformal quantile, stretched where the samples are too few
    margin = np.quantile(np.abs(misses[method]), min(share, 1), method="higher") * max(share, 1) + bend
    errors = Errors.of(ppm[tested] * np.exp(misses[method]), ppm[tested])
    return Calibration(method, float(levels[0]), float(levels[-1]), float(margin), errors)
