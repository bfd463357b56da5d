"""Console lines, written and read by the same code on both ends. docs/protocol.md is the reference.

    kind key=value key=value | free text *2:9F3C

The trailer holds the protocol's version and the CRC-16 of all that stands before its four digits.
"""

from elba_core.channel import FRESH, NOT_DUE, STATUS_NAMES
from elba_core.compat import TYPE_CHECKING, const, micropython, ptr8, words
from elba_core.crc import CRC_START, crc16
from elba_core.states import NO_CLIMATE, NO_SCORE, STATE_NAMES

if TYPE_CHECKING:
    from collections.abc import Sequence

VERSION = const(2)
MAX_REQUEST = const(199)  # bytes; the ESP32's input ring holds 259
MAX_LINE = const(704)  # a sample of 16 faulty channels is the longest
CHUNK = const(120)  # bytes of a transfer per line, before base64
MAX_TRANSFER = const(32768)

_FIRST_TRAILER = b" *1:"  # version 1 lacks only some words, so it is still read
_TRAILER = b" *2:"
_HEX = b"0123456789ABCDEF"
_VOTE_LETTERS = b"GMBN"
_STATE_WORDS = tuple(name.encode() for name in STATE_NAMES)
_STATUS_WORDS = tuple(b"-" if code <= NOT_DUE else name.encode() for code, name in enumerate(STATUS_NAMES))


class LineError(ValueError):
    """Not a whole line of this protocol: noise, a boot banner, a line cut short."""


class VersionError(LineError):
    """A whole line, of a later version of the protocol."""


class Line:
    def __init__(self, kind: str, fields: "dict[str, str]", text: str = "") -> None:
        self.kind = kind
        self.fields = fields
        self.text = text


class Sample:
    """One step: what the detector was given, what it decided, and what the device showed."""

    def __init__(self, channels: int) -> None:
        self.number = 0
        self.elapsed_ms = 0
        self.ohms = words(channels)
        self.status = bytearray(channels)
        self.temp_centi_c = NO_CLIMATE
        self.rh_centi_pct = NO_CLIMATE
        self.revision = 0  # how many commands the detector had been given before this step
        self.state = 0
        self.level = 0
        self.bouts_per_min = 0
        self.votes = 0
        self.scores = words(4)
        self.faults = bytearray(channels)
        self.ready_in_s = 0
        self.knows_air = True
        self.air_differs = False
        self.shown = 0
        self.peak = 0
        self.latched = False
        self.muted_s = 0
        self.gas = b""  # escaped already, so that writing it allocates nothing


def escape(text: str, special: bytes = b" =|") -> bytes:
    """`text` in printable ASCII, with %XX for any other byte of its UTF-8 and for the `special` ones."""
    out = bytearray()
    for byte in text.encode():
        if 32 <= byte < 127 and bytes([byte]) not in b"%*" + special:
            out.append(byte)
        else:
            out.extend(bytes([37, _HEX[byte >> 4], _HEX[byte & 15]]))
    return bytes(out)


def unescape(data: bytes) -> str:
    parts = data.split(b"%")
    return (parts[0] + b"".join([bytes([int(part[:2], 16)]) + part[2:] for part in parts[1:]])).decode()


def seal(body: bytes, trailer: bytes = _TRAILER) -> bytes:
    """`body` as a whole line."""
    body += trailer
    return body + f"{crc16(body, 0, len(body), CRC_START):04X}\r\n".encode()


def unseal(data: bytes) -> bytes:
    """The body of a line, with or without its line ending. Raises LineError."""
    data = data.rstrip(b"\r\n")
    star = data.rfind(b" *")
    if star < 0 or data[-5:] != f":{crc16(data, 0, len(data) - 4, CRC_START):04X}".encode():
        raise LineError("the checksum is missing or wrong")
    if data[star:-4] not in (_TRAILER, _FIRST_TRAILER):
        raise VersionError(f"a later version of the console protocol; this release speaks version {VERSION}")
    return data[:star]


def compose(kind: str, fields: "Sequence[tuple[str, object]]" = (), text: str = "") -> bytes:
    """Any line but a sample. Fields whose value is None are left out."""
    parts = [kind.encode()] + [k.encode() + b"=" + escape(str(v)) for k, v in fields if v is not None]
    if text:
        parts.append(b"| " + escape(text, b""))
    return seal(b" ".join(parts))


def request(tag: int, command: str) -> bytes:
    """A program's form of a command. The first line ending discards any noise that came before.

    Requests have not changed since version 1, and say so, so that a device of any release takes them.
    """
    return b"\n" + seal(f"@{tag} {command}".encode(), _FIRST_TRAILER)


def parse(data: bytes) -> Line:
    """A line from the device. Raises LineError."""
    parts = unseal(data).split(b" | ", 1)
    head = parts[0].split(b" ")
    fields = {}
    try:
        for word in head[1:]:
            key, value = word.split(b"=")
            fields[key.decode()] = unescape(value) if b"%" in value else value.decode()
        return Line(head[0].decode(), fields, unescape(parts[1]) if len(parts) > 1 else "")
    except ValueError:
        raise LineError("malformed fields") from None


def parse_sample(line: Line) -> Sample:
    """The values in a line of kind `sample`. Raises LineError."""
    fields = line.fields
    try:
        readings = fields["ohm"].split(",")
        sample = Sample(len(readings))
        for index, word in enumerate(readings):
            if word.isdigit():
                sample.ohms[index] = int(word)
            else:
                sample.status[index] = NOT_DUE if word == "-" else STATUS_NAMES.index(word)
        for index, word in enumerate(fields.get("faults", "-").split(",")):
            sample.faults[index] = 0 if word == "-" else STATUS_NAMES.index(word)
        if "temp" in fields:
            sample.temp_centi_c = int(fields["temp"].replace(".", ""))
        if "rh" in fields:
            sample.rh_centi_pct = int(fields["rh"].replace(".", ""))
        sample.number, sample.elapsed_ms = int(fields["n"]), int(fields["dt"])
        sample.revision = int(fields["rev"])
        sample.shown, sample.state = STATE_NAMES.index(fields["shown"]), STATE_NAMES.index(fields["state"])
        sample.level, sample.peak = int(fields["level"]), int(fields["peak"])
        sample.bouts_per_min = int(fields["bouts"])
        sample.votes = sum([1 << model for model, vote in enumerate(fields["votes"]) if vote != "-"])
        for model, word in enumerate(fields["scores"].split(",")):
            sample.scores[model] = NO_SCORE if word == "-" else int(word)
        sample.air_differs, sample.latched = "differs" in fields, "latched" in fields
        sample.ready_in_s, sample.knows_air = int(fields.get("ready_in", "0")), "knows_air" not in fields
        sample.muted_s = int(fields.get("muted", "0"))
        sample.gas = escape(fields["gas"]) if "gas" in fields else b""
    except (KeyError, ValueError, IndexError):
        raise LineError("malformed sample") from None
    return sample


class SampleWriter:
    """Formats samples into one buffer, without allocating."""

    def __init__(self) -> None:
        self.buffer = bytearray(MAX_LINE)
        self._end = 0

    def format(self, sample: Sample) -> int:
        """Puts the line at the start of `buffer`, and returns its length."""
        self._end = 0
        self._decision(sample)
        self._inputs(sample)
        self._text(_TRAILER)
        crc = crc16(self.buffer, 0, self._end, CRC_START)
        for shift in range(12, -4, -4):
            self._byte(_HEX[crc >> shift & 15])
        self._text(b"\r\n")
        return self._end

    def _decision(self, sample: Sample) -> None:
        self._text(b"sample shown=")
        self._text(_STATE_WORDS[sample.shown])
        self._number(b" level=", sample.level)
        self._number(b" peak=", sample.peak)
        self._number(b" bouts=", sample.bouts_per_min)
        self._text(b" votes=")
        for model in range(4):
            self._byte(_VOTE_LETTERS[model] if sample.votes >> model & 1 else 45)
        for model in range(4):
            self._text(b"," if model else b" scores=")
            if sample.scores[model] == NO_SCORE:
                self._text(b"-")
            else:
                self._number(b"", sample.scores[model])
        self._text(b" state=")
        self._text(_STATE_WORDS[sample.state])
        if sample.ready_in_s:
            self._number(b" ready_in=", sample.ready_in_s)
        if not sample.knows_air:
            self._text(b" knows_air=0")
        if sample.latched:
            self._text(b" latched=1")
        if sample.muted_s:
            self._number(b" muted=", sample.muted_s)
        if sample.air_differs:
            self._text(b" differs=1")
        if sample.gas:
            self._text(b" gas=")
            self._text(sample.gas)
        if any(sample.faults):
            for index in range(len(sample.faults)):
                self._text(b"," if index else b" faults=")
                self._text(_STATUS_WORDS[sample.faults[index]])

    def _inputs(self, sample: Sample) -> None:
        for index in range(len(sample.status)):
            before = b"," if index else b" ohm="
            if sample.status[index] == FRESH:
                self._number(before, sample.ohms[index])
            else:
                self._text(before)
                self._text(_STATUS_WORDS[sample.status[index]])
        self._hundredths(b" temp=", sample.temp_centi_c)
        self._hundredths(b" rh=", sample.rh_centi_pct)
        self._number(b" n=", sample.number)
        self._number(b" dt=", sample.elapsed_ms)
        self._number(b" rev=", sample.revision)

    def _hundredths(self, before: bytes, value: int) -> None:
        if value != NO_CLIMATE:
            self._text(before)
            self._number(b"-" if value < 0 else b"", abs(value) // 100)
            self._number(b".0" if abs(value) % 100 < 10 else b".", abs(value) % 100)

    def _number(self, before: bytes, value: int) -> None:
        """Appends `before`, and a `value` that is not negative."""
        buffer = self.buffer
        at = _copy(buffer, self._end, before, len(before))
        rest = value
        while rest >= 10:
            rest //= 10
            at += 1
        self._end = at + 1
        while value >= 10:
            buffer[at] = 48 + value % 10
            value //= 10
            at -= 1
        buffer[at] = 48 + value

    def _text(self, text: bytes) -> None:
        self._end = _copy(self.buffer, self._end, text, len(text))

    def _byte(self, byte: int) -> None:
        self.buffer[self._end] = byte
        self._end += 1


@micropython.viper
def _copy(target: ptr8, at: int, source: ptr8, count: int) -> int:
    index = 0
    while index < count:
        target[at + index] = source[index]
        index += 1
    return at + count
