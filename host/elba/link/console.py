"""The device's console: whole lines out of a noisy byte stream, and requests that are sent until answered."""

import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from elba.errors import InputError, LinkError
from elba.link import symptoms
from elba.link.ports import LinkLost, Port
from elba_core import lines
from elba_core.lines import Line

RESEND_S = 1.0
TRIES = 6
_MAX_BACKOFF = 8
_POLL_S = 0.001
_ERROR_LINE = re.compile(rb"[A-Za-z]+Error: [ -~]{0,200}")
_TAGS = 10_000
_PROMPTS = (b">>> ", b"... ")  # MicroPython takes a tagged request for a decorator, and wants more


class Refused(InputError):
    """The device answered with an error."""

    def __init__(self, answer: Line) -> None:
        super().__init__(f"the device refused: {answer.text}")
        self.code = answer.fields.get("code", "")


class NoAnswer(LinkLost):
    """The port is open, but no firmware answers."""


class OtherVersion(LinkError):
    """The firmware speaks a later version of the protocol."""


@dataclass
class Answer:
    lines: list[Line] = field(default_factory=list)  # the last is `ok`
    intact: bool = True  # False if noise may have taken one of the lines

    @property
    def ok(self) -> Line:
        return self.lines[-1]

    def of_kind(self, kind: str) -> list[Line]:
        return [line for line in self.lines if line.kind == kind]


class Stopwatch:
    """Counts the time that we spent listening. While this process was busy or suspended, the device
    had no chance to be heard, so that time is not held against it."""

    _LONGEST_LAP_S = 0.25

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._total_s, self._lap_at = 0.0, time.monotonic()

    def read(self) -> float:
        now = time.monotonic()
        self._total_s += min(now - self._lap_at, self._LONGEST_LAP_S)
        self._lap_at = now
        return self._total_s


class Console:
    """Lines that answer no request go to `listener`, in the order of their arrival."""

    def __init__(self, port: Port, listener: Callable[[Line], None] = lambda line: None) -> None:
        self.port = port
        self.damaged = 0  # lines that were not ours: noise, banners, tracebacks
        self.last_error = ""  # the last line of the latest traceback
        self._listener = listener
        self._pending = b""
        self._backoff = 1.0  # of the time before a request is sent again
        self._signs_of_life = 0
        self._answers: dict[str, Answer] = {}
        self._tag = random.randrange(_TAGS)  # so that late answers to an earlier program are not taken

    @property
    def at_prompt(self) -> bool:
        """Whether the last thing heard was MicroPython's own prompt."""
        return self._pending.endswith(_PROMPTS)

    @property
    def cause(self) -> str:
        """Why it does not answer, if the board's own messages tell."""
        return symptoms.cause(self.port.heard)

    def listen(self) -> bool:
        """Handles what has arrived, without waiting. False if that was nothing."""
        data = self.port.read()
        *whole, rest = (self._pending + data).split(b"\n")
        self._pending = rest[-lines.MAX_LINE :]
        for raw in whole:
            self._take(raw)
        return bool(data)

    def tell(self, command: str) -> str:
        """Sends a request once, and returns its tag."""
        self._tag = (self._tag + 1) % _TAGS
        self.port.write(lines.request(self._tag, command))
        return str(self._tag)

    def ask(self, command: str, tries: int = TRIES) -> Answer:
        """The answer to `command`. Raises Refused or NoAnswer."""
        self._answers = {}  # a slow answer to an earlier try counts too
        for _ in range(tries):
            self._answers[self.tell(command)] = Answer()
            if answer := self._await_answer():
                if answer.ok.kind == "error":
                    raise Refused(answer.ok)
                return answer
        raise NoAnswer(
            self.cause or f"the device on {self.port.name} does not answer. `elba doctor` may say why"
        )

    def ask_intact(self, command: str, tries: int = TRIES) -> Answer:
        """As `ask`, for an answer of several lines that must all be there."""
        for _ in range(2 * TRIES):
            if (answer := self.ask(command, tries)).intact:
                return answer
        raise self.too_noisy()

    def too_noisy(self) -> LinkLost:
        return LinkLost(f"too much of what comes from {self.port.name} is damaged. Try another cable")

    def _await_answer(self) -> Answer | None:
        """A new request cuts off the answer in progress, so a slow device is given longer each time."""
        silence = Stopwatch()
        heard, longest_s, signs_of_life = 0, 0.0, self._signs_of_life
        while (silent_s := silence.read()) < RESEND_S * self._backoff:
            longest_s = max(longest_s, silent_s)
            if not self.listen():
                time.sleep(_POLL_S)
            for answer in self._answers.values():
                if answer.lines and answer.ok.kind in ("ok", "error"):
                    self._back_off(2 * longest_s / RESEND_S)
                    return answer
            if (count := sum(len(answer.lines) for answer in self._answers.values())) > heard:
                heard = count
                silence.reset()
        if self._signs_of_life > signs_of_life:
            self._back_off(2 * self._backoff)
        return None

    def _back_off(self, factor: float) -> None:
        self._backoff = min(max(factor, 1), _MAX_BACKOFF)

    def _take(self, raw: bytes) -> None:
        try:
            line = lines.parse(raw)
        except lines.VersionError as error:
            raise OtherVersion(f"the firmware speaks {error}. Update Elba here, or run elba flash") from None
        except lines.LineError:
            if raw.strip():
                self.damaged += 1
                if symptoms.browned_out(raw):
                    self._listener(lines.parse(lines.compose("notice", (), symptoms.BROWN_OUT)))
                if error_line := _ERROR_LINE.match(raw):
                    self.last_error = error_line[0].decode()
                for answer in self._answers.values():
                    answer.intact = False
            return
        if line.kind == "busy":  # a virtual board's way to say what a real port says on opening
            raise LinkError(f"{self.port.name} is busy. Close the program that has it open")
        self._signs_of_life += line.kind == "sample" or "re" in line.fields
        if "re" not in line.fields:
            self._listener(line)
        elif line.fields["re"] in self._answers:
            self._answers[line.fields["re"]].lines.append(line)
