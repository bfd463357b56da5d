import math

import numpy as np
import pytest

from elba.errors import InputError
from elba.simulation.air import Move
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


def test_the_heater_must_warm_up_each_time_it_is_switched_on():
    world = World()
    sensor = world.add_sensor("mq2", noise=0)
    cold, hot = ln_ohms(world, sensor, 0), ln_ohms(world, sensor, 600)
    assert hot - cold > 0.6
    sensor.heat(True)
    assert ln_ohms(world, sensor, 601) == pytest.approx(hot, abs=0.01)
    sensor.heat(False)
    sensor.heat(True)
    assert ln_ohms(world, sensor, 602) == pytest.approx(cold, abs=0.1)


def test_climate_moves_and_takes_the_sensor_with_it():
    world, sensor = warm()
    air = ln_ohms(world, sensor, 0)
    world.air.moves.append(Move(world.time_s, -20, 0, 8.0))
    assert ln_ohms(world, sensor, 200) - air > 0.1
    assert (world.temp_c, world.rh_pct) == pytest.approx((2, 45), abs=1)


@pytest.mark.parametrize(("gas", "ppm", "cause"), [("tea", 1, "'tea'.*ethanol"), ("ethanol", -1, "not -1")])
def test_a_bad_release_is_refused(gas, ppm, cause):
    with pytest.raises(InputError, match=cause):
        World().release(gas, ppm)
