"""The 128 x 64 picture: state, level and its direction, advice, a bar, the peak and a trend."""

from elba_core.channel import STATUS_NAMES
from elba_core.compat import const
from elba_core.states import AIR, GAS, LEARNING, TRACE
from elba_device.alarm import LATCHED
from elba_device.drivers.ssd1306 import Ssd1306
from elba_device.panel.font import DOWN, PITCH, UP, WIDTH, draw

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from elba_device.instrument import Instrument

_HEADLINES = const(("warm-up", "learning", "air", "trace", "gas", "fault"))
_FRAME_MS = const(500)  # also the time that a column of the trend stands for
_ARROW_COLUMNS = const(6)
_ARROW_LEVELS = const(2)
_BAR = const(4 * 128)
_TREND = const(6 * 128)


class Screen:
    def __init__(self, instrument: "Instrument", address: int) -> None:
        bus = instrument.sensors.bus
        assert bus  # the host refuses a board with a display and no bus
        self.instrument = instrument
        self.display = Ssd1306(bus, address)
        self.levels = bytearray(WIDTH)  # a ring
        self._newest = 0
        self._age_ms = 0
        self.shown = -1
        self.stale = True

    def step(self) -> None:
        instrument = self.instrument
        self._age_ms += instrument.sensors.elapsed_ms
        if self._age_ms >= _FRAME_MS:
            self._age_ms = 0
            self._newest = (self._newest + 1) % WIDTH
            self.stale = True
        self.levels[self._newest] = instrument.detector.level
        self.stale = self.stale or instrument.alarm.shown() != self.shown

    def work(self) -> bool:
        display = self.display
        if display.busy:
            display.send()
        elif self.stale:
            self.stale = False
            self._draw(display.buffer)
            display.show()
        else:
            return False
        return True

    def off(self) -> None:
        self.display.off()

    def _draw(self, frame: bytearray) -> None:
        instrument = self.instrument
        alarm, level = instrument.alarm, instrument.detector.level
        self.shown = alarm.shown()
        frame[:] = bytes(len(frame))
        draw(frame, 0, 0, self._notice())
        draw(frame, 1, 2, _HEADLINES[self.shown], 2)
        if self.shown >= AIR:
            rise = level - self.levels[self._newest - _ARROW_COLUMNS]
            arrow = UP if rise >= _ARROW_LEVELS else DOWN if rise <= -_ARROW_LEVELS else " "
            draw(frame, 1, WIDTH - 8 * PITCH, f"{level:3}{arrow}", 2)
        if self.shown == GAS:
            _invert(frame)
        draw(frame, 3, 0, self._advice())
        _bar(frame, level, alarm.peak)
        draw(frame, 5, 0, self._figures())
        for x in range(WIDTH):
            height = 1 + self.levels[(self._newest + 1 + x) % WIDTH] * 14 // 100
            column = 0xFFFF << 16 - height
            frame[_TREND + x] = column & 0xFF if x & 1 else 0
            frame[_TREND + WIDTH + x] = column >> 8 & 0xFF if x & 1 else 0x80

    def _notice(self) -> str:
        instrument = self.instrument
        if instrument.message:
            return instrument.message
        notice = ""
        if instrument.alarm.condition == LATCHED:
            notice = "press to end"
        elif instrument.alarm.muted_ms:
            notice = f"muted {instrument.alarm.muted_ms // 1000} s"
        elif instrument.bump:
            notice = f"bump {instrument.bump.left_ms // 1000} s"
        return f"{notice:13}" + ("low batt" if instrument.battery.charge else "")

    def _figures(self) -> str:
        alarm, detector = self.instrument.alarm, self.instrument.detector
        left_s = detector.ready_in_s()
        if left_s:
            return f"ready in {left_s // 60}:{left_s % 60:02}"
        return f"peak {alarm.peak:<3} {detector.bouts_per_min:2} bouts/m"

    def _advice(self) -> str:
        instrument = self.instrument
        detector = instrument.detector
        if instrument.alarm.condition == LATCHED:
            return instrument.gas or "latched"
        if instrument.resumed:
            return "alarm from last time"
        if detector.air_differs():
            return "air unlike last time" if detector.knows_air() else "too low for clean air"
        if instrument.gas:
            return instrument.gas
        for index, fault in enumerate(detector.faults):
            if fault:
                return instrument.sensors.channels[index].name[:11] + " " + STATUS_NAMES[fault]
        if instrument.bump:
            return "give it a puff of gas"
        if detector.state <= LEARNING:
            return "not ready" if detector.knows_air() else "keep in clean air"
        return "something in the air" if detector.state == TRACE else ""


def _invert(frame: bytearray) -> None:
    """The headline, dark on light."""
    for at in range(WIDTH, 3 * WIDTH):
        frame[at] ^= 0xFF


def _bar(frame: bytearray, level: int, peak: int) -> None:
    filled = level * (WIDTH - 1) // 100
    for x in range(WIDTH):
        frame[_BAR + x] = 0x7E if x <= filled or x == WIDTH - 1 else 0x42
    frame[_BAR + peak * (WIDTH - 1) // 100] = 0x7E
