"""What can be done to a virtual board in a room, as its firmware then reads it."""

from contextlib import ExitStack

import numpy as np
import pytest

from elba import boards
from elba.errors import InputError
from elba.virtual.board import VirtualBoard
from elba.virtual.flash import install
from elba.virtual.room import Room
from elba_core import lines
from elba_core.channel import FRESH


@pytest.fixture
def new(tmp_path):
    with ExitStack() as stack:

        def build(name="starter", cold=False, without="", **options):
            config = boards.Board(name, boards.load(name).source.replace(without, "")).config
            install(tmp_path, config)
            room = Room(config, cold=cold, **options)
            return stack.enter_context(VirtualBoard(config, tmp_path, room)), room

        yield build


def run(board, seconds):
    """Each sample's ln R, less that of clean air; NaN where there is no reading."""
    board.run(seconds)
    rows = []
    for raw in board.read().splitlines():
        try:
            line = lines.parse(raw)
        except lines.LineError:
            continue
        if line.kind == "sample":
            sample = lines.parse_sample(line)
            pairs = zip(sample.ohms, sample.status, strict=True)
            rows.append([ohms if status == FRESH else np.nan for ohms, status in pairs])
    return np.log(np.array(rows) / board.world.air_ohms)


def skim(room, *times_s):
    """The same at these times, without the firmware."""
    rows = []
    for time_s in times_s:
        room.clock_ms = lambda ms=1000 * time_s: ms
        room.advance()
        rows.append([room.ohms(channel) / ohms for channel, ohms in enumerate(room.air_ohms)])
    return np.log(rows)


def test_gas_that_is_there_before_power_on(new):
    board, room = new(cold=True)
    room.air.release("methane", 4400, at_s=-1)
    assert run(board, 90)[-1] == pytest.approx([-2.3, -3.1, -2.6], abs=0.3)


@pytest.mark.parametrize(
    ("name", "without", "way"), [("starter", "", 1), ("starter", "switch_pin = 26", 1), ("sgp41", "", -1)]
)
def test_each_power_cycle_brings_a_warm_up(new, name, without, way):
    board, _ = new(name, without=without)
    assert np.nanmax(abs(run(board, 15))) < 0.03
    for _ in range(2):
        board.power_off()
        board.run(120)
        board.power_on()
        early, late = run(board, 14)[-1], run(board, 60)[-1]
        assert way * (early[0] - late[0]) > 0.1


def test_the_highest_specimen_starts_cold_without_a_fault(new):
    board, _ = new(cold=True, air_ohms={"mq5": 1.4e6})
    board.run(120)
    assert b"unplugged" not in board.read()
    assert abs(run(board, 2)[-1, 1]) < 0.2
    with pytest.raises(InputError, match=r"mq9.*mq2, mq5"):
        Room(board.config, air_ohms={"mq9": 1e6})


def test_a_slow_leak_under_a_cycle_of_humidity():
    room = Room(boards.load("starter").config, cold=False)
    room.air.leak("methane", 4400, over_s=7200)
    room.air.cycle_humidity(8, period_s=9600)
    course = skim(room, *range(0, 7201, 600))
    assert np.diff(course, axis=0).min() > -0.45
    assert course[-1] == pytest.approx([-2.3, -3.1, -2.6], abs=0.13)
    assert room.rh_pct == pytest.approx(45 - 8, abs=3)


def test_a_cellar_and_a_glitch():
    room = Room(boards.load("starter").config, cold=False)
    room.air.move(warmer_c=-12, damper_pct=35)
    skim(room, 100)
    assert (room.temp_c, room.rh_pct) == pytest.approx((10, 80), abs=1)
    room.glitch_humidity(-40)
    for time_s, rh_pct in (100.5, 40), (101.5, 80):
        skim(room, time_s)
        assert room.rh_pct == pytest.approx(rh_pct, abs=1)


def test_a_window_lifts_a_voc_sensor_for_an_hour():
    room = Room(boards.load("sgp41").config, cold=False)
    room.air.open_window(for_s=1200)
    opened, after = skim(room, 1200, 4800)[:, 0]
    assert after < 0.1 < 0.5 < opened < 1.05


def test_one_channel_can_be_made_noisy():
    room = Room(boards.load("starter").config, cold=False)
    room.sensors["mq2"].noise = 0.2
    assert skim(room, *range(100)).std(axis=0) == pytest.approx([0.2, 0.002, 0.002], rel=0.3)


def test_stopping_looks_like_gas():
    room = Room(boards.load("starter").config, cold=False)
    room.air.walk(for_s=60)
    walking, stopped = skim(room, 60, 120)
    assert ((walking > 0.07) & (walking < 0.5)).all()
    assert abs(stopped).max() < 0.02


def test_lived_in_air_is_restless_and_plain_air_is_not():
    config = boards.load("starter").config
    plain, lived = (
        skim(Room(config, cold=False, lived_in=on), *range(0, 20_000, 100)) for on in (False, True)
    )
    assert np.ptp(plain) < 0.15 < np.ptp(lived) < 0.8


def test_a_low_supply_cools_the_elements_and_they_plunge_back(new):
    board, _ = new()
    run(board, 12)
    board.rig.supply_volts = 4.7
    course = run(board, 50)[:, 0]
    assert course[2] < 0.03 < 0.1 < course[-1] < 0.15
    board.rig.supply_volts = 3.9
    assert np.isnan(run(board, 20)[2:]).all()
    board.rig.supply_volts = 5.0
    assert abs(run(board, 70)[-1]).max() < 0.05


def test_gas_that_comes_while_the_bus_hangs_is_there_afterwards(new):
    board, room = new()
    run(board, 12)
    board.rig.bus_hung = True
    room.air.release("methane", 4400)
    assert np.isnan(run(board, 15)[2:]).all()
    board.rig.bus_hung = False
    assert run(board, 15)[-1].max() < -1.8


def test_a_dead_heater_rises_thirtyfold_in_a_minute_and_goes_deaf(new):
    board, room = new(air_ohms={"mq2": 33e3})
    run(board, 12)
    board.rig.fail("mq2", "cold")
    assert run(board, 60)[-1, 0] == pytest.approx(np.log(30), abs=0.15)
    room.air.release("methane", 4400)
    dead, alive, _ = run(board, 20)[-1]
    assert dead > 3.3
    assert alive < -2
    with pytest.raises(ValueError, match="only an analog sensor"):
        board.rig.fail("sht4x", "cold")


def test_a_channel_frozen_from_power_on_reads_as_clean_air(new):
    board, room = new(cold=True)
    board.rig.fail("mq2", "frozen")
    room.air.release("methane", 4400)
    course = run(board, 20)[-10:, 0]
    assert np.ptp(course) == 0
    assert course[0] == pytest.approx(0, abs=0.01)


def test_an_mq7_answers_to_carbon_monoxide_at_its_low_step(new):
    board, room = new("mq7")
    room.air.release("carbon-monoxide", 50)
    mq2, mq7 = np.nanmin(run(board, 152), axis=0)
    assert mq7 == pytest.approx(-2.86, abs=0.2)
    assert mq2 > -0.25


def test_nitrogen_dioxide_lifts_only_the_elements_that_are_made_for_it():
    board = boards.load("array16")
    room = Room(board.config, cold=False)
    (air,) = skim(room, 0)
    room.air.release("nitrogen-dioxide", 0.3)
    moved = skim(room, 100)[0] - air
    assert [each.name for each, by in zip(board.channels, moved, strict=True) if by > 0.5] == [
        "ox",
        "sgp_nox",
    ]
