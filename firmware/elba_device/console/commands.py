"""The console's commands, each a generator of lines."""

import binascii
import gc
import sys

from elba_core import parameters, snapshot
from elba_core.channel import DIRECTION_NAMES, FRESH, NOT_DUE, STATUS_NAMES
from elba_core.codec import DocumentError
from elba_core.compat import TYPE_CHECKING, const
from elba_core.states import GAS, SENSITIVITY_NAMES, STATE_NAMES
from elba_device import VERSION, battery
from elba_device.console.transfer import Download, TransferError, Upload
from elba_device.errors import Halt, Refused
from elba_device.storage import files
from elba_device.storage.memory import PATHS

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from elba_device.console.port import Port
    from elba_device.instrument import Instrument
    from elba_device.selftest import SelfTest

    Fields = Sequence[tuple[str, object]]
    Answer = Iterator[tuple[str, Fields, str] | None]  # kind, fields and text; None is a pause

_TRANSFER_S = const(600)
_FIRST_TIME = 1_600_000_000
_LAST_TIME = 4_000_000_000

_HELP = """status: state, level, battery and storage
mute: silence for 60 s, or acknowledge an alarm that is over
zero [--force]: end a trace; --force takes this air as clean, even in an alarm
reference: slow the tick to this level
bump [stop]: test with a puff of gas
log [N|all|from ID]: the last events
params: what it has learned
sensors: check the wiring
scan: list the addresses that answer on the I2C bus
info: board, versions and channels
sensitivity low|normal|high: store, and restart
clock SECONDS: set Unix time
forget parameters|model: remove a stored file
quiet, watch: stop and resume the samples
restart"""


class _Failure(Exception):
    """The arguments are the `error` line's code and text."""


class Commands:
    def __init__(
        self, config: "dict[str, Any]", instrument: "Instrument", self_test: "SelfTest", port: "Port"
    ) -> None:
        self._board, self._chip = config["name"], config["chip"]
        self._instrument = instrument
        self._self_test = self_test
        self._port = port
        self._transfer: Download | Upload | None = None
        self._transfer_s = 0

    def drop_abandoned_transfer(self) -> None:
        if self._transfer and self._instrument.log.up_s - self._transfer_s > _TRANSFER_S:
            self._transfer = None

    def answer(self, name: str, arguments: "list[str]") -> "Answer":
        try:
            yield from self._find(name, arguments)
        except Halt:
            raise
        except Exception as error:
            code, text = _explain(error)
            yield "error", [("code", code)], text

    def _find(self, name: str, arguments: "list[str]") -> "Answer":
        # MicroPython keeps for good each name that `getattr` is given, so noise must not get that far.
        if "_do_" + name not in Commands.__dict__:
            raise _Failure("unknown", "no such command; try help")
        try:
            answer: Answer = getattr(self, "_do_" + name)(*arguments)
        except TypeError:
            raise _usage() from None
        return answer

    def _do_help(self) -> "Answer":
        for line in _HELP.split("\n"):
            yield "help", (), line

    def _do_info(self) -> "Answer":
        instrument = self._instrument
        channels = instrument.sensors.channels
        fields: list[tuple[str, object]] = [
            ("board", self._board),
            ("chip", self._chip),
            ("period_ms", instrument.sensors.period_ms),
            ("firmware", VERSION),
            ("micropython", ".".join([str(part) for part in sys.implementation.version[:3]])),
            ("channels", len(channels)),
            ("sensitivity", SENSITIVITY_NAMES[instrument.sensitivity]),
            ("boot", instrument.log.boot),
            ("selftest", self._self_test.verdict),
        ]
        yield "device", fields, ""
        for index, channel in enumerate(channels):
            fields = [
                ("index", index),
                ("name", channel.name),
                ("sensor", channel.sensor),
                ("heater_step", channel.heater_step),
                ("direction", DIRECTION_NAMES[channel.direction]),
                ("period_ms", channel.period_ms),
            ]
            yield "channel", fields, ""

    def _do_status(self) -> "Answer":
        instrument = self._instrument
        log, mv = instrument.log, instrument.sensors.battery_mv
        fields = [
            ("shown", STATE_NAMES[instrument.alarm.shown()]),
            ("state", STATE_NAMES[instrument.detector.state]),
            ("level", instrument.detector.level),
            ("peak", instrument.alarm.peak),
            ("up", log.up_s),
            ("n", instrument.sample.number),
            ("sensitivity", SENSITIVITY_NAMES[instrument.sensitivity]),
            ("knows_air", int(instrument.detector.knows_air())),
            ("ready_in", instrument.detector.ready_in_s() or None),
            ("differs", int(instrument.detector.air_differs()) or None),
            ("bump", "running" if instrument.bump else "off"),
            ("battery", battery.NAMES[instrument.battery.charge] if mv else None),
            ("battery_mv", mv or None),
            ("time", None if log.started is None else log.started + log.up_s),
            ("storage", "failing" if log.failing or instrument.memory.failing else "ok"),
            ("late", instrument.late),
            ("free", gc.mem_free()),
        ]
        yield "status", fields, ""

    def _do_sensors(self) -> "Answer":
        sensors, detector = self._instrument.sensors, self._instrument.detector
        for part, problem in self._self_test.checks():
            yield "check", [("part", part), ("ok", int(not problem))], problem
        for index, channel in enumerate(sensors.channels):
            status = detector.faults[index] or sensors.status[index]
            if status == NOT_DUE and sensors.ohms[index]:
                status = FRESH  # between samples, every sound channel is not due
            fields = [
                ("name", channel.name),
                ("status", STATUS_NAMES[status]),
                ("ohm", sensors.ohms[index] or None),
                ("response", f"{detector.response_q12(index) / 4096:.3f}"),
            ]
            yield "sensor", fields, ""

    def _do_scan(self) -> "Answer":
        bus = self._instrument.sensors.bus
        if not bus:
            raise Refused("this board has no I2C bus")
        found = []
        for address in range(0x08, 0x78):
            try:
                bus.writeto(address, b"")
                found.append(hex(address))
            except OSError:
                pass
            if address % 8 == 7:
                yield None  # `bus.scan()` would hold up the loop for all the time-outs of a stuck bus
        yield "ok", [("found", ",".join(found) or "none")], ""

    def _do_params(self) -> "Answer":
        namer = self._instrument.memory.namer
        fields = [
            ("knows_air", int(self._instrument.detector.knows_air())),
            ("stored", files.size(PATHS["parameters"])),
            ("model", files.size(PATHS["model"])),
            ("gases", ",".join(namer.names) if namer else None),
        ]
        yield "params", fields, ""

    def _do_log(self, count: str = "20", first: str = "") -> "Answer":
        log = self._instrument.log
        if count == "from":
            first_id = _number(first)
        else:
            first_id = 0 if count == "all" else log.last_id + 1 - _number(count)
        sent = 0
        for entry in log.entries(first_id):
            sent += 1 if entry else 0
            yield entry and ("entry", entry[0], entry[1])
        yield "ok", [("count", sent)], ""

    def _do_mute(self) -> "Answer":
        yield "ok", (), self._instrument.mute()

    def _do_zero(self, option: str = "") -> "Answer":
        self._instrument.zero(_choice(option, ("", "--force")) == 1)
        yield "ok", (), "zeroed"

    def _do_reference(self) -> "Answer":
        self._instrument.alarm.refer()
        yield None

    def _do_bump(self, option: str = "") -> "Answer":
        if _choice(option, ("", "stop")):
            self._instrument.bump = None
        else:
            self._instrument.start_bump()
            yield "ok", (), "give the sensors a puff of gas within 60 s"

    def _do_sensitivity(self, name: str) -> "Answer":
        sensitivity = _choice(name, SENSITIVITY_NAMES)
        if sensitivity != self._instrument.sensitivity:
            self._refuse_in_alarm()
            self._instrument.memory.store_sensitivity(sensitivity)
            yield from self._do_restart()

    def _do_clock(self, seconds: str) -> "Answer":
        log, now = self._instrument.log, _number(seconds)
        if not _FIRST_TIME <= now <= _LAST_TIME:
            raise _Failure("usage", "give the seconds since 1970")
        if log.started is None or abs(log.started + log.up_s - now) > 60:  # spares the log
            log.started = now - log.up_s
            self._instrument.journal.note("clock", str(now))
        yield None

    def _do_forget(self, name: str) -> "Answer":
        restart = _choice(name, ("model", "parameters"))
        if restart:
            self._refuse_in_alarm()
        self._instrument.memory.forget(name)
        self._instrument.journal.note(name, "removed")
        if restart:
            yield from self._do_restart()

    def _do_quiet(self) -> "Answer":
        self._port.quiet = True
        yield "ok", (), "watch resumes the samples"

    def _do_watch(self) -> "Answer":
        self._port.quiet = False
        yield None

    def _do_restart(self) -> "Answer":
        raise Halt("restart", "Restarting")

    def _refuse_in_alarm(self) -> None:
        if self._instrument.detector.state == GAS:
            raise Refused("there is an alarm; try again when it is over")

    def _do_get(self, name: str) -> "Answer":
        instrument = self._instrument
        self._begin(None)
        if _choice(name, ("snapshot", "parameters", "stored", "model")) < 2:
            detector = instrument.detector
            document = snapshot.take(detector) if name == "snapshot" else parameters.learned(detector)
            if document is None:
                raise _Failure("missing", "it has not learned clean air yet")
            self._begin(Download(piece.encode() for piece in document.pieces()))
        else:
            path = PATHS["model" if name == "model" else "parameters"]
            if not files.size(path):
                raise _Failure("missing", "no such file is stored")
            self._begin(Download([files.read(path)]))
        yield "ok", [("after", instrument.sample.number), ("rev", instrument.sample.revision)], ""

    def _do_read(self, offset: str) -> "Answer":
        download = self._transfer
        if not isinstance(download, Download):
            raise TransferError("send get first")
        self._begin(download)
        yield "ok", [("at", offset)], binascii.b2a_base64(download.read(_number(offset))).decode().strip()

    def _do_put(self, name: str, size: str) -> "Answer":
        _choice(name, tuple(PATHS))
        self._begin(None)
        self._begin(Upload(name, _number(size)))
        yield None

    def _do_write(self, offset: str, chunk: str) -> "Answer":
        upload = self._upload()
        try:
            upload.write(_number(offset), binascii.a2b_base64(chunk))
        except ValueError:
            raise TransferError("the chunk is not base64") from None
        yield "ok", [("next", upload.received)], ""

    def _do_commit(self) -> "Answer":
        instrument, upload = self._instrument, self._upload()
        if upload.checksum is None:
            if upload.received < len(upload.data):
                raise TransferError(f"only {upload.received} of {len(upload.data)} bytes have come")
            upload.checksum = instrument.memory.replace(upload.name, upload.data)
            upload.data = bytearray()
            if upload.name == "parameters":
                instrument.applied("parameters", upload.checksum)
            instrument.journal.note(upload.name, "pushed")
        yield "ok", [("crc", upload.checksum)], ""

    def _upload(self) -> Upload:
        upload = self._transfer
        if not isinstance(upload, Upload):
            raise TransferError("send put first")
        self._begin(upload)
        return upload

    def _begin(self, transfer: "Download | Upload | None") -> None:
        self._transfer = transfer
        self._transfer_s = self._instrument.log.up_s


def _usage() -> _Failure:
    return _Failure("usage", "wrong arguments; try help")


def _number(word: str) -> int:
    if not word.isdigit():
        raise _usage()
    return int(word)


def _choice(word: str, choices: "tuple[str, ...]") -> int:
    if word not in choices:
        raise _usage()
    return choices.index(word)


def _explain(error: Exception) -> "tuple[str, str]":
    if isinstance(error, _Failure):
        return error.args[0], error.args[1]
    if isinstance(error, OSError):
        return "storage", f"the flash is full or damaged ({error})"
    if isinstance(error, MemoryError):
        return "memory", "too large for the free memory"
    if isinstance(error, UnicodeError):
        return "document", "not UTF-8 text"
    for kind, code in (Refused, "refused"), (TransferError, "transfer"), (DocumentError, "document"):
        if isinstance(error, kind):
            return code, str(error)[:160]
    return "internal", repr(error)[:160]
