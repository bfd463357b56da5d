"""A room that runs a step at a time, in which gas can be released and people come and go."""

import math
import zlib

import numpy as np

from elba.errors import InputError
from elba.simulation import everyday
from elba.simulation.air import Air, Conditions, Cycle, Exposure, Move, gusts
from elba.simulation.element import Element
from elba.simulation.gases import GASES
from elba.simulation.heating import Heating
from elba.simulation.signals import DAY_S
from elba.simulation.traits import USUAL_HEATER_C, Material, Traits, draw_traits

_WANDER = 0.005
_HEATER_STEP_C = 10  # closer heater temperatures are the same element
_CREEP_GROWTH = 6.0  # as from 10 to 4,400 ppm, over which an MQ falls about evenly
# The physics is worked out a block ahead, and again if something happens meanwhile. A reading is a look-up.
_TICK_S = 0.25
_BLOCK_TICKS = 512


class World:
    """Set `time_s` from the clock, never back, and read the sensors. `seed` picks the noise and the drift.

    `lived_in` adds a daily climate, windows, stuffy nights and draughts.
    """

    def __init__(
        self, seed: int = 0, temp_c: float = 22.0, rh_pct: float = 45.0, *, lived_in: bool = False
    ) -> None:
        self.time_s = 0.0
        self.rng = np.random.default_rng(seed)
        self.revision = 0  # counts the changes to the air
        self._air = Air(self.rng, temp_c, rh_pct, _WANDER, daily=float(lived_in), lived_in=lived_in)
        self._block: tuple[tuple[int, int], Conditions] | None = None

    def add_sensor(
        self,
        name: str,
        air_ohm: float = 50e3,
        material: Material = "n-type",
        cold: bool = True,
        noise: float = 0.002,
        *,
        part: str | None = None,
        rated_c: float = USUAL_HEATER_C,
    ) -> "Sensor":
        """The name picks the specimen, so that it is the same in every world.

        A `part`, such as "MQ-4", follows the catalogue's curves when it is read at `rated_c`.
        """
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        return Sensor(self, draw_traits(rng, air_ohm, material, part, rated_c), noise, cold)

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
        """Add gas, now or from `at_s`. The default amount moves a nameless sensor's ln R by about 1."""
        start_s = self.time_s if at_s is None else at_s
        turbulence = gusts(self.rng) if plume else None
        self._change().exposures.append(
            Exposure(gas, _checked_ppm(gas, ppm), start_s, start_s + for_s, ramp_s, turbulence)
        )

    def leak(self, gas: str, ppm: float, over_s: float) -> None:
        """Gas that creeps up to `ppm` and stays, with no moment at which the sensors move quickly."""
        leak = Exposure(gas, _checked_ppm(gas, ppm), self.time_s, ramp_s=over_s, growth=_CREEP_GROWTH)
        self._change().exposures.append(leak)

    def clear(self) -> None:
        """Take away the gas that is there now. The sensors recover in their own time."""
        for exposure in self._change().exposures:
            if exposure.start_s <= self.time_s:
                exposure.end_s = min(exposure.end_s, self.time_s)

    def move(self, warmer_c: float = 0.0, damper_pct: float = 0.0, lag_s: float = 8.0) -> None:
        """Carry the sensors into another climate."""
        self._change().moves.append(Move(self.time_s, warmer_c, damper_pct, lag_s))

    def cycle_humidity(self, rh_pct: float, period_s: float = DAY_S) -> None:
        """From now on, the humidity swings up and down by this much."""
        self._change().cycles.append(Cycle(self.time_s, rh_pct, period_s))

    def open_window(self, for_s: float, size: float = everyday.WINDOW[1]) -> None:
        self._change().doings.airing.append(everyday.window(self.time_s, for_s, size))

    def walk(self, for_s: float, speed: float = 1.0) -> None:
        """Move the sensors through the air, and then stop."""
        self._change().doings.airflow.append(everyday.airflow(self.time_s, for_s, speed))

    @property
    def temp_c(self) -> float:
        block, tick = _place(self.time_s)
        return float(self.conditions(block).temp_c[int(tick)])

    @property
    def rh_pct(self) -> float:
        block, tick = _place(self.time_s)
        return float(self.conditions(block).rh_pct[int(tick)])

    def conditions(self, block: int) -> Conditions:
        """The air at each tick of a block, and at the first of the next."""
        key = block, self.revision
        if self._block is None or self._block[0] != key:
            self._block = key, self._air.at((block * _BLOCK_TICKS + np.arange(_BLOCK_TICKS + 1.0)) * _TICK_S)
        return self._block[1]

    def _change(self) -> Air:
        self.revision += 1
        return self._air


class Sensor:
    """One sensor in a `World`. It is a separate element at each heater temperature that it is read at."""

    def __init__(self, world: World, traits: Traits, noise: float, cold: bool) -> None:
        self.noise = noise  # RMS, in ln R
        self._world = world
        self._traits = traits
        self._heating = Heating(traits.warm_up, cold, world.time_s)
        self._tracks: dict[int, _Track] = {}

    def heat(self, power: float) -> None:
        """Give the heater this share of its power: True for all, and False for none."""
        self._heating.set(power, self._world.time_s)

    def ohms(self, heater_c: float = USUAL_HEATER_C) -> float:
        world = self._world
        step = round(heater_c / _HEATER_STEP_C)
        if step not in self._tracks:
            self._tracks[step] = _Track(world, Element(self._traits, heater_c, world.rng, _WANDER))
        ln_air, response = self._tracks[step].read()
        noise = self.noise * world.rng.standard_normal()
        return math.exp(ln_air + self._heating.apply(response, world.time_s) + noise)


class _Track:
    """An element's course through the current block."""

    def __init__(self, world: World, element: Element) -> None:
        self._world = world
        self._element = element
        self._block = _place(world.time_s)[0]
        self._work_out()

    def read(self) -> tuple[float, float]:
        block, tick = _place(self._world.time_s)
        if self._revision != self._world.revision:
            self._element.restore(self._start)
            self._work_out()
        while self._block < block:
            self._block += 1
            self._work_out()
        before, share = int(tick), tick % 1
        ln_air, response = self._ln_air, self._response
        return (
            ln_air[before] + share * (ln_air[before + 1] - ln_air[before]),
            response[before] + share * (response[before + 1] - response[before]),
        )

    def _work_out(self) -> None:
        self._revision: int = self._world.revision
        self._start = self._element.save()
        ln_air, response = self._element.advance(self._world.conditions(self._block))
        self._ln_air: list[float] = ln_air.tolist()
        self._response: list[float] = response.tolist()


def _place(time_s: float) -> tuple[int, float]:
    block, tick = divmod(time_s / _TICK_S, _BLOCK_TICKS)
    return int(block), tick


def _checked_ppm(gas: str, ppm: float | None) -> float:
    if gas not in GASES:
        raise InputError(f"no gas named {gas!r} is simulated; choose from {', '.join(GASES)}")
    if ppm is None:
        return 10 * GASES[gas].knee_ppm
    if not 0 <= ppm <= 1e6:
        raise InputError(f"a concentration is 0 to 1,000,000 ppm, not {ppm}")
    return ppm
