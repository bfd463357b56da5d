"""The settings of ELBA as published. This module is light, since `elba --help` lists them."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from elba.errors import InputError


def _setting(default: float, text: str, least: float = 0, most: float = 1e6) -> Any:
    return field(default=default, metadata={"help": text, "least": least, "most": most})


@dataclass(frozen=True)
class PaperSettings:
    """Defaults are the paper's where it gives one. docs/studying.md has our reading of the rest."""

    preheat_s: float = _setting(0.0, "Seconds ignored before learning starts.")
    learn_s: float = _setting(300.0, "Seconds of clean air in phase 1 (T_B).", least=1)
    alpha: float = _setting(3.0, "Widens each channel's Gaussian (Eq. 1b).", least=0.001)
    k_gm: float = _setting(3.0, "The Gaussian threshold's margin, in sigmas (Eq. 2).")
    k_md: float = _setting(5.0, "The Mahalanobis threshold's margin, in sigmas (Eq. 4).")
    smoothing_s: float = _setting(0.75, "Sigma of the bout smoothing; 0 for none.", most=60)
    bout_sigmas: float = _setting(3.0, "The bout threshold's margin, in sigmas (Eq. 5).")
    bout_hold_s: float = _setting(30.0, "Seconds for which a bout keeps its vote.")
    phase2_s: float = _setting(160.0, "Seconds of self-labelled gas in phase 2.", least=1)
    j: int = _setting(3, "Stored points nearest to a reading (J).", least=1, most=100)
    k: int = _setting(3, "Stored points nearest to each of those (K).", least=1, most=100)
    nn_sigmas: float = _setting(3.0, "The neighbour threshold's margin, in sigmas.")
    adapt_s: float = _setting(20.0, "Time constant with which the means follow clean air; 0 for never.")
    log_input: bool = _setting(True, "Feed the models ln R, or else ohms.")
    veto: bool = _setting(True, "Let the neighbour model veto the others.")

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, least, most = getattr(self, setting.name), *map(setting.metadata.get, ("least", "most"))
            if not (math.isfinite(value) and least <= value <= most):
                name = setting.name.replace("_", "-")
                raise InputError(f"the paper's {name} must be from {least:g} to {most:,.0f}, not {value:g}")
