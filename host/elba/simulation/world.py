"""A room that runs a step at a time, in which gas can be released and cleared."""

import math
import zlib

import numpy as np

from elba.errors import InputError
from elba.simulation.air import Air, Conditions, Exposure, gusts
from elba.simulation.element import USUAL_HEATER_C, Element, Material, Traits, draw_traits
from elba.simulation.gases import GASES

_WANDER = 0.005
_HEATER_STEP_C = 10  # closer heater temperatures are the same element
_RESOLUTION_S = 0.02  # readings closer together differ by noise alone
_MAX_SUBSTEPS = 2000


class World:
    """Set `time_s` from the clock, never back, and read the sensors. `seed` picks the noise and the drift."""

    def __init__(self, seed: int = 0, temp_c: float = 22.0, rh_pct: float = 45.0) -> None:
        self.time_s = 0.0
        self.rng = np.random.default_rng(seed)
        self.air = Air(self.rng, temp_c, rh_pct, _WANDER)
        self._latest = self.air.at(np.zeros(1))

    def add_sensor(
        self,
        name: str,
        air_ohm: float = 50e3,
        material: Material = "n-type",
        cold: bool = True,
        noise: float = 0.002,
    ) -> "Sensor":
        """The name alone decides the sensor's traits, so that it is the same part in every world."""
        traits = draw_traits(np.random.default_rng(zlib.crc32(name.encode())), air_ohm, material)
        return Sensor(self, traits, noise, self.time_s if cold else -math.inf)

    def release(
        self,
        gas: str = "ethanol",
        ppm: float | None = None,
        *,
        at_s: float | None = None,
        for_s: float = math.inf,
        ramp_s: float = 0.0,
        plume: bool = False,
    ) -> None:
        """Add gas, now or from `at_s`. The default concentration moves ln R by about 1."""
        if gas not in GASES:
            raise InputError(f"no gas named {gas!r} is simulated; choose from {', '.join(GASES)}")
        if ppm is None:
            ppm = 10 * GASES[gas].knee_ppm
        if not 0 <= ppm <= 1e6:
            raise InputError(f"a concentration is 0 to 1,000,000 ppm, not {ppm}")
        start_s = self.time_s if at_s is None else at_s
        turbulence = gusts(self.rng) if plume else None
        self.air.exposures.append(Exposure(gas, ppm, start_s, start_s + for_s, ramp_s, turbulence))

    def clear(self) -> None:
        """Take away the gas that is there now. The sensors recover in their own time."""
        for exposure in self.air.exposures:
            if exposure.start_s <= self.time_s:
                exposure.end_s = min(exposure.end_s, self.time_s)

    @property
    def temp_c(self) -> float:
        return float(self.since(self.time_s).temp_c[-1])

    @property
    def rh_pct(self) -> float:
        return float(self.since(self.time_s).rh_pct[-1])

    def since(self, start_s: float) -> Conditions:
        """The air from just after `start_s` until now, about once a second."""
        steps = min(math.ceil(self.time_s - start_s - _RESOLUTION_S), _MAX_SUBSTEPS)
        if steps > 1:
            return self.air.at(np.linspace(start_s, self.time_s, steps + 1)[1:])
        if self.time_s - self._latest.time_s[0] >= _RESOLUTION_S:
            self._latest = self.air.at(np.array([self.time_s], dtype=float))
        return self._latest


class Sensor:
    """One sensor in a `World`. It is a separate element at each heater temperature that it is read at."""

    def __init__(self, world: World, traits: Traits, noise: float, heated_since_s: float) -> None:
        self._world = world
        self._traits = traits
        self._noise = noise
        self._heated_since_s = heated_since_s
        self._elements: dict[int, Element] = {}
        self._ln_ohm: dict[int, float] = {}

    def heat(self, on: bool) -> None:
        """Switch the heater's supply. The sensor reads as cold while it is off, and then warms up afresh."""
        if not on:
            self._heated_since_s = math.inf
        elif self._heated_since_s == math.inf:
            self._heated_since_s = self._world.time_s

    def ohms(self, heater_c: float = USUAL_HEATER_C) -> float:
        world = self._world
        step_c = round(heater_c / _HEATER_STEP_C) * _HEATER_STEP_C
        if step_c not in self._elements:
            self._elements[step_c] = Element(self._traits, step_c, world.rng, _WANDER)
        element = self._elements[step_c]
        if step_c not in self._ln_ohm or world.time_s - element.time_s >= _RESOLUTION_S:
            ln_ohm, _ = element.advance(world.since(element.time_s), self._heated_since_s)
            self._ln_ohm[step_c] = float(ln_ohm[-1])
        return math.exp(self._ln_ohm[step_c] + self._noise * world.rng.standard_normal())
