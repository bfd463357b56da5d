"""An ESP32-C3's or S3's bootloader and flasher stub, as far as esptool's serial protocol describes them."""

import hashlib
import struct
import zlib

from esptool.bin_image import ESP32C3FirmwareImage, ESP32FirmwareImage, ESP32S3FirmwareImage, ImageSegment

MEM_END, SYNC, WRITE_REG, READ_REG = 0x06, 0x08, 0x09, 0x0A
DEFLATE_BEGIN, DEFLATE_DATA, MD5, SECURITY_INFO, ERASE = 0x10, 0x11, 0x13, 0x14, 0xD0
SPI_COMMAND, SPI_USER2, SPI_DATA = 0x60002000, 0x60002020, 0x60002058
FLASH_ID = 0x1640EF  # Winbond, 4 MB


def image_bytes(chip="esp32c3"):
    """A small image that is laid out as MicroPython's are."""
    kind = {"esp32": ESP32FirmwareImage, "esp32c3": ESP32C3FirmwareImage, "esp32s3": ESP32S3FirmwareImage}[
        chip
    ]
    offset = kind.ROM_LOADER.BOOTLOADER_FLASH_OFFSET

    def part(payload):
        image = kind()
        image.chip_id = kind.ROM_LOADER.IMAGE_CHIP_ID
        image.entrypoint = 0x3FC90000
        image.segments = [ImageSegment(0x3FC90000, payload)]
        image.segments[0].name = "data"
        return image.save(None)

    table = struct.pack("<2sBBII16sI", b"\xaa\x50", 1, 2, 0x9000, 0x6000, b"nvs", 0)
    table += struct.pack("<2sBBII16sI", b"\xaa\x50", 0, 0, 0x10000, 0x1F0000, b"factory", 0)
    flash = (b"\xff" * offset + part(b"boot" * 100)).ljust(0x8000, b"\xff") + table
    return (flash.ljust(0x10000, b"\xff") + part(b"micropython." * 2000))[offset:]


class Rom:
    """Bytes in, bytes out."""

    def __init__(self, bad_cell=None, chip_id=5):
        self.chip_id = chip_id
        self.flash = bytearray(b"old!" * (1 << 20))
        self.bad_cell = bad_cell
        self.erased = False
        self._stub = False
        self.registers = {}
        self._pending = b""

    def answer(self, data):
        *frames, self._pending = (self._pending + data).split(b"\xc0")
        packets = [frame.replace(b"\xdb\xdc", b"\xc0").replace(b"\xdb\xdd", b"\xdb") for frame in frames]
        return b"".join(self._obey(p[1], p[8:]) for p in packets if len(p) >= 8 and p[0] == 0)

    def _obey(self, command, data):
        words = struct.unpack_from(f"<{min(4, len(data) // 4)}I", data)
        value, body = 0, b""
        if command == SYNC:
            self._stub = False
            return self._reply(command, 0x20120707) * 8
        if command == MEM_END:
            reply, self._stub = self._reply(command), True
            return reply + _frame(b"OHAI")
        if command == READ_REG:
            value = self.registers.get(words[0], 0)
        elif command == WRITE_REG and words[0] == SPI_COMMAND:
            self.registers[SPI_DATA] = FLASH_ID if self.registers[SPI_USER2] & 0xFF == 0x9F else 0
        elif command == WRITE_REG:
            self.registers[words[0]] = words[1]
        elif command == SECURITY_INFO:
            body = bytes(12) + struct.pack("<II", self.chip_id, 3)
        elif command == ERASE:
            self.flash[:] = b"\xff" * len(self.flash)
            self.erased = True
        elif command == DEFLATE_BEGIN:
            self._at, self._inflater = words[3], zlib.decompressobj()
        elif command == DEFLATE_DATA:
            block = self._inflater.decompress(data[16:])
            self.flash[self._at : self._at + len(block)] = block
            self._at += len(block)
            if self.bad_cell is not None:
                self.flash[self.bad_cell] = 0x55
        elif command == MD5:
            body = hashlib.md5(self.flash[words[0] : words[0] + words[1]]).digest()
        return self._reply(command, value, body)

    def _reply(self, command, value=0, body=b""):
        body += bytes(2 if self._stub else 4)
        return _frame(struct.pack("<BBHI", 1, command, len(body), value) + body)


def _frame(packet):
    return b"\xc0" + packet.replace(b"\xdb", b"\xdb\xdd").replace(b"\xc0", b"\xdb\xdc") + b"\xc0"
