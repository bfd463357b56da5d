"""One warm metal-oxide element at one heater temperature. Sizes are changes in ln R.

Each gas multiplies the conductance by the factor on its curve, and the gases' shares add. Reducing and
oxidising gases pull opposite ways. The surface follows in seconds and lets go in tens of seconds. A small
share leaves a tail of many minutes, and a strong dose soaks in and stays for longer still.
"""

import math

import numpy as np

from elba.simulation.air import Conditions
from elba.simulation.gases import GASES
from elba.simulation.signals import Floats, Lag, Wander
from elba.simulation.traits import Traits

_ACTIVATION_K = 1800.0  # a hotter element conducts better
_SOAKS_FROM = 2.0
_SOAKED_SHARE = 0.75  # of the response beyond that

State = tuple[float, list[float | None]]


class _Surface:
    """The delay between the gas and the response, for the gases that pull one way."""

    def __init__(self, traits: Traits) -> None:
        self.lags = (
            Lag(traits.response_s, traits.recovery_s),
            Lag(traits.tail_s / 7, traits.tail_s),
            Lag(traits.response_s, traits.soaked_s),
        )
        self._share = traits.tail_share

    def follow(self, target: Floats, elapsed_s: Floats) -> Floats:
        deep = _SOAKED_SHARE * np.maximum(target - _SOAKS_FROM, 0)
        parts = (1 - self._share) * (target - deep), self._share * (target - deep), deep
        quick, tail, soaked = (
            lag.follow(part, elapsed_s) for lag, part in zip(self.lags, parts, strict=True)
        )
        return quick + tail + soaked


class Element:
    """`wander` is the RMS change in an hour that is the element's own."""

    def __init__(self, traits: Traits, heater_c: float, rng: np.random.Generator, wander: float) -> None:
        self.traits = traits
        self._time_s = 0.0
        self._sign = -1.0 if traits.material == "p-type" else 1.0
        inverse_k = 1 / (heater_c + 273.15) - 1 / (traits.rated_c + 273.15)
        self._ln_air = math.log(traits.air_ohm) + _ACTIVATION_K * inverse_k
        self._curves = {
            gas: GASES[gas].curve_at(heater_c, curve, traits.rated_c) for gas, curve in traits.curves.items()
        }
        self._reducing, self._oxidising = _Surface(traits), _Surface(traits)
        self._climate = Lag(traits.climate_lag_s, traits.climate_lag_s)
        self._lags = (self._climate, *self._reducing.lags, *self._oxidising.lags)
        self._wander = Wander(rng, wander)

    def ppm_for(self, gas: str, size: float) -> float:
        """The concentration that moves this element by `size` in the end."""
        return self._curves[gas].ppm(size) if gas in self._curves else math.inf

    def save(self) -> State:
        return self._time_s, [lag.value for lag in self._lags]

    def restore(self, state: State) -> None:
        self._time_s, values = state
        for lag, value in zip(self._lags, values, strict=True):
            lag.value = value

    def advance(self, air: Conditions) -> tuple[Floats, Floats]:
        """ln R without gas or noise at each of the times, which must not go back, and what the gases add."""
        traits = self.traits
        elapsed_s = np.diff(air.time_s, prepend=self._time_s)
        self._time_s = float(air.time_s[-1])
        climate = traits.per_c * (air.temp_c - 22) + traits.per_rh_pct * (air.rh_pct - 45)
        ln_air = (
            self._ln_air
            + self._climate.follow(climate, elapsed_s)
            + self._sign * traits.background_gain * air.background
            + traits.airflow_gain * air.airflow
            + self._wander(air.time_s)
        )
        rise = self._oxidising.follow(self._size(air, oxidising=True), elapsed_s)
        fall = self._reducing.follow(self._size(air, oxidising=False), elapsed_s)
        return ln_air, self._sign * (rise - fall)

    def _size(self, air: Conditions, oxidising: bool) -> Floats:
        factor = np.ones(len(air.time_s))
        for gas, ppm in air.ppm.items():
            if GASES[gas].oxidising == oxidising and (curve := self._curves.get(gas)):
                share = ppm / curve.from_ppm
                factor += np.where(
                    share < 1, (curve.factor - 1) * share, curve.factor * share**curve.exponent - 1
                )
        return np.log(factor)
