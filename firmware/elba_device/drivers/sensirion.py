"""The framing that Sensirion's chips share: big-endian words, each followed by its CRC-8."""

from elba_core.compat import const
from elba_device.sensing.schedule import BadReply

_POLYNOMIAL = const(0x131)


def word(reply: bytearray, index: int) -> int:
    """Word number `index` of `reply`, if its checksum holds."""
    high = reply[3 * index]
    low = reply[3 * index + 1]
    crc = (high ^ 0xFF) << 8 | low
    for _ in range(16):
        crc = crc << 1 ^ (_POLYNOMIAL << 8 if crc & 0x8000 else 0)
    if crc >> 8 != reply[3 * index + 2]:
        raise BadReply("bad checksum")
    return high << 8 | low
