"""The SSD1306 on I2C, from Solomon's data sheet: its command parser, addressing and memory."""

from .chip import FROZEN, Chip

_ARGUMENTS = {
    0x20: 1,
    0x21: 2,
    0x22: 2,
    0x81: 1,
    0x8D: 1,
    0xA8: 1,
    0xD3: 1,
    0xD5: 1,
    0xD9: 1,
    0xDA: 1,
    0xDB: 1,
}
_HORIZONTAL = 0
_BY_PAGE = 2


class Ssd1306(Chip):
    def power_on(self) -> None:
        self.ram = bytearray(b"\xa5" * 1024)  # whatever it wakes up with
        self._awake = False
        self._pumping = False
        self._mode = _BY_PAGE
        self._columns = (0, 127)
        self._pages = (0, 7)
        self._column = self._page = 0
        self._command: list[int] = []

    @property
    def on(self) -> bool:
        """Whether it gives light, which takes the charge pump too."""
        return self._awake and self._pumping

    def read(self, count: int) -> bytes:
        return bytes([0 if self._awake else 0x40] * count)

    def write(self, data: bytes) -> None:
        at = 0
        while at < len(data) and self.failure != FROZEN:
            control = data[at]
            stop = at + 2 if control & 0x80 else len(data)  # one byte, or all the rest
            if control & 0x40:
                self._draw(data[at + 1 : stop])
            else:
                for byte in data[at + 1 : stop]:
                    self._parse(byte)
            at = stop

    def _parse(self, byte: int) -> None:
        command = self._command
        command.append(byte)
        if len(command) <= _ARGUMENTS.get(command[0], 0):
            return
        self._command = []
        if command[0] in (0xAE, 0xAF):
            self._awake = command[0] == 0xAF
        elif command[0] == 0x8D:
            self._pumping = bool(command[1] & 0x04)
        elif command[0] == 0x20:
            self._mode = command[1] & 3
        elif command[0] == 0x21:
            self._columns = (command[1] & 127, command[2] & 127)
            self._column = self._columns[0]
        elif command[0] == 0x22:
            self._pages = (command[1] & 7, command[2] & 7)
            self._page = self._pages[0]

    def _draw(self, pixels: bytes) -> None:
        while pixels:
            count = min(len(pixels), self._columns[1] + 1 - self._column)
            at = 128 * self._page + self._column
            self.ram[at : at + count] = pixels[:count]
            pixels = pixels[count:]
            self._column += count
            if self._column > self._columns[1]:
                self._column = self._columns[0]
                if self._mode == _HORIZONTAL:
                    self._page = self._page + 1 if self._page < self._pages[1] else self._pages[0]
