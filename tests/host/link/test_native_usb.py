"""An ESP32-S3 on its own USB port, which is one USB device in MicroPython and another in the bootloader."""

import os
import shutil
import termios
from contextlib import ExitStack

import esptool
import pytest
import serial
from esptool.targets import ESP32S3ROM
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from elba.errors import LinkError
from elba.link import console, ports, repl
from elba.virtual.server import Server
from tests.host.link.rig import elba, served
from tests.host.link.rom import Rom, image_bytes
from tests.host.link.wires import Script, port_of


def usb_device(name, location):
    port = ListPortInfo(name, skip_link_detection=True)
    port.vid, port.location = 0x303A, location
    return port


class S3(Script):
    """The bootloader's end. Sockets have no DTR and RTS, so this stands around esptool's `detect_chip`."""

    def __init__(self, stage, stack, monkeypatch, by_hand):
        super().__init__()
        self.stage, self.rom = stage, Rom(chip_id=ESP32S3ROM.IMAGE_CHIP_ID)
        self.in_rom = self.by_hand = by_hand
        self.rom_port = stack.enter_context(Server(self)).port
        self.neighbour = Script()
        self._neighbours_port = stack.enter_context(port_of(self.neighbour))
        self._detect_chip = esptool.detect_chip
        monkeypatch.setattr(esptool, "detect_chip", self.detect_chip)
        monkeypatch.setattr(esptool.ESPLoader, "get_usb_vid_pid", lambda loader: (0x303A, 0x1001))
        monkeypatch.setattr(list_ports, "comports", self.comports)

    @property
    def port(self):
        return self.rom_port if self.in_rom else self.stage.port

    def comports(self):
        own = usb_device(self.port, "1-2:1.0" if self.in_rom else "1-2:1.1")
        return [usb_device(self._neighbours_port, "1-3:1.0"), own]

    def detect_chip(self, port, connect_mode="default-reset", **options):
        assert port == self.port
        if connect_mode == "no-reset" and self.in_rom:
            return self._detect_chip(port, connect_mode=connect_mode, **options)
        if connect_mode == "no-reset":
            raise esptool.FatalError("Failed to connect")
        assert not self.by_hand, "a reset may undo the bootloader that was entered by hand"
        self.in_rom = True
        self.rom.registers[ESP32S3ROM.RTC_CNTL_OPTION1_REG] = ESP32S3ROM.RTC_CNTL_FORCE_DOWNLOAD_BOOT_MASK
        raise termios.error(5, "Input/output error")

    def write(self, data):
        self.say(self.rom.answer(data))
        registers = self.rom.registers
        watchdog_bites = registers.get(ESP32S3ROM.RTC_CNTL_WDTCONFIG0_REG, 0) >> 31
        if self.in_rom and watchdog_bites and not registers.get(ESP32S3ROM.RTC_CNTL_OPTION1_REG):
            shutil.rmtree(self.stage.board.flash.folder)
            self.stage.board.flash.folder.mkdir()
            self.stage.board.reset()
            self.in_rom = False
            repl.ENTER_TIMEOUT_S, console.RESEND_S = 5, 1


@pytest.mark.parametrize("by_hand", [False, True])
def test_the_board_is_followed_into_its_bootloader_and_out(monkeypatch, tmp_path, by_hand):
    (tmp_path / "s3.bin").write_bytes(image_bytes("esp32s3"))
    monkeypatch.setattr("esptool.loader.SYNC_TIMEOUT", 2)
    monkeypatch.setattr(repl, "ENTER_TIMEOUT_S", 0.05 if by_hand else 5)  # a bootloader will not answer
    monkeypatch.setattr(console, "RESEND_S", 0.05)
    with served("bme688", bare=True) as stage, ExitStack() as stack:
        chip = S3(stage, stack, monkeypatch, by_hand)
        result = elba(
            "flash", "--board", "bme688", "--port", chip.port, "--image", tmp_path / "s3.bin", "--yes"
        )
    assert "Self-test passed" in result.out, result.err
    assert chip.rom.erased and not chip.neighbour.heard


def test_a_board_that_does_not_come_back_is_not_mistaken_for_its_neighbour(monkeypatch):
    monkeypatch.setattr(ports, "REAPPEAR_S", 0)
    present = [usb_device("ours", "1-2:1.0"), usb_device("theirs", "1-3:1.0")]
    monkeypatch.setattr(list_ports, "comports", lambda: present)
    locator = ports.Locator("ours")
    del present[0]
    with pytest.raises(LinkError, match="has not come back"):
        locator.find()


def test_a_terminal_that_vanishes_is_a_lost_link(monkeypatch):
    def vanished(*_, **__):
        raise termios.error(5, "Input/output error")

    controller, terminal = os.openpty()
    with open(controller, "rb"), open(terminal, "rb"), ports.Port(os.ttyname(terminal)) as port:
        monkeypatch.setattr(serial.Serial, "_reconfigure_port", vanished)
        with pytest.raises(ports.LinkLost), port.blocking():
            pass
        port.close()
        with pytest.raises(LinkError, match="Input/output error"):
            ports.Port(port.name)


def test_a_new_chip_that_drops_off_usb_is_told_to_hold_boot():
    wire = Script()
    with Server(wire) as server:
        wire.write = lambda data: server.plug(False)
        result = elba("flash", "--board", "sgp41", "--port", server.port)
    assert result.status == 3 and "hold BOOT" in result.err
