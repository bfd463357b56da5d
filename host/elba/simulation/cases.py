"""Families of labelled test recordings. The first five minutes are clean air, unless a family says not."""

import zlib
from collections.abc import Callable

import numpy as np

from elba.errors import InputError
from elba.recordings.recording import Recording
from elba.simulation import everyday
from elba.simulation.air import Move
from elba.simulation.gases import OXIDISING, REDUCING
from elba.simulation.scene import Range, Scene
from elba.simulation.signals import DAY_S, HOUR_S

Rng = np.random.Generator
FAMILIES: dict[str, Callable[[Rng], Scene]] = {}

# Other names for some of them.
_ALIASES = {"still": "power-on", "noisy": "noisy-channel", "days": "weeks", "six-hour-leak": "creep"}

_LEAD_IN_S = (340.0, 600.0)
_BETWEEN_S = (260.0, 520.0)
_PLUME = (0.22, 1.7)
_PLUME_S = (40.0, 180.0)


def draw_case(family: str, seed: int) -> Recording:
    """The same family and seed always give the same recording."""
    family = _ALIASES.get(family, family)
    if family not in FAMILIES:
        raise InputError(f"no family of cases is named {family!r}; choose from {', '.join(FAMILIES)}")
    return FAMILIES[family](np.random.default_rng([zlib.crc32(family.encode()), seed])).record()


def _family(build: Callable[[Rng], Scene]) -> Callable[[Rng], Scene]:
    FAMILIES[build.__name__.replace("_", "-")] = build
    return build


def _plumes(scene: Scene, count: int, size: Range = _PLUME, seconds: Range = _PLUME_S) -> Scene:
    scene.wait(_LEAD_IN_S)
    for _ in range(count):
        scene.expose(size, seconds)
        scene.wait(_BETWEEN_S)
    return scene


@_family
def walk(rng: Rng) -> Scene:
    """A handheld passes through plumes."""
    return _plumes(Scene(rng), 5)


@_family
def whiff(rng: Rng) -> Scene:
    """Weak puffs of 15 to 40 s."""
    return _plumes(Scene(rng), 6, (0.04, 0.2), (15, 40))


@_family
def slow_leak(rng: Rng) -> Scene:
    """A level that builds over 20 to 90 minutes; it is gas from 0.2."""
    scene = Scene(rng)
    scene.wait((900, 2400))
    ramp_s = rng.uniform(1200, 5400)
    scene.expose((0.55, 1.0), (ramp_s + 900, ramp_s + 1500), plume=False, ramp_s=ramp_s, visible_from=0.2)
    return scene


@_family
def second_gas(rng: Rng) -> Scene:
    """After a first gas: a weaker one, an oxidiser, a far stronger one."""
    scene = Scene(rng)
    first, weaker, stronger = map(str, rng.choice(REDUCING, 3, replace=False))
    scene.wait(_LEAD_IN_S)
    scene.expose((0.7, 1.5), (280, 320), first)
    for gas, size in (weaker, (0.15, 0.45)), (scene.pick(OXIDISING), (0.2, 0.9)), (stronger, (2.2, 3.0)):
        scene.wait((500, 900))
        scene.expose(size, _PLUME_S, gas)
    scene.wait((700, 900))
    return scene


@_family
def standing(rng: Rng) -> Scene:
    """Two hours in steady gas, then clean air."""
    scene = Scene(rng)
    scene.wait((500, 1200))
    scene.expose((0.35, 0.9), (2 * HOUR_S, 2 * HOUR_S), plume=False)
    scene.wait((1800, 2400))
    return scene


@_family
def source(rng: Rng) -> Scene:
    """Strong plumes on top of standing gas."""
    scene = Scene(rng)
    gas = scene.pick()
    scene.wait(_LEAD_IN_S)
    start_s = scene.now_s
    scene.expose((0.22, 0.5), (2400, 2400), gas, plume=False)
    for after_s in (150, 1200):
        scene.now_s = start_s + after_s + rng.uniform(0, 500)
        scene.expose((1.6, 3.4), (20, 70), gas)
    scene.now_s = start_s + 3300
    return scene


@_family
def doorway(rng: Rng) -> Scene:
    """Steps of up to 35 %RH and 6 C, with gas after some."""
    scene = Scene(rng)
    scene.logs_climate = True
    scene.wait(_LEAD_IN_S)
    temp_c, rh_pct = scene.air.temp_c, scene.air.rh_pct
    for _ in range(6):
        warmer_c = rng.uniform(-6, 6) - 0.3 * (temp_c - scene.air.temp_c)
        damper_pct = float(np.clip(rng.uniform(22, 78) - rh_pct, -35, 35))
        temp_c, rh_pct = temp_c + warmer_c, rh_pct + damper_pct
        scene.air.moves.append(Move(scene.now_s, warmer_c, damper_pct, rng.uniform(4, 15)))
        if rng.random() < 0.5:
            scene.wait((30, 200))
            scene.expose((0.35, 1.2), (50, 120))
        scene.wait((350, 700))
    return scene


@_family
def warm_up(rng: Rng) -> Scene:
    """Plumes, in a recording that starts at power-on."""
    scene = Scene(rng)
    scene.cold = True
    scene.wait((60, 250))
    return _plumes(scene, 3)


@_family
def quiet(rng: Rng) -> Scene:
    """Six hours of clean air with one-sample glitches."""
    scene = Scene(rng)
    scene.glitches_per_hour = 2.5
    scene.now_s = 6 * HOUR_S
    return scene


@_family
def room(rng: Rng) -> Scene:
    """A turbulent leak fills a room, under up to 3 % of flicker and a coarse ADC; it is gas from 0.25."""
    scene = Scene(rng, channels=(3, 3))
    scene.flicker = scene.draw((0.01, 0.03))
    scene.adc_bits = int(rng.integers(8, 11))
    scene.wait((600, 1200))
    scene.expose((0.45, 1.4), (2400, 2400), ramp_s=scene.draw((200, 1800)), visible_from=0.25)
    return scene


@_family
def jar(rng: Rng) -> Scene:
    """Sensors that are still warming up are shut in with one odour after another, at 0.2 Hz."""
    scene = Scene(rng, channels=(3, 3))
    scene.rate_hz = 0.2
    scene.cold = True
    scene.wait((320, 650))
    for _ in range(3):
        scene.expose((0.6, 1.8), (500, 1500), plume=False, ramp_s=scene.draw((20, 200)), visible_from=0.1)
        scene.wait((20, 400))
    return scene


@_family
def few_channels(rng: Rng) -> Scene:
    """Plumes, on one or two channels."""
    return _plumes(Scene(rng, channels=(1, 2)), 4, (0.12, 1.5))


@_family
def many_channels(rng: Rng) -> Scene:
    """Plumes, on 8 to 16 channels."""
    return _plumes(Scene(rng, channels=(8, 16)), 3, (0.12, 1.5))


@_family
def slow_rate(rng: Rng) -> Scene:
    """Plumes, at 0.1 to 0.5 Hz."""
    scene = Scene(rng)
    scene.rate_hz = 1 / rng.choice((2, 3, 5, 10))
    return _plumes(scene, 5, seconds=(70, 240))


@_family
def fast_rate(rng: Rng) -> Scene:
    """Plumes, at 5 or 10 Hz."""
    scene = Scene(rng, channels=(2, 4))
    scene.rate_hz = rng.choice((5.0, 10.0))
    return _plumes(scene, 2, (0.12, 1.5))


@_family
def coarse_adc(rng: Rng) -> Scene:
    """Plumes, through an ADC of 8 to 10 bits whose steps may hide the noise."""
    scene = Scene(rng)
    scene.adc_bits = int(rng.integers(8, 11))
    return _plumes(scene, 4)


@_family
def uneven(rng: Rng) -> Scene:
    """Plumes, with uneven time steps and gaps of 10 s to 10 minutes."""
    scene = Scene(rng)
    scene.rate_hz = scene.draw((0.7, 2))
    scene.jitter = rng.uniform(0.2, 0.7)
    _plumes(scene, 5)
    scene.gaps = [(s, s + scene.draw((10, 600))) for s in rng.uniform(320, scene.now_s - 700, 3)]
    return scene


@_family
def heater_cycle(rng: Rng) -> Scene:
    """Plumes, on channels that are read in turn."""
    scene = Scene(rng)
    scene.staggered = True
    return _plumes(scene, 4)


@_family
def garage(rng: Rng) -> Scene:
    """A step of 20 C from house to garage and back, with gas in the garage and after it."""
    scene = Scene(rng)
    scene.logs_climate = True
    warmer_c, damper_pct = (-20, rng.uniform(10, 35)) if rng.random() < 0.7 else (20, -rng.uniform(5, 20))
    lag_s = scene.draw((15, 150))
    scene.wait(_LEAD_IN_S)
    for way in (1, -1):
        scene.air.moves.append(Move(scene.now_s, way * warmer_c, way * damper_pct, lag_s))
        scene.wait((120, 900))
        scene.expose((0.35, 1.5), _PLUME_S)
        scene.wait((500, 800))
    return scene


@_family
def mixed_elements(rng: Rng) -> Scene:
    """Reducing and oxidising plumes, on an array in which some elements rise while others fall."""
    scene = _plumes(Scene(rng, rising_share=rng.uniform(0.2, 0.6)), 2)
    for gases in (OXIDISING, REDUCING, OXIDISING):
        scene.expose((0.2, 1.2), _PLUME_S, scene.pick(gases))
        scene.wait(_BETWEEN_S)
    return scene


def _during_recovery(rng: Rng, gases: tuple[str, ...], size: Range) -> Scene:
    scene = Scene(rng)
    scene.wait(_LEAD_IN_S)
    for pause_s in (40, 170), (200, 330):
        scene.expose((0.8, 2.0), (80, 240))
        scene.wait(pause_s)
        scene.expose(size, (60, 180), scene.pick(gases))
        scene.wait((500, 800))
    return scene


@_family
def oxidiser_on_tail(rng: Rng) -> Scene:
    """An oxidiser while the sensors recover, which moves them the same way."""
    return _during_recovery(rng, OXIDISING, (0.25, 0.9))


@_family
def gas_on_tail(rng: Rng) -> Scene:
    """A weak gas while the sensors recover from a strong one."""
    return _during_recovery(rng, REDUCING, (0.12, 0.5))


@_family
def lower_level(rng: Rng) -> Scene:
    """Strong gas drops to a low level that stands for half an hour."""
    scene = Scene(rng)
    gas = scene.pick()
    scene.wait(_LEAD_IN_S)
    scene.expose((1.2, 3.0), (120, 500), gas)
    scene.expose((0.2, 0.5), (1500, 2100), gas, plume=False)
    scene.wait((900, 1200))
    return scene


@_family
def gas_in_warm_up(rng: Rng) -> Scene:
    """Gas arrives two to four minutes after power-on and stays past the fifth; later a plume."""
    scene = Scene(rng)
    scene.cold = True
    scene.wait((120, 240))
    scene.expose((0.8, 2.0), (240, 500), plume=bool(rng.random() < 0.5))
    scene.wait((500, 700))
    return _plumes(scene, 1)


@_family
def interference(rng: Rng) -> Scene:
    """Plumes; then an hour in which a radio or a loose contact moves one channel by 1 to 4 % for seconds."""
    scene = _plumes(Scene(rng), 2)
    scene.bursts = [(s, s + scene.draw((1, 4))) for s in scene.now_s + rng.uniform(0, HOUR_S, 6)]
    scene.now_s += HOUR_S + 60
    return scene


def _lived_in(scene: Scene, row_s: float) -> Scene:
    scene.rate_hz = 1 / row_s
    scene.glitches_per_hour = 0  # in slow rows, one would last as long as gas
    scene.air.lived_in = True
    scene.air.daily = scene.rng.uniform(0.5, 1.0)
    return scene


@_family
def power_on(rng: Rng) -> Scene:
    """Two hours of clean air from power-on, at 0.5 Hz: two MQs plunge, sink and climb, and a TGS dips."""
    scene = Scene(rng, parts=("MQ-2", "MQ-5", "TGS2611"))
    scene.rate_hz = 0.5
    scene.cold = True
    scene.flicker = scene.noise
    scene.now_s = 2 * HOUR_S
    return scene


@_family
def windows(rng: Rng) -> Scene:
    """A day and a half of windows, draughts and a stuffy night, on an MQ and two VOC sensors, at 0.1 Hz."""
    scene = _lived_in(Scene(rng, parts=("MQ-135", "SGP40", "BME680")), 10)
    scene.now_s = 1.5 * DAY_S
    return scene


@_family
def moving_air(rng: Rng) -> Scene:
    """Walking and stopping for an hour, in clean air."""
    scene = Scene(rng)
    scene.wait(_LEAD_IN_S)
    while scene.now_s < HOUR_S:
        for_s = scene.draw((15, 400))
        scene.air.doings.airflow.append(everyday.airflow(scene.now_s, for_s, rng.uniform(0.4, 1)))
        scene.now_s += for_s + scene.draw((15, 300))
    return scene


@_family
def noisy_channel(rng: Rng) -> Scene:
    """Plumes, under 0.5 to 2 % of noise, and 10 to 25 % on one channel."""
    scene = Scene(rng)
    scene.noise = scene.draw((0.005, 0.02))
    scene.worst_noise = rng.uniform(0.1, 0.25)
    return _plumes(scene, 4, (0.4, 1.7))


@_family
def climate_glitches(rng: Rng) -> Scene:
    """Six hours of clean air at 0.2 Hz, in which single readings of the climate are far off."""
    scene = Scene(rng, channels=(1, 3))
    scene.rate_hz = 0.2
    scene.logs_climate = True
    scene.climate_glitches_per_hour = 3
    scene.now_s = 6 * HOUR_S
    return scene


@_family
def weeks(rng: Rng) -> Scene:
    """Two weeks of lived-in air on one MQ-5, a row a minute, through an 8-bit ADC."""
    scene = _lived_in(Scene(rng, parts=("MQ-5",)), 60)
    scene.logs_climate = False
    scene.adc_bits = 8
    scene.now_s = 14 * DAY_S
    return scene


@_family
def everyday_gas(rng: Rng) -> Scene:
    """Weak plumes and strong quarter-hours in turn, in six hours of lived-in air, at 0.5 Hz."""
    scene = _lived_in(Scene(rng, channels=(2, 4)), 2)
    for _ in range(3):
        scene.wait((2400, 3600))
        scene.expose((0.25, 0.5), _PLUME_S, visible_from=0.05)
        scene.wait((1800, 3000))
        scene.expose((1.3, 2.0), (900, 900), plume=False, visible_from=0.05)
    scene.wait((1800, 2400))
    return scene


@_family
def creep(rng: Rng) -> Scene:
    """A leak builds over one to three days of lived-in air, a row a minute; it is gas from 0.6."""
    scene = _lived_in(Scene(rng, channels=(1, 3)), 60)
    scene.wait((0.5 * DAY_S, DAY_S))
    ramp_s = rng.uniform(1, 3) * DAY_S
    seconds = (ramp_s + 2 * HOUR_S, ramp_s + 6 * HOUR_S)
    scene.expose((1.8, 2.2), seconds, plume=False, ramp_s=ramp_s, visible_from=0.6)
    return scene
