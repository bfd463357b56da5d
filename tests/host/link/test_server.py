import socket
from dataclasses import replace

import numpy as np
import pytest
from mpremote.transport import TransportExecError

import elba as api
from elba import boards
from elba.link.ports import Port
from elba.recordings.recording import Recording
from elba.virtual.server import Server
from elba.virtual.server_controls import HELP, replay_on
from tests.host.link.rig import elba, served
from tests.host.link.wires import Script


def test_a_web_pages_request_never_reaches_the_board():
    wire = Script()
    with Server(wire) as server:
        host, number = server.port.removeprefix("socket://").split(":")
        assert host == "127.0.0.1"
        with socket.create_connection((host, int(number)), timeout=60) as browser:
            browser.sendall(b"POST / HTTP/1.1\r\n\r\n\x03\x01print(1)\x04")
            assert browser.recv(100) == b""
    assert wire.heard == b""


@pytest.mark.parametrize("paste", [True, False])
def test_the_raw_repl_runs_code_and_reports_errors_as_mpremote_expects(paste):
    with served(bare=True) as stage, Port(stage.port) as port, port.blocking():
        transport = port.transport
        transport.use_raw_paste = paste
        transport.enter_raw_repl()
        assert transport.eval(f"len({'x' * 9000!r})") == 9000
        with pytest.raises(TransportExecError, match="ZeroDivisionError"):
            transport.exec("1 / 0")
        assert not transport.fs_exists("nothing")


def test_what_can_be_typed():
    with served(speed=200) as stage, api.connect(stage.port) as device:
        assert stage.tell("what?") == HELP
        for line in (
            "gas unicorn",
            "gas ethanol -1",
            "speed nan",
            "break mq9",
            "break mq2 badly",
            "break ads1115 cold",
            "press x",
        ):
            with pytest.raises(api.InputError):
                stage.tell(line)
        next(sample for sample in device if sample.state == "air")
        assert stage.tell("Gas 800ppm") == "Released 800 ppm of ethanol."
        next(sample for sample in device if sample.state == "gas")
        stage.tell("press")
        assert any(sample.muted_s for sample, _ in zip(device, range(2000), strict=False))


def test_a_recording_of_other_sensors_is_adapted_and_played():
    time_s = np.arange(100.0)
    ohms = np.column_stack([np.full(100, 80e3), np.full(100, 9e6)])
    recording = Recording((api.Channel("a"), api.Channel("b")), time_s, ohms, np.zeros((100, 2), np.uint8))
    world, notes = replay_on(boards.load("starter"), recording)
    assert notes == ["mq2 plays a", "mq5 plays b, times 0.0644 to suit its circuit", "mq6 plays a"]
    low = replace(recording, ohms=ohms * [1, 0.01])  # measurable, but it would be an alarm
    assert "times 6.44" in replay_on(boards.load("starter"), low)[1][1]
    with served(world=world) as stage, api.connect(stage.port) as device:
        sample = next(sample for sample in device if sample.step.number > 40)
        with pytest.raises(api.InputError, match="recording"):
            stage.tell("gas")
    assert list(sample.ohms.values()) == pytest.approx([80e3, 580e3, 80e3], rel=0.02)


def test_a_folder_of_other_files_is_not_taken_for_a_flash(tmp_path):
    (tmp_path / "main.py").write_text("mine")
    assert elba("virtual", "--flash", tmp_path, typed="quit\n").status == 2
    for _ in range(2):
        assert elba("virtual", "--flash", tmp_path / "new", typed="quit\n").status == 0
