"""A random sensor array, what happens to it, and the labelled recording that comes of it."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from elba.recordings.recording import AIR, EITHER, Recording
from elba.simulation.air import Air, Exposure, gusts
from elba.simulation.element import Element
from elba.simulation.gases import REDUCING
from elba.simulation.heating import Heating
from elba.simulation.signals import HOUR_S, Floats, Lag, log_uniform
from elba.simulation.traits import USUAL_HEATER_C, Material, draw_traits
from elba_core.channel import FRESH, MAX_OHMS, NOT_DUE, Channel

GAS = "gas"
_RECOVERY_S = 180.0  # `either` lasts at least this long after the gas ...
_RECOVERED = 0.1  # ... and until the response is below this

_FIRST_ROW_S = 10.0  # after power-on, in a scene that starts cold
_SIREN_FALL = 1.0
_SIREN_AFTER_S = 5.0

Range = tuple[float, float]


class Scene:
    """Draws an array from `rng`. A family changes the attributes that it is about, and adds events.

    Every size is the change in ln R of the channel that answers most. With `parts`, there is a channel
    for each of these from the catalogue.
    """

    def __init__(
        self,
        rng: np.random.Generator,
        channels: tuple[int, int] = (3, 6),
        rising_share: float = 0.0,
        parts: Sequence[str] = (),
    ) -> None:
        self.rng = rng
        self.now_s = 0.0  # where the next event goes; the recording ends here
        self.rate_hz = 2.0
        self.noise = self.draw((0.001, 0.006))
        self.flicker = 0.0  # the most that a channel has of noise that lasts for seconds
        self.worst_noise = 0.0  # more noise on the last channel alone
        self.glitches_per_hour = 0.3
        self.climate_glitches_per_hour = 0.0
        self.bursts: list[Range] = []  # of interference, each on one channel
        self.adc_bits: int | None = None
        self.jitter = 0.0  # the sigma of ln(time step)
        self.gaps: list[Range] = []
        self.staggered = False  # one channel per row, as in a heater cycle
        self.cold = False
        self.logs_climate = rng.random() < 0.5
        wander = self.draw((0.012, 0.04))
        self.air = Air(rng, rng.uniform(16, 27), rng.uniform(32, 60), wander)
        count = int(rng.integers(channels[0], channels[1] + 1))
        self.elements = [
            self._draw_element("p-type" if i < math.ceil(rising_share * count) else "n-type", wander)
            for i in range(count)
        ]
        self.channels = tuple(Channel(f"s{i + 1}") for i in range(count))
        if parts:
            self.elements = [self._draw_element("n-type", wander, part) for part in parts]
            self.channels = tuple(Channel(part.replace("-", "").lower(), part) for part in parts)
        self._visible_from: list[float] = []

    def draw(self, bounds: Range) -> float:
        """A log-uniform value."""
        return log_uniform(self.rng, *bounds)

    def pick(self, gases: Sequence[str] = REDUCING) -> str:
        return gases[int(self.rng.integers(len(gases)))]

    def wait(self, seconds: Range) -> None:
        self.now_s += self.rng.uniform(*seconds)

    def expose(
        self,
        size: Range,
        seconds: Range,
        gas: str | None = None,
        *,
        plume: bool = True,
        ramp_s: float = 0.0,
        visible_from: float = 0.0,
    ) -> None:
        """Gas from now on; `now_s` moves to its end.

        Its rows are `either` until the response has passed the noise and `visible_from`.
        """
        gas = gas or self.pick()
        wanted = self.draw(size)
        half, ppm = (min(each.ppm_for(gas, share * wanted) for each in self.elements) for share in (0.5, 1))
        growth = max(2 * math.log(ppm / half - 1), 1.5)  # half way up a ramp, ln R has gone half way
        start_s = self.now_s
        self.wait(seconds)
        turbulence = gusts(self.rng) if plume else None
        self.air.exposures.append(Exposure(gas, ppm, start_s, self.now_s, ramp_s, turbulence, growth))
        self._visible_from.append(visible_from)

    def record(self) -> Recording:
        """The siren's truth is "yes" once gas has held ln R down by 1 for 5 s, "no" in air, or "either"."""
        rng, count = self.rng, len(self.elements)
        air = self.air.at(self._times())
        rows = len(air.time_s)
        traces = [element.advance(air) for element in self.elements]
        ln_ohm, response = (np.column_stack(part) for part in zip(*traces, strict=True))
        for index, element in enumerate(self.elements):
            heating = Heating(element.traits.warm_up, self.cold, -_FIRST_ROW_S)
            ln_ohm[:, index] += heating.apply(response[:, index], air.time_s)
        ln_ohm += rng.normal(0, self.noise * rng.uniform(0.7, 1.3, count), (rows, count))
        ln_ohm[:, -1] += self.worst_noise * math.sqrt(3) * rng.uniform(-1, 1, rows)
        if self.flicker:
            ln_ohm += np.column_stack([self._draw_flicker(rows) for _ in range(count)])
        glitches = rng.poisson(self.glitches_per_hour * self.now_s / HOUR_S)
        spikes = rng.uniform(0.08, 0.8, glitches) * rng.choice((-1, 1), glitches)
        ln_ohm[rng.integers(rows, size=glitches), rng.integers(count, size=glitches)] += spikes
        for start_s, end_s in self.bursts:
            during = (air.time_s >= start_s) & (air.time_s < end_s)
            ln_ohm[during, rng.integers(count)] += self.draw((0.01, 0.04)) * rng.choice((-1, 1))
        ohms = self._digitise(np.exp(ln_ohm)).round().clip(1, MAX_OHMS)
        status = np.full((rows, count), FRESH, np.uint8)
        if self.staggered:
            status[np.arange(rows)[:, None] % count != np.arange(count)] = NOT_DUE
            ohms[status == NOT_DUE] = np.nan
        kept = np.ones(rows, bool)
        for start_s, end_s in self.gaps:
            kept &= (air.time_s < start_s) | (air.time_s > end_s)
        temp_c = (air.temp_c + rng.normal(0, 0.02, rows)).round(2)
        rh_pct = (air.rh_pct + rng.normal(0, 0.1, rows)).round(2)
        wrong = rng.integers(rows, size=rng.poisson(self.climate_glitches_per_hour * self.now_s / HOUR_S))
        rh_pct[wrong] = (rh_pct[wrong] * rng.uniform(0.3, 0.85, len(wrong))).round(2)
        temp_c[wrong[::3]] = (temp_c[wrong[::3]] / 2).round(2)  # as when a bit slips
        labels = self._labels(air.time_s, response)
        return Recording(
            channels=self.channels,
            time_s=air.time_s[kept],
            ohms=ohms[kept],
            status=status[kept],
            temp_c=temp_c[kept] if self.logs_climate else None,
            rh_pct=rh_pct[kept] if self.logs_climate else None,
            labels=labels[kept],
            siren=_siren(air.time_s, response, labels)[kept],
        )

    def _draw_element(self, material: Material, wander: float, part: str | None = None) -> Element:
        traits = draw_traits(self.rng, self.draw((5e3, 5e5)), material, part)
        heater_c = USUAL_HEATER_C if part else self.rng.uniform(220, 400)
        return Element(traits, heater_c, self.rng, wander * self.rng.uniform(0.4, 1.0))

    def _draw_flicker(self, rows: int) -> Floats:
        lag_s = self.draw((1, 10))
        flicker = Lag(lag_s, lag_s, 0.0).follow(self.rng.normal(size=rows), np.full(rows, 1 / self.rate_hz))
        return flicker * (self.flicker * self.draw((0.2, 1)) / float(flicker.std()))

    def _times(self) -> Floats:
        steps = self.rng.lognormal(-0.5 * self.jitter**2, self.jitter, int(self.now_s * self.rate_hz))
        time_s: Floats = ((np.cumsum(steps) - steps[0]) / self.rate_hz).round(3)
        return time_s

    def _digitise(self, ohms: Floats) -> Floats:
        """What a divider and an ADC leave of the resistance."""
        if self.adc_bits is None:
            return ohms
        top = 2**self.adc_bits
        load = np.median(ohms[: len(ohms) // 10 + 1], axis=0) * self.rng.uniform(0.3, 1.2, ohms.shape[1])
        code = (top * load / (ohms + load)).round().clip(1, top - 1)
        seen: Floats = load * (top - code) / code
        return seen

    def _labels(self, time_s: Floats, response: Floats) -> NDArray[np.object_]:
        labels = np.full(len(time_s), AIR, object)
        labels[np.abs(response).max(axis=1) > _RECOVERED] = EITHER
        for exposure in self.air.exposures:
            labels[(time_s > exposure.start_s) & (time_s <= exposure.end_s + _RECOVERY_S)] = EITHER
        floor = max(self.noise, 4 / 2**self.adc_bits if self.adc_bits else 0)
        for exposure, visible_from in zip(self.air.exposures, self._visible_from, strict=True):
            start, end = np.searchsorted(time_s, (exposure.start_s, exposure.end_s), side="right")
            change = np.abs(response[start:end] - response[start - 1]).max(axis=1)
            labels[start:end][np.maximum.accumulate(change) >= max(floor, visible_from)] = GAS
        return labels


def _siren(time_s: Floats, response: Floats, labels: NDArray[np.object_]) -> NDArray[np.object_]:
    down = (response.min(axis=1) <= -_SIREN_FALL) & (labels == GAS)
    began = down & ~np.concatenate(([False], down[:-1]))
    since_s = np.maximum.accumulate(np.where(began, time_s, -math.inf))
    siren = np.where(labels == AIR, "no", EITHER).astype(object)
    siren[down & (time_s - since_s >= _SIREN_AFTER_S)] = "yes"
    return siren
