"""Takes requests, and sends their answers one line at a time."""

from elba_core.compat import TYPE_CHECKING
from elba_core.lines import LineError, compose, unseal
from elba_device.instrument import Halt, Instrument

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from elba_device.console.commands import Commands
    from elba_device.console.port import Port

    Fields = Sequence[tuple[str, object]]
    Answer = Iterator[tuple[str, Fields, str] | None]  # kind, fields and text; None is a pause


class Console:
    def __init__(self, config: "dict[str, Any]", instrument: Instrument, port: "Port") -> None:
        self._board = config["name"], config["chip"]
        self._instrument = instrument
        self._port = port
        self._commands: Commands | None = None
        self._answer: Answer | None = None
        self._tag: str | None = None

    def greet(self) -> None:
        for line in self._run("info", []):
            if line:
                self._port.send(compose(*line))
        self._commands = None

    def work(self, now: int) -> bool:
        """Takes a request, or sends the next line of an answer. False if there was neither."""
        request = self._port.receive(now)
        if request:
            self._take(request)
        if not self._answer:
            return False
        try:
            line = next(self._answer)
        except StopIteration:
            line = "ok", (), ""
        except Halt:
            self._send("ok", (), "")
            raise
        except Exception as error:  # the commands could not be loaded; no request stops detection
            line = "error", [("code", "internal")], repr(error)[:160]
        if line:
            self._send(*line)
        return True

    def rest(self) -> bool:
        """Lets go of the commands once the host is done with them. False until then."""
        if self._commands and self._commands.is_done() and not self._answer:
            self._commands = None
        return not self._commands

    def _send(self, kind: str, fields: "Fields", text: str) -> None:
        if kind in ("ok", "error"):
            self._answer = None
        self._port.send(compose(kind, [("re", self._tag)] + list(fields), text))

    def _take(self, request: bytes) -> None:
        tagged = request.startswith(b"@")
        try:
            if tagged:
                request = unseal(request)
            elif b"*" in request:
                return  # the tail of a damaged request, or an echo of our own line
        except LineError:
            return
        words = request.decode().split()
        self._tag = words.pop(0)[1:] if tagged else None
        if tagged:
            self._port.quiet = False
        if words:
            self._answer = self._run(words[0].lower(), words[1:])

    def _run(self, name: str, arguments: "list[str]") -> "Answer":
        if not self._commands:
            from elba_device.console import commands

            self._commands = commands.Commands(self._board, self._instrument, self._port)
        yield from self._commands.answer(name, arguments)
