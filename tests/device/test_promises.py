"""Promises 1 to 5 of docs/detector.md, on the whole firmware, with true sensors in the simulator's room."""

import re
from itertools import groupby

import pytest

from elba import boards
from elba.virtual.room import Room
from elba_core.channel import STATUS_NAMES
from elba_core.states import STATE_NAMES
from tests.device.bench import PARAMETERS, Bench

HOUR_S = 3600


class Device(Bench):
    def __init__(self, flash, board, stored, **room):
        self.flash = flash
        self.room = Room(boards.load(board).config, **room)
        self.air = self.room.air
        # The panel's polling is most of the cost of a virtual hour.
        files = stored and {PARAMETERS: stored}
        super().__init__(flash, board=board, files=files, world=self.room, display=None, buzzer=None)
        self.rig = self.board.rig

    def states(self, seconds):
        """What the detector says in that time, without repeats."""
        return [STATE_NAMES[state] for state, _ in groupby(sample.state for sample in self.run(seconds))]

    def faults(self):
        return [STATUS_NAMES[fault] for fault in self.samples[-1].faults if fault]

    def cycle(self, off_s=120):
        self.board.power_off()
        self.run(off_s)
        self.board.power_on()

    def stored_air(self):
        return re.search(r'"air_q12":\[(.*?)\]', (self.flash / PARAMETERS).read_text())[1]


@pytest.fixture
def start(tmp_path_factory):
    """Makes devices that are about to be switched on. `hz` slows the starter down, for long scenes."""
    devices = []

    def make(board="starter", stored=None, hz=None, **room):
        flash = tmp_path_factory.mktemp("flash")
        if hz:
            source = re.sub(r"sample_hz = \S+", f"sample_hz = {hz}", boards.load(board).source)
            board = tmp_path_factory.mktemp("board") / f"{board}.toml"
            board.write_text(source.replace("[button]\npin = 0", ""), "utf-8")
        devices.append(Device(flash, board, stored, **room))
        return devices[-1]

    yield make
    for device in devices:
        device.close()


@pytest.fixture(scope="session")
def usual_air(tmp_path_factory):
    """What a starter stores of the room when its sensors are warm."""
    device = Device(tmp_path_factory.mktemp("learning"), "starter", None, cold=False)
    device.until("air")
    device.run(20)
    device.close()
    return (device.flash / PARAMETERS).read_bytes()


@pytest.fixture
def warm(start, usual_air):
    def make(**options):
        device = start(stored=usual_air, cold=False, **options)
        device.until("air")
        device.run(200)
        return device

    return make


def test_gas_that_arrives_while_the_bus_hangs_is_seen_when_it_returns(warm):
    device = warm()
    device.rig.bus_hung = True
    device.air.release("methane", 4400)
    assert device.states(15)[-1] == "fault"
    device.rig.bus_hung = False
    assert "air" not in device.states(40)
    assert device.states(600) == ["gas"]


def test_gas_that_arrives_in_a_dip_of_the_supply_is_seen(warm):
    device = warm()
    device.rig.supply_volts = 3.9
    device.air.release("methane", 4400)
    device.run(20)
    device.rig.supply_volts = 5
    assert "air" not in device.states(40)
    assert device.states(600) == ["gas"]


def test_a_short_hang_does_not_cost_the_mq7_its_air(start):
    device = start("mq7")
    device.until("air")
    device.run(400)
    device.rig.bus_hung = True
    device.run(3)
    device.rig.bus_hung = False
    device.air.release("carbon-monoxide", 50, ramp_s=200)
    device.run(400)
    assert device.states(900) == ["gas"]


def test_a_little_more_gas_at_each_start_is_never_learned(start, usual_air):
    device = start(stored=usual_air, hz=0.5)
    before = [int(level) for level in device.stored_air().split(",")]
    for ppm in 50, 170, 500, 1400, 3800, 10_000:
        device.air.clear()
        device.air.release("methane", ppm)
        assert device.states(900)[-1] in (("trace", "gas") if ppm == 50 else ("gas",)), ppm
        device.cycle()
    assert all(int(now) >= then - 1 for now, then in zip(device.stored_air().split(","), before, strict=True))


@pytest.mark.parametrize(("ppm", "within_s"), [(2200, 120), (10_000, 90)])
def test_a_start_in_gas_alarms_against_the_stored_air(start, usual_air, ppm, within_s):
    device = start(stored=usual_air)
    device.air.release("methane", ppm, at_s=-1)
    assert device.states(within_s) == ["warmup", "gas"]
    assert device.samples[-1].air_differs
    assert device.states(600) == ["gas"]


@pytest.mark.parametrize("remembers", [False, True])
def test_walking_into_gas_just_after_the_plunge_alarms(start, usual_air, remembers):
    device = start(stored=remembers and usual_air)
    assert device.states(45) == ["warmup"]
    device.air.release("methane", 1000)
    assert device.states(20)[-1] == "gas"
    assert device.states(600) == ["gas"]
    device.air.clear()
    device.until("air", 2 * HOUR_S, key="state")


def test_gas_in_the_first_learning_survives_a_reset_and_a_press(start):
    device = start()
    device.run(200)
    device.air.release("methane", 2200)
    assert device.states(30)[-1] == "gas"
    device.board.reset()
    device.run(10)
    device.press()
    assert device.shown(900) == {"gas"}
    device.air.clear()
    device.until("air", 2 * HOUR_S, key="state")


def test_a_first_start_far_below_the_range_for_clean_air_needs_a_forced_zero(start):
    device = start()
    device.air.release("methane", 10_000, at_s=-1)
    states = device.states(900)
    assert states[-1] == "gas"
    assert "air" not in states
    assert not (device.flash / PARAMETERS).exists()
    assert device.ask("zero")[-1].fields["code"] == "refused"
    device.must("zero --force")
    assert device.states(200) == ["learning", "air"]


@pytest.mark.parametrize("seed", range(3))
def test_warm_up_does_not_end_an_alarm_for_gas_that_still_stands(start, seed):
    device = start(seed=seed)
    device.air.release("methane", 1000, at_s=20)
    assert device.states(900)[-1] == "gas"
    assert (len(device.events("gas")), len(device.events("clear"))) == (1, 0)


@pytest.mark.parametrize("humidity_cycle", [0, 8])
def test_a_leak_that_takes_a_day_is_gas(start, usual_air, humidity_cycle):
    device = start(stored=usual_air, cold=False, hz=0.1)
    device.air.cycle_humidity(humidity_cycle)
    assert device.states(HOUR_S)[-1] == "air"
    device.air.leak("methane", 4400, over_s=24 * HOUR_S)
    device.run(12 * HOUR_S)
    assert device.states(12 * HOUR_S) == ["gas"]


def test_gas_in_a_cold_damp_cellar_is_gas_and_the_cellar_is_not(warm):
    device = warm()
    device.air.move(warmer_c=-12, damper_pct=35)
    assert "gas" not in device.states(20)
    device.air.release("methane", 200)
    assert device.states(30)[-1] == "gas"
    assert device.states(600) == ["gas"]


def test_a_dead_heater_is_a_named_fault_and_the_others_go_on(start):
    device = start(cold=False, air_ohms={"mq2": 33e3})
    device.until("air")
    device.rig.fail("mq2", "cold")
    assert device.states(90) == ["air", "fault"]
    assert device.faults() == ["cold"]
    device.air.release("methane", 1000)
    assert device.states(30)[-1] == "gas"


@pytest.mark.parametrize("remembers", [False, True])
def test_a_channel_that_is_frozen_from_power_on_is_a_fault_before_the_device_is_ready(
    start, usual_air, remembers
):
    device = start(stored=remembers and usual_air)
    device.run(20)
    device.rig.fail("mq2", "frozen")
    device.cycle()
    assert "air" not in device.states(400)
    assert device.faults() == ["frozen"]


def _window(device):
    device.air.open_window(for_s=1200)
    return 1200


def _sag(device):
    device.rig.supply_volts = 4.7
    assert "gas" not in device.states(300)
    device.rig.supply_volts = 5
    return 0


def _walk(device):
    device.air.walk(for_s=300)
    return 300


@pytest.mark.parametrize("happen", [_window, _sag, _walk])
def test_everyday_life_sounds_no_siren_and_is_soon_air_again(warm, happen):
    device = warm(hz=1)
    assert "gas" not in device.states(happen(device) + 300)
    assert device.states(900) == ["air"]


@pytest.mark.parametrize("remembers", [False, True])
def test_the_plunge_at_power_on_is_not_gas(start, usual_air, remembers):
    device = start(stored=remembers and usual_air)
    assert device.states(900) == (["warmup", "air"] if remembers else ["warmup", "learning", "air"])
