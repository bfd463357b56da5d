import time
from types import SimpleNamespace

import pytest
from mpremote import transport_serial
from serial.tools import list_ports
from serial.urlhandler import protocol_socket

from elba.link import backup, client, image
from elba.virtual import flash, server


@pytest.fixture(autouse=True)
def nothing_real(monkeypatch, tmp_path):
    """No test may find a real port or the real download site, or touch the user's folders."""
    monkeypatch.setattr(list_ports, "comports", list)
    monkeypatch.delenv("ELBA_PORT", raising=False)
    monkeypatch.setattr(image, "SITE", tmp_path.as_uri() + "/")
    monkeypatch.setattr(image, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(backup, "user_data_path", lambda name: tmp_path / name)


@pytest.fixture(autouse=True)
def no_idle_waits(monkeypatch, request):
    """Spares each test pyserial's pause after closing a socket, and the modelled time of flash writes.

    Polls come sooner too. No time-out is shortened, so a busy machine fails no more than without this.
    """
    monkeypatch.setattr(server, "HANDOVER_S", 30)
    if request.path.name != "test_journey.py":
        monkeypatch.setattr(protocol_socket, "time", SimpleNamespace(sleep=lambda seconds: None))
        monkeypatch.setattr(flash, "_BLOCK_MS", 0)
        monkeypatch.setattr(flash, "_METADATA_MS", 0)
        eager = SimpleNamespace(monotonic=time.monotonic, sleep=lambda seconds: time.sleep(seconds / 10))
        monkeypatch.setattr(transport_serial, "time", eager)
        monkeypatch.setattr(client, "_IDLE_S", 0.005)
        monkeypatch.setattr(server, "_TICK_S", 0.01)
