"""How much the models disagree, by the three measures in section 2.3 of the ELBA paper."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from elba_core.states import MODEL_NAMES

Ballots = NDArray[np.int64]  # how many rows had each combination of votes; bit i is model i

_MODELS = len(MODEL_NAMES)


@dataclass(frozen=True)
class Diversity:
    models: tuple[str, ...]
    kohavi_wolpert: float  # 0 for identical models, at most 0.25
    entropy: float  # 0 for identical models, at most 1
    fleiss_kappa: float | None  # 1 for identical models, 0 for chance; None if every vote is the same


def count_ballots(votes: NDArray[np.bool_]) -> Ballots:
    """`votes` is rows x models. The counts of several recordings add."""
    return np.bincount(votes @ (1 << np.arange(_MODELS)), minlength=1 << _MODELS).astype(np.int64)


def diversities(ballots: Ballots) -> list[Diversity]:
    """The measures for each subset of two or more models."""
    subsets = [s for size in range(2, _MODELS + 1) for s in combinations(range(_MODELS), size)]
    return [_measure(ballots / ballots.sum(), subset) for subset in subsets] if ballots.any() else []


def _measure(share: NDArray[np.float64], subset: tuple[int, ...]) -> Diversity:
    size = len(subset)
    gas = np.array([sum(ballot >> model & 1 for model in subset) for ballot in range(len(share))])
    air = size - gas
    agreement = float(share @ (gas**2 + air**2) - size) / (size * (size - 1))
    gas_share, air_share = float(share @ gas) / size, float(share @ air) / size
    chance = gas_share**2 + air_share**2
    return Diversity(
        models=tuple(MODEL_NAMES[model] for model in subset),
        kohavi_wolpert=float(share @ (gas * air)) / size**2,
        # Eq. 8 holds for an odd number of models. This is its source's form, which holds for any.
        entropy=float(share @ np.minimum(gas, air)) / (size // 2),
        fleiss_kappa=(agreement - chance) / (1 - chance) if gas_share and air_share else None,
    )
