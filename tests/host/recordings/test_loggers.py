"""Look-alikes of what particular loggers write."""

import json

import numpy as np
import pytest

from elba.errors import InputError
from elba_core import lines
from elba_core.channel import FALLS, FRESH, INVALID, NOT_DUE, OPEN, Channel
from elba_core.sample import SampleWriter


def names(recording):
    return [channel.name for channel in recording.channels]


def test_a_serial_monitor_capture_with_named_readings(load):
    found = load(
        "11:59:50.000 -> Calibrating, R0 = 10.5\r\n"
        + "".join(f"11:59:5{n}.500 -> O3: 31.0 ppm, NOx: 0.00 ppm\r\n" for n in range(1, 6))
        + "1:59:56.500 -> O3: nan ppm, NOx: 0.00 ppm\r\n"
    )
    assert names(found) == ["O3", "NOx"]
    assert found.time_s.tolist() == [0, 1, 2, 3, 4, 5]
    assert found.ohms[0].tolist() == [250_000, 1e6]
    assert found.status[-1].tolist() == [INVALID, FRESH]
    assert "1 time that had lost the hour's first digit, mended" in found.source.notes()


def test_a_capture_whose_header_comes_late(load):
    rows = [f"12:00:0{n}.000 -> 31.00 ppm  |  0.00 ppm\n" for n in range(8)]
    rows[3:3] = ["2:00:02.500 -> CO (ppm)  |  NH₃ (ppm)\n", "12:00:02.600 -> ----------\n"]
    found = load("".join(rows))
    assert names(found) == ["CO", "NH₃"]
    assert found.time_s.tolist() == list(range(8))
    assert found.ohms.tolist() == [[250_000, 1e6]] * 8


def test_a_sketch_that_prints_one_reading_a_line(load):
    boot = b"go\n\x00rst:0x1 (POWERON_RESET)\n\xe0\x80\n"
    round_ = "Temperature = 21.50 *C\nHumidity = 40.00 %\nGas = {} KOhms\n\n"
    found = load(boot + "".join(round_.format(80 + n % 2) for n in range(9)).encode(), rate=0.5)
    assert found.time_s.tolist() == list(range(0, 18, 2))
    assert (names(found), found.ohms[1, 0], found.temp_c[0], found.rh_pct[0]) == (["Gas"], 81_000, 21.5, 40)


@pytest.mark.parametrize(
    "line",
    [
        "10:00:0{0}.000 > mq2:{1}\tmq3:7",
        "[2025-01-01 10:00:0{0}.000] mq2={1} mq3=7",
        "2025-01-01 10:00:0{0} mq2: {1} | mq3: 7",
        '{{"time_ms": {0}000, "mq2": {1}, "mq3": 7}}',
    ],
)
def test_other_ways_to_print_named_readings(load, line):
    found = load("".join(line.format(n, 5 + n % 2) + "\n" for n in range(6)), unit="kohm")
    assert names(found) == ["mq2", "mq3"]
    assert found.time_s.tolist() == list(range(6))
    assert found.ohms[1].tolist() == [6000, 7000]


def test_a_capture_clipped_in_a_number_drops_that_number(load):
    found = load("a: 5000, b: 6000\n" * 5 + "a: 5000, b: 60", rate=1, unit="ohm")
    assert found.status[-1].tolist() == [FRESH, NOT_DUE]


def test_a_file_with_no_header_shows_its_first_row_and_names_the_options(load):
    text = "4960,730.43,31.00\n4970,735.19,31.00\n10,729.63,31.00\n"
    with pytest.raises(InputError, match=r"(?s)--rate HZ.*--channels.*--unit.*1 '4960', 2 '730.43'"):
        load(text)
    found = load(text, rate=1, channels="CO=2,CH4=3", unit="ppm")
    assert (names(found), len(found), found.ohms[0, 1]) == (["CO", "CH4"], 3, 250_000)


def test_home_assistant_history_gets_a_column_for_each_entity(load):
    states = {"gas_resistance": ["90000", "unavailable", "80000"], "temperature": ["21.5"], "co2": ["600"]}
    text = "entity_id,state,last_changed\n" + "".join(
        f"sensor.hall_{entity},{state},2025-04-25T21:0{minute}:{place}0.000Z\n"
        for place, entity in enumerate(states)
        for minute, state in enumerate(states[entity])
    )
    found = load(text)
    assert names(found) == ["sensor.hall_gas_resistance"]
    assert found.time_s.tolist() == [0, 10, 20, 60, 120]
    assert found.status[:, 0].tolist() == [FRESH, NOT_DUE, NOT_DUE, INVALID, FRESH]
    assert found.temp_c[1] == 21.5
    assert names(load(text, channels="*co2", unit="ppm")) == ["sensor.hall_co2"]


def bosch(sleeps, bursts=2):
    """Two chips that scan two heater steps of a second each, three times between sleeps."""
    keys = "sensor_index timestamp_since_poweron real_time_clock temperature relative_humidity"
    keys += " resistance_gassensor heater_profile_step_index label_tag error_code"
    rows = [
        [chip, 1000 * (burst * 2 * (3 + sleeps) + 2 * scan + step), 0, 25, 50, ohms, step, 1001 * burst, 0]
        for burst in range(bursts)
        for scan in range(3)
        for step in range(2)
        for chip in range(2)
        for ohms in [(1 + scan) * 10 ** (4 + step) + chip]
    ]
    config = {
        "heaterProfiles": [{"id": "h", "timeBase": 100, "temperatureTimeVectors": [[320, 10], [100, 10]]}],
        "dutyCycleProfiles": [{"id": "d", "numberScanningCycles": 3, "numberSleepingCycles": sleeps}],
        "sensorConfigurations": [
            {"sensorIndex": n, "heaterProfile": "h", "dutyCycleProfile": "d"} for n in (0, 1)
        ],
    }
    body = {"dataColumns": [{"key": key} for key in keys.split()], "dataBlock": rows}
    return json.dumps({"configHeader": {}, "configBody": config, "rawDataBody": body}, indent=1)


def test_a_bosch_file_gives_a_channel_for_each_heater_step_of_one_chip(load, tmp_path):
    labels = [{"labelTag": 0, "labelName": "Initial"}, {"labelTag": 1001, "labelName": "Avocado"}]
    (tmp_path / "a.bmelabelinfo").write_text(json.dumps({"labelInformation": labels}))
    with pytest.raises(InputError, match="sensors 0, 1: choose one with --sensor"):
        load(bosch(0), "a.bmerawdata")
    found = load(bosch(0), "a.bmerawdata", sensor=1)
    assert found.channels == tuple(Channel(f"step{n}", "BME688", n, period_ms=2000) for n in (0, 1))
    np.testing.assert_array_equal(found.ohms[:2], [[10_001, np.nan], [np.nan, 100_001]])
    assert found.labels.tolist() == [""] * 6 + ["Avocado"] * 6


def test_the_low_scans_after_a_sleep_are_not_readings(load):
    found = load(bosch(5, bursts=200), sensor=0)
    assert found.ohms[found.status[:, 0] == FRESH, 0].tolist() == [30_000] * 200
    assert found.channels[0].period_ms == 16_000
    assert found.source.notes()[0].startswith("800 readings taken while the sensor settled")


def test_a_bosch_file_that_was_cut_short_keeps_its_whole_rows(load):
    found = load(bosch(0)[:-40], sensor=1)
    assert len(found) == 11
    assert found.source.notes() == ["1 clipped last line, its cut cell read as empty"]


def sample_line(number):
    sample, writer = lines.Sample(2), SampleWriter(2)
    sample.number, sample.elapsed_ms, sample.temp_centi_c = number, 500, -105
    sample.ohms[0], sample.status[1] = 9000 + number, OPEN
    return bytes(writer.buffer[: writer.format(sample)])


def test_a_capture_of_our_own_console(load):
    fields = {
        "index": 0,
        "name": "mq2",
        "sensor": "MQ-2",
        "heater_step": 0,
        "direction": "falls",
        "period_ms": 500,
    }
    capture = [
        b"ets Jun  8 2016 00:22:57\r\n",
        lines.compose("channel", list(fields.items())),
        sample_line(1),
        b"12:00:00.000 -> " + sample_line(2),
        sample_line(3).replace(b"9003", b"903"),
        lines.compose("applied", [("action", "force-zero"), ("after", 3), ("rev", 1)]),
        sample_line(4),
        sample_line(1),
        sample_line(2)[:-20],
    ]
    found = load(b"".join(capture))
    assert found.channels == (Channel("mq2", "MQ-2", 0, FALLS, 500), Channel("s2"))
    assert found.time_s.tolist() == [0, 0.5, 1.5, 2]
    assert found.ohms[:, 0].tolist() == [9001, 9002, 9004, 9001]
    assert (found.status[0, 1], found.temp_c[0]) == (OPEN, -1.05)
    assert [(command.row, command.action) for command in found.commands] == [(2, "force-zero")]
    assert "1 sample lost between the device and the recording" in found.source.notes()
