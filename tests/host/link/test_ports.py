import errno
import os
import socket
from unittest import mock

import pytest
import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from elba.link import ports
from elba.virtual import server
from tests.host.link.rig import elba, eventually
from tests.host.link.wires import Script

COMMANDS = ["monitor", "log", "doctor", "pull", "calibrate", "record", "flash --board starter"]


def plug_in(monkeypatch, **vendors):
    found = [ListPortInfo(name, skip_link_detection=True) for name in vendors]
    for port in found:
        port.vid = vendors[port.device]
    monkeypatch.setattr(list_ports, "comports", lambda: found)


@pytest.mark.parametrize("command", COMMANDS)
def test_no_port_is_one_clear_message(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = elba(*command.split())
    assert (result.status, result.err.count("\n")) == (3, 1)
    assert "no board found" in result.err
    assert not list(tmp_path.iterdir())


def test_two_boards_are_listed_and_neither_is_opened(monkeypatch):
    plug_in(monkeypatch, first=0x10C4, second=0x303A)
    result = elba("monitor")
    assert result.status == 2
    assert "--port first" in result.err and "--port second" in result.err


def test_the_board_is_told_from_built_in_ports_and_other_usb_devices(monkeypatch):
    plug_in(monkeypatch, built_in=None, modem=0x1199, board=0x1A86)
    assert ports.find_port() == "board"
    plug_in(monkeypatch, built_in=None, rare_bridge=0x067B)
    assert ports.find_port() == "rare_bridge"


def test_a_busy_terminal_device():
    controller, terminal = os.openpty()
    try:
        with ports.Port(os.ttyname(terminal)):
            result = elba("log", "--port", os.ttyname(terminal))
    finally:
        os.close(controller)
        os.close(terminal)
    assert result.status == 3
    assert "is busy" in result.err


@pytest.mark.parametrize("command", ["log", "flash --board starter --yes"])
def test_a_busy_virtual_board(monkeypatch, command):
    wire = Script()
    with server.Server(wire) as served, ports.Port(served.port) as first:
        first.write(b"mine")
        eventually(lambda: wire.heard)
        monkeypatch.setattr(server, "HANDOVER_S", 0)
        monkeypatch.setattr("elba.link.console.RESEND_S", 30)
        result = elba(*command.split(), "--port", served.port)
    assert (result.status, wire.heard) == (3, b"mine")
    assert "is busy" in result.err


def test_ports_that_are_none(tmp_path):
    (tmp_path / "notes.txt").touch()
    assert "there is no port" in elba("log", "--port", tmp_path / "gone").err
    assert "not a serial port" in elba("log", "--port", tmp_path / "notes.txt").err
    assert elba("log", "--port", "nonsense://x").status == 2
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "elba virtual" in elba("log", "--port", f"socket://127.0.0.1:{deaf.getsockname()[1]}").err


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (serial.SerialException(errno.EACCES, "could not open port"), "dialout"),
        (serial.SerialException(f"could not open port 'COM3': {PermissionError(13, 'denied')!r}"), "busy"),
        (serial.SerialException(f"could not open port 'COM3': {FileNotFoundError(2, 'no')!r}"), "no port"),
    ],
)
def test_each_systems_errors_get_their_advice(error, advice):
    assert advice in ports.explain("COM3", error)


def test_the_reset_lines_never_pass_through_the_state_that_resets(monkeypatch):
    """The usual circuit holds the chip in reset while RTS is raised and DTR is not."""
    seen = []

    class Lines(mock.Mock):
        def __setattr__(self, name, value):
            if name in ("dtr", "rts"):
                seen.append((name, value))
            super().__setattr__(name, value)

    monkeypatch.setattr(serial, "serial_for_url", lambda *_, **__: Lines())
    port = ports.Port("board")
    assert seen == []
    del port  # even if nobody closes it
    assert seen == [("rts", False), ("dtr", False)]
