import math

import numpy as np
import pytest

from elba.errors import InputError
from elba.simulation.world import World


def ln_ohms(world, sensor, at_s, heaters_c=(320,)):
    world.time_s = at_s
    return np.log([sensor.ohms(heater_c) for heater_c in heaters_c])


def warm(seed=0, **traits):
    world = World(seed)
    return world, world.add_sensor("mq2", cold=False, noise=0, **traits)


def test_gas_comes_and_goes():
    world, sensor = warm(air_ohm=20e3)
    air = ln_ohms(world, sensor, 10)
    assert air == pytest.approx(math.log(20e3), abs=0.01)
    world.release("ethanol")
    assert -1.6 < ln_ohms(world, sensor, 70) - air < -0.5
    world.clear()
    assert ln_ohms(world, sensor, 75) - air < -0.4
    assert ln_ohms(world, sensor, 1500) == pytest.approx(air, abs=0.05)


def test_a_reading_does_not_depend_on_how_often_it_is_taken():
    ends = []
    for step_s in (0.25, 130):
        world, sensor = warm()
        world.release("acetone", at_s=40, for_s=70)
        ends.append([ln_ohms(world, sensor, t) for t in np.arange(0, 130.1, step_s)][-1])
    assert ends[0] == pytest.approx(ends[1], abs=0.005)
    assert ends[0] < math.log(50e3) - 0.2


def test_each_gas_has_its_own_pattern_over_heater_steps_in_every_world():
    def pattern(gas, seed):
        world, sensor = warm(seed)
        air = ln_ohms(world, sensor, 0, (200, 300, 400))
        world.release(gas)
        moved = ln_ohms(world, sensor, 60, (200, 300, 400)) - air
        return moved / np.linalg.norm(moved)

    assert pattern("ethanol", 0) @ pattern("ethanol", 1) > 0.999
    assert pattern("ethanol", 0) @ pattern("methane", 0) < 0.85


def test_an_oxidiser_element_rises_with_no2_and_all_but_ignores_fuel():
    world, sensor = warm(material="oxidiser")
    air = ln_ohms(world, sensor, 0)
    world.release("ethanol", for_s=60)
    assert abs(ln_ohms(world, sensor, 60) - air) < 0.2
    world.release("nitrogen-dioxide")
    assert ln_ohms(world, sensor, 200) - air > 0.5


@pytest.mark.parametrize(
    ("part", "gas", "ppm", "change"),
    [
        ("MQ-2", "methane", 4400, -2.3),
        ("MQ-4", "methane", 4400, -2.0),
        ("MQ-5", "methane", 4400, -3.1),
        ("MQ-6", "methane", 4400, -2.6),
        ("MQ-7", "carbon-monoxide", 100, -math.log(27.5)),
        ("MiCS-2714", "nitrogen-dioxide", 0.3, 0.7),
        ("SGP40", "methane", 4400, 0),
    ],
)
def test_a_named_part_follows_its_data_sheet(part, gas, ppm, change):
    world, sensor = warm(part=part)
    air = ln_ohms(world, sensor, 0)
    world.release(gas, ppm)
    assert ln_ohms(world, sensor, 600) - air == pytest.approx(change, abs=0.06)


def test_a_strong_dose_lingers():
    world, sensor = warm(part="MQ-3")
    air = ln_ohms(world, sensor, 0)
    world.release("ethanol", 400, for_s=60)
    assert ln_ohms(world, sensor, 60) - air < -4
    assert -1.8 < ln_ohms(world, sensor, 660) - air < -1


@pytest.mark.parametrize("name", "abcdef")
def test_an_mq_plunges_sinks_and_climbs_while_a_tgs_dips(name):
    world = World()
    mq, tgs = (world.add_sensor(name, 1, noise=0, part=part) for part in ("MQ-4", "TGS2611"))
    times_s = (10, 70, 210, 400, 1620, 10_000)
    mqs, tgss = np.array([[ln_ohms(world, each, s)[0] for each in (mq, tgs)] for s in times_s]).T
    assert 0.2 < mqs[0] - mqs[1] < 3
    assert 0 < mqs[1] - mqs[3] < 0.3
    assert mqs[5] > mqs[3] + 0.03
    assert -0.42 < tgss[2] < -0.28
    assert abs(tgss[4]) < 0.04


def test_climate_moves_and_takes_the_sensor_with_it():
    world, sensor = warm()
    air = ln_ohms(world, sensor, 0)
    world.move(warmer_c=-20)
    assert ln_ohms(world, sensor, 200) - air > 0.1
    assert (world.temp_c, world.rh_pct) == pytest.approx((2, 45), abs=1)


@pytest.mark.parametrize(("gas", "ppm", "cause"), [("tea", 1, "'tea'.*ethanol"), ("ethanol", -1, "not -1")])
def test_a_bad_release_is_refused(gas, ppm, cause):
    with pytest.raises(InputError, match=cause):
        World().release(gas, ppm)


def test_an_unknown_part_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"'MQ-1'.*MQ-2"):
        World().add_sensor("x", part="MQ-1")
