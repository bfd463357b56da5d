"""CRC-16/CCITT-FALSE. A 32-bit checksum would not fit MicroPython's small integers, and so allocate."""

from elba_core.compat import const, micropython, ptr8

CRC_START = const(0xFFFF)


@micropython.viper
def crc16(data: ptr8, start: int, stop: int, crc: int) -> int:
    """`crc`, carried on over `data[start:stop]`."""
    while start < stop:
        x = (crc >> 8) ^ data[start]
        x ^= x >> 4
        crc = ((crc << 8) ^ (x << 12) ^ (x << 5) ^ x) & 0xFFFF
        start += 1
    return crc
