"""One metal-oxide element at one heater temperature. Sizes are changes in ln R.

Each gas multiplies the conductance by (1 + ppm / knee) ** exponent, and the gases' shares add.
Reducing and oxidising gases pull opposite ways. The surface follows in seconds and lets go in tens of
seconds, while a small share soaks in and leaves a tail of many minutes.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from elba.simulation.air import Conditions
from elba.simulation.gases import GASES
from elba.simulation.signals import Floats, Lag, Wander

# An n-type element falls with reducing gas and a p-type rises. "oxidiser" is n-type that all but ignores it.
Material = Literal["n-type", "p-type", "oxidiser"]

USUAL_HEATER_C = 320.0
_ACTIVATION_K = 1800.0  # a hotter element conducts better


@dataclass(frozen=True)
class Traits:
    """What sets one sensor apart from the next."""

    air_ohm: float  # warm, in clean air, at USUAL_HEATER_C, 22 C and 45 %RH
    material: Material
    affinity: dict[str, float]
    exponent: dict[str, float]
    response_s: float
    recovery_s: float
    tail_share: float
    tail_s: float
    per_c: float
    per_rh_pct: float
    climate_lag_s: float
    cold_depth: float
    warm_up_s: float
    settling_depth: float
    settling_s: float
    background_gain: float


def draw_traits(rng: np.random.Generator, air_ohm: float, material: Material = "n-type") -> Traits:
    ignored = 0.02 if material == "oxidiser" else 1.0
    return Traits(
        air_ohm=air_ohm,
        material=material,
        affinity={name: rng.lognormal(0, 0.5) * (1 if g.oxidising else ignored) for name, g in GASES.items()},
        exponent={name: rng.uniform(0.35, 0.75) for name in GASES},
        response_s=rng.uniform(2, 13),
        recovery_s=rng.uniform(14, 50),
        tail_share=rng.uniform(0.04, 0.13),
        tail_s=rng.uniform(300, 1000),
        per_c=-0.015 * rng.uniform(0.4, 1.6),
        per_rh_pct=-0.0075 * rng.uniform(0.45, 1.55),
        climate_lag_s=rng.uniform(4, 22),
        cold_depth=rng.uniform(0.6, 2.1),
        warm_up_s=rng.uniform(25, 70),
        settling_depth=rng.uniform(0.05, 0.4),
        settling_s=rng.uniform(400, 1300),
        background_gain=rng.uniform(0.5, 1.3),
    )


class _Surface:
    """The delay between the gas and the response, for the gases that pull one way."""

    def __init__(self, traits: Traits) -> None:
        self._quick = Lag(traits.response_s, traits.recovery_s, 0.0)
        self._tail = Lag(traits.tail_s / 7, traits.tail_s, 0.0)
        self._share = traits.tail_share

    def follow(self, target: Floats, elapsed_s: Floats) -> Floats:
        quick, tail = self._quick.follow(target, elapsed_s), self._tail.follow(target, elapsed_s)
        return quick + self._share * (tail - quick)


class Element:
    """`wander` is the RMS change in an hour that is the element's own."""

    def __init__(
        self, traits: Traits, heater_c: float, rng: np.random.Generator, wander: float, time_s: float = 0.0
    ) -> None:
        self.traits = traits
        self.time_s = time_s
        self._sign = -1.0 if traits.material == "p-type" else 1.0
        inverse_k = 1 / (heater_c + 273.15) - 1 / (USUAL_HEATER_C + 273.15)
        self._ln_air = math.log(traits.air_ohm) + _ACTIVATION_K * inverse_k
        self._knee_ppm: dict[str, float] = {}
        self._exponent: dict[str, float] = {}
        for name, gas in GASES.items():
            reactivity = gas.reactivity(heater_c)
            self._knee_ppm[name] = gas.knee_ppm / (traits.affinity[name] * reactivity**0.5)
            self._exponent[name] = traits.exponent[name] * (0.35 + 0.65 * reactivity)
        self._surfaces: dict[bool, _Surface] = {}  # by whether the gases oxidise; made on first contact
        self._climate = Lag(traits.climate_lag_s, traits.climate_lag_s)
        self._wander = Wander(rng, wander)

    def ppm_for(self, gas: str, size: float) -> float:
        """The concentration that moves this element by `size` in the end."""
        return self._knee_ppm[gas] * math.expm1(size / self._exponent[gas])

    def advance(self, air: Conditions, heated_since_s: float) -> tuple[Floats, Floats]:
        """ln R without noise at each of the times, which must not go back, and the gases' part of it."""
        traits = self.traits
        elapsed_s = air.time_s - np.concatenate(([self.time_s], air.time_s[:-1]))
        self.time_s = float(air.time_s[-1])
        response = self._sign * self._respond(air.ppm, elapsed_s)
        climate = traits.per_c * (air.temp_c - 22) + traits.per_rh_pct * (air.rh_pct - 45)
        heated_s = np.maximum(air.time_s - heated_since_s, 0)
        ln_ohm = (
            self._ln_air
            + response
            + self._climate.follow(climate, elapsed_s)
            + self._sign * traits.background_gain * air.background
            + self._wander(air.time_s)
            - traits.cold_depth * np.exp(heated_s / -traits.warm_up_s)
            - traits.settling_depth * np.exp(heated_s / -traits.settling_s)
        )
        return ln_ohm, response

    def _respond(self, ppm: dict[str, Floats], elapsed_s: Floats) -> Floats:
        for name in ppm:
            if GASES[name].oxidising not in self._surfaces:
                self._surfaces[GASES[name].oxidising] = _Surface(self.traits)
        response = np.zeros(len(elapsed_s))
        for oxidising, surface in self._surfaces.items():
            gain = np.ones(len(elapsed_s))
            for name, level in ppm.items():
                if GASES[name].oxidising == oxidising:
                    gain += (1 + level / self._knee_ppm[name]) ** self._exponent[name] - 1
            response += surface.follow(np.log(gain), elapsed_s) * (1 if oxidising else -1)
        return response
