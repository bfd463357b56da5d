"""The SHT4x, SGP40 and SGP41, from Sensirion's data sheets. They do not acknowledge while they are busy."""

import math

from .chip import Chip, clamp, no_acknowledge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from .chip import World

_SHT_MEASURE_MS = {0xFD: 8.3, 0xF6: 4.5, 0xE0: 1.6}
_MAX_CONDITIONING_MS = 10_000


def crc8(data: bytes) -> int:
    crc = 0xFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc << 1 ^ 0x31 if crc & 0x80 else crc << 1) & 0xFF
    return crc


class _Sensirion(Chip):
    def __init__(self, clock_ms: "Callable[[], float]", world: "World") -> None:
        self.corrupt_next = False  # the next reply has a wrong bit
        self.late_ms = 0  # by how much each measurement outlasts the data sheet's time
        self._world = world
        super().__init__(clock_ms)

    def power_on(self) -> None:
        self._busy_until_ms = self._clock_ms()
        self._reply = b""

    def write(self, data: bytes) -> None:
        if self._clock_ms() < self._busy_until_ms:
            raise no_acknowledge()
        duration_ms, words = self._execute(data)
        self._busy_until_ms = self._clock_ms() + duration_ms + (self.late_ms if words else 0)
        pairs = [bytes((word >> 8, word & 0xFF)) for word in words]
        self._reply = b"".join([pair + bytes((crc8(pair),)) for pair in pairs])

    def read(self, count: int) -> bytes:
        if self._clock_ms() < self._busy_until_ms or not self._reply:
            raise no_acknowledge()
        reply, self._reply = self._reply, b""
        if self.corrupt_next:
            self.corrupt_next = False
            reply = bytes((reply[0] ^ 0x10,)) + reply[1:]
        return (reply + b"\xff" * count)[:count]

    def _execute(self, data: bytes) -> "tuple[float, Sequence[int]]":
        """How long the command takes, and the words of its reply."""
        raise NotImplementedError


class Sht4x(_Sensirion):
    def _execute(self, data: bytes) -> "tuple[float, Sequence[int]]":
        if data[0] in _SHT_MEASURE_MS:
            temp = self._sensed("temp", (self._world.temp_c + 45) * 65535 / 175, 0, 65535)
            humidity = self._sensed("rh", (self._world.rh_pct + 6) * 65535 / 125, 0, 65535)
            return _SHT_MEASURE_MS[data[0]], (clamp(temp, 0, 65535), clamp(humidity, 0, 65535))
        if data[0] == 0x89:
            return 1, (0x1234, 0x5678)
        if data[0] == 0x94:
            return 1, ()
        raise no_acknowledge()


class Sgp4x(_Sensirion):
    """An SGP41 if it has two channels, and otherwise an SGP40."""

    def __init__(self, clock_ms: "Callable[[], float]", world: "World", channels: "list[int]") -> None:
        self.broken = False  # it fails its self-test
        self.overconditioned = False
        super().__init__(clock_ms, world)
        self.channels = channels

    def power_on(self) -> None:
        super().power_on()
        self._hot = False
        self._conditioning_since_ms: float | None = None

    def heating(self) -> bool:
        return self._hot

    def _execute(self, data: bytes) -> "tuple[float, Sequence[int]]":
        command = data[0] << 8 | data[1]
        is_41 = len(self.channels) == 2
        self._track_conditioning(is_41 and command == 0x2612)
        if command in ((0x260F, 0x2612, 0x2619) if is_41 else (0x260F,)):
            if len(data) != 8 or crc8(data[2:4]) != data[4] or crc8(data[5:7]) != data[7]:
                raise no_acknowledge()
            self._hot = True
            channels = self.channels if command == 0x2619 else self.channels[:1]
            return 50 if is_41 else 30, [self._ticks(channel) for channel in channels]
        if command == 0x280E:
            # Only the SGP40's high byte has a meaning, and only the SGP41's two lowest bits.
            passed, failed = (0x550C, 0x550D) if is_41 else (0xD45B, 0x4B00)
            return 320, [failed if self.broken else passed]
        if command == 0x3615:
            self._hot = False
            return 1, ()
        if command == 0x3682:
            return 1, (0, 0x0123, 0x4567)
        raise no_acknowledge()

    def _track_conditioning(self, goes_on: bool) -> None:
        now_ms = self._clock_ms()
        since_ms = now_ms if self._conditioning_since_ms is None else self._conditioning_since_ms
        self.overconditioned |= now_ms - since_ms > _MAX_CONDITIONING_MS
        self._conditioning_since_ms = since_ms if goes_on else None

    def _ticks(self, channel: int) -> int:
        ticks = 2048 * math.log(self._world.ohms(channel) / 16) / math.log(2)
        return clamp(self._sensed(channel, ticks, 0, 65535), 0, 65535)
