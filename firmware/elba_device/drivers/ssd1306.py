"""Solomon SSD1306: a 128 x 64 OLED. A frame goes out a page at a time, so that it never holds up a sample."""

from elba_core.compat import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from machine import SoftI2C

_WIDTH = const(128)
_PAGES = const(8)

# A transfer's first byte says what the rest is: 0x00 for commands, 0x40 for pixels.
_PIXELS = const(b"\x40")
_OFF = const(b"\x00\xae")
_ON = const(b"\x00\xaf")
_SET_UP = const(
    b"\x00"
    b"\xd5\x80\xa8\x3f\xd3\x00\x40"  # default clock, 64 rows, no offset, from line 0
    b"\xa1\xc8\xda\x12"  # the way that modules wire columns and rows
    b"\x8d\x14\xd9\xf1\xdb\x30\x81\x7f"  # charge pump, its timing and level, half contrast
    b"\xa4\xa6"  # show the memory, not inverted
    b"\x20\x00\x21\x00\x7f\x22\x00\x07"  # fill all of it, page after page, from the top left
)


class Ssd1306:
    """Every frame sets the chip up anew: it cannot be asked whether it has lost power since the last."""

    def __init__(self, bus: "SoftI2C", address: int) -> None:
        self.buffer = bytearray(_WIDTH * _PAGES)  # a byte is 8 pixels, one above the other, bit 0 on top
        self.busy = False
        self.ok = True
        self.bus = bus
        self.address = address
        self.page = 0

    def show(self) -> None:
        """Begins to send the buffer. Call `send` for as long as `busy` is true."""
        self.page = 0
        self.busy = True

    def send(self) -> None:
        if not self.busy:
            return
        try:
            if self.page == 0:
                self.bus.writeto(self.address, _SET_UP)
            at = self.page * _WIDTH
            self.bus.writevto(self.address, (_PIXELS, memoryview(self.buffer)[at : at + _WIDTH]))
            self.page += 1
            if self.page == _PAGES:
                self.bus.writeto(self.address, _ON)  # only now, or power-on would show noise
                self.busy = False
                self.ok = True
        except OSError:
            self.busy = self.ok = False

    def off(self) -> None:
        """Blanks the screen, so that a stopped device shows no stale reading."""
        self.busy = False
        try:
            self.bus.writeto(self.address, _OFF)
        except OSError:
            self.ok = False
