import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from elba.errors import InputError
from elba.link import image
from tests.host.link.rom import image_bytes

GOOD = image_bytes()


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(GOOD)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Site) as server:
        server.requests, server.status, server.body = [], 200, GOOD
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(image, "SITE", f"http://127.0.0.1:{server.server_port}/firmware/")
        monkeypatch.setitem(image.OFFICIAL, "esp32c3", ("c3.bin", hashlib.sha256(GOOD).hexdigest()))
        monkeypatch.setattr(image, "user_cache_path", lambda name: tmp_path / name)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_official_image_is_downloaded_once(site):
    assert image.official_image("esp32c3").data == GOOD
    assert image.official_image("esp32c3").data == GOOD
    assert site.requests == ["/firmware/c3.bin"]


def test_a_damaged_cache_is_downloaded_again(site, tmp_path):
    image.official_image("esp32c3")
    (tmp_path / "elba" / "c3.bin").write_bytes(GOOD[:500])
    assert image.official_image("esp32c3").data == GOOD


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [(404, b"", "404"), (200, GOOD[:9000], "SHA-256"), (200, GOOD[:-1] + b"?", "SHA-256")],
    ids=["missing", "cut", "altered"],
)
def test_a_bad_download_is_refused_and_not_kept(site, tmp_path, status, body, cause):
    site.status, site.body = status, body
    with pytest.raises(InputError, match=f"{cause}.*--image"):
        image.official_image("esp32c3")
    assert not list(tmp_path.rglob("*.bin"))


@pytest.mark.parametrize(("chip", "offset"), [("esp32", 0x1000), ("esp32c3", 0)])
def test_an_image_goes_to_its_chips_offset(tmp_path, chip, offset):
    (tmp_path / "own.bin").write_bytes(image_bytes(chip))
    assert image.read_image(tmp_path / "own.bin", chip).offset == offset


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not an ESP32 image"),
        (b"<!doctype html><title>Download</title>", "not an ESP32 image"),
        (GOOD[:-3000], "cut short"),
        (GOOD[:0x10000], "cut short"),
        (GOOD[:-3000] + b"??" + GOOD[-2998:], "checksum of its application"),
        (GOOD[0x10000:], "no partition table"),
        (image_bytes("esp32"), "built for esp32, and the board has an esp32c3"),
    ],
    ids=range(7),
)
def test_a_wrong_image_is_refused_with_the_cause(tmp_path, data, cause):
    (tmp_path / "own.bin").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        image.read_image(tmp_path / "own.bin", "esp32c3")
