"""Capitals of 5 x 7 pixels, drawn into a display's pages: a byte is a column of 8, with bit 0 on top."""

from elba_core.compat import const

WIDTH = const(128)
PITCH = const(6)
UP = "^"
DOWN = "~"

_CHARACTERS = const(" ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:/+^~?")  # the last stands for any other
_COLUMNS = bytes.fromhex(
    "0000000000 7e0909097e 7f49494936 3e41414122 7f4141413e 7f49494941 7f09090901 3e4149497a 7f0808087f "
    "00417f4100 2040413f01 7f08142241 7f40404040 7f020c027f 7f0608307f 3e4141413e 7f09090906 3e4151215e "
    "7f09192946 4649494931 01017f0101 3f4040403f 0f3040300f 7f2018207f 6314081463 0304780403 6151494543 "
    "3e5149453e 00427f4000 6251494946 4149494936 1814127f10 2745454539 3e49494930 0171090503 3649494936 "
    "064949493e 0008080800 4040404040 0060600000 0036360000 6010080403 08083e0808 04067f0604 10307f3010 "
    "0201510906 "
)
_DOUBLED = const(
    b"\x00\x03\x0c\x0f\x30\x33\x3c\x3f\xc0\xc3\xcc\xcf\xf0\xf3\xfc\xff"
)  # each bit of a nibble, twice


def draw(frame: bytearray, page: int, x: int, text: str, scale: int = 1) -> None:
    """Draws as much of `text` as fits. At a `scale` of 2, it also takes the page below."""
    at = page * WIDTH + x
    for character in text.upper()[: (WIDTH - x + scale) // (PITCH * scale)]:
        first = 5 * (_CHARACTERS.find(character) % len(_CHARACTERS))
        for offset in range(5):
            column = _COLUMNS[first + offset]
            if scale == 1:
                frame[at + offset] = column
            else:
                left = at + 2 * offset
                tall = (_DOUBLED[column & 15] | _DOUBLED[column >> 4] << 8) << 1  # 14 rows, centred in 16
                frame[left] = frame[left + 1] = tall & 0xFF
                frame[left + WIDTH] = frame[left + WIDTH + 1] = tall >> 8
        at += PITCH * scale
