"""The four models' formulas in floating point (Fan et al. 2022, doi 10.3389/fchem.2022.863838).

The integer core is tested against these; `elba fit` and the paper's algorithm are built on them.
"""

import warnings

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_FEWEST_FOR_MCD = 10  # among fewer rows, none can be called an outlier


def gaussian_distance(deviations: Floats, sigma: Floats | float = 1.0) -> Floats:
    """Each row's distance in the exponent of a Gaussian with independent channels."""
    distance: Floats = np.sqrt(np.square(deviations / sigma).sum(axis=-1))
    return distance


def gaussian_likelihood(deviations: Floats, sigma: Floats) -> Floats:
    """The paper's s_GM (eq. 1a): 0.5 in clean air, and towards 1 as the channels fall."""
    from scipy.special import ndtr

    likelihood: Floats = ndtr(-deviations / sigma).mean(axis=-1)
    return likelihood


def mahalanobis_distance(deviations: Floats, precision: Floats) -> Floats:
    """Each row's distance under an inverse covariance (eq. 3, with the inverse that it lacks)."""
    distance: Floats = np.sqrt(np.maximum(((deviations @ precision) * deviations).sum(axis=-1), 0))
    return distance


def mcd(air: Floats, step: Floats | float) -> tuple[Floats, Floats]:
    """The minimum covariance determinant estimate of location and covariance.

    The rows are dithered by the converter's `step`: where half of them are equal, the estimate is singular.
    """
    from sklearn.covariance import MinCovDet

    dithered = air + np.random.default_rng(0).uniform(-0.5, 0.5, air.shape) * step
    if len(air) < _FEWEST_FOR_MCD:
        return dithered.mean(axis=0), np.atleast_2d(np.cov(dithered, rowvar=False))
    scale = dithered.std(axis=0)  # scikit-learn's tolerances are absolute
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # few rows for many channels; the callers allow for that
        estimate = MinCovDet(random_state=0).fit(dithered / scale)
    return estimate.location_ * scale, estimate.covariance_ * np.outer(scale, scale)


def gaussian_smooth(signal: Floats, sigma_rows: float) -> Floats:
    """A Gaussian kernel over earlier rows alone, so the result is three sigmas late."""
    half = round(3 * sigma_rows)
    if not half:
        return signal
    kernel = np.exp(-0.5 * (np.arange(-half, half + 1) / sigma_rows) ** 2)
    return np.convolve(np.pad(signal, (2 * half, 0), mode="edge"), kernel / kernel.sum(), mode="valid")


def bout_amplitudes(slope: Floats) -> Floats:
    """How far the slope has grown since it last fell, for each row: 0 outside a bout."""
    growing = np.diff(slope, prepend=slope[:1]) > 0
    start = np.maximum.accumulate(np.where(growing, 0, np.arange(len(slope))))
    amplitudes: Floats = slope - slope[start]
    return amplitudes


def spacings(store: Floats, k: int) -> Floats:
    """Each stored point's mean distance to its `k` nearest others."""
    spacing: Floats = _nearest(store, store, k + 1)[0][:, 1:].mean(axis=1)
    return spacing


def jknn_ratio(points: Floats, store: Floats, spacing: Floats, j: int) -> Floats:
    """Each point's mean distance to its `j` nearest stored ones, over their spacing (Khan and Ahmad 2018)."""
    distance, index = _nearest(points, store, j)
    ratio: Floats = distance.mean(axis=1) / spacing[index].mean(axis=1)
    return ratio


def fit_platt(air: Floats, gas: Floats) -> tuple[float, float]:
    """Slope and intercept of the logit of "gas" in a distance, with the two classes weighted alike."""
    from sklearn.linear_model import LogisticRegression

    is_gas = np.arange(len(air) + len(gas)) >= len(air)
    line = LogisticRegression(class_weight="balanced").fit(np.concatenate([air, gas])[:, None], is_gas)
    return float(line.coef_[0, 0]), float(line.intercept_[0])


def platt(distance: Floats, slope: float, intercept: float) -> Floats:
    """The probability of gas."""
    return 0.5 + 0.5 * np.tanh((slope * distance + intercept) / 2)


def _nearest(points: Floats, store: Floats, count: int) -> tuple[Floats, NDArray[np.intp]]:
    from scipy.spatial import KDTree

    distance, index = KDTree(store).query(points, list(range(1, count + 1)))
    return np.asarray(distance), np.asarray(index)
