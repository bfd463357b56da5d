"""Takes requests, and sends their answers one line at a time."""

from elba_core.compat import const
from elba_core.framing import LineError, compose, unseal
from elba_device.errors import Halt

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from elba_device.console.arguments import Answer, Fields
    from elba_device.console.commands import Commands
    from elba_device.console.port import Port


class Console:
    def __init__(self, commands: "Commands", port: "Port") -> None:
        self.commands = commands
        self.port = port
        self.answer: Answer | None = None
        self.tag: str | None = None

    def greet(self) -> None:
        for line in self.commands.answer("info", []):
            if line:
                self.port.send(compose(*line))

    def work(self, now: int) -> bool:
        """Takes a request, or sends the next line of an answer. False if there was neither."""
        request = self.port.receive(now)
        if request:
            self._take(request)
        if not self.answer:
            return False
        try:
            line = next(self.answer)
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
            self.answer = None
        self.port.send(compose(kind, [("re", self.tag)] + list(fields), text))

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
        self.tag = words.pop(0)[1:] if tagged else None
        if tagged:
            self.port.quiet = False
        if words:
            self.answer = self.commands.answer(words[0].lower(), words[1:])
