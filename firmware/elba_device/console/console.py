"""Takes requests, and sends their answers one line at a time."""

from elba_core.compat import TYPE_CHECKING
from elba_core.lines import LineError, compose, unseal
from elba_device.errors import Halt

if TYPE_CHECKING:
    from elba_device.console.commands import Answer, Commands, Fields
    from elba_device.console.port import Port


class Console:
    def __init__(self, commands: "Commands", port: "Port") -> None:
        self._commands = commands
        self._port = port
        self._answer: Answer | None = None
        self._tag: str | None = None

    def greet(self) -> None:
        for line in self._commands.answer("info", []):
            if line:
                self._port.send(compose(*line))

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
        if line:
            self._send(*line)
        return True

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
            self._answer = self._commands.answer(words[0].lower(), words[1:])
