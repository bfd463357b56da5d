"""The person at the terminal, for commands that go on working while they wait for a line."""

import shutil
import signal
import sys
import threading
import time
from collections import deque
from typing import TextIO

from elba.text import printable

_READ_AHEAD = 100
_REDRAW_S = 0.2
_PIPED_REDRAW_S = 10


class Keyboard:
    """Gathers the lines of standard input as they come."""

    def __init__(self) -> None:
        self.ended = sys.stdin is None
        self._lines: deque[str] = deque()
        if hasattr(signal, "SIGTTIN") and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # else a job started with & stops as it reads
        if sys.stdin:
            threading.Thread(target=self._listen, args=(sys.stdin,), daemon=True).start()

    def __len__(self) -> int:
        return len(self._lines)

    def line(self) -> str | None:
        return self._lines.popleft() if self._lines else None

    def _listen(self, stream: TextIO) -> None:
        while True:
            while len(self._lines) > _READ_AHEAD:  # a pipe may never end
                time.sleep(0.1)
            try:
                text = stream.readline()
            except UnicodeError:
                continue
            except (OSError, ValueError):
                if stream.closed or not stream.isatty():
                    break
                time.sleep(1)  # we are in the background, for now
                continue
            if not text:
                break
            self._lines.append(text.strip().encode(errors="replace").decode())
        self.ended = True


class Terminal:
    def __init__(self) -> None:
        self.keyboard = Keyboard()
        self._shown = 0  # the length of the transient line
        self._shown_at = 0.0
        self._premature = 0  # lines that were typed before the latest question

    def say(self, text: str) -> None:
        self._premature = len(self.keyboard) if sys.stdin and sys.stdin.isatty() else 0
        self._overwrite("")
        print(printable(text), flush=True)

    def show(self, text: str) -> None:
        live = sys.stdout.isatty()
        if time.monotonic() - self._shown_at < (_REDRAW_S if live else _PIPED_REDRAW_S):
            return
        self._shown_at = time.monotonic()
        if live:
            self._overwrite(f"   {printable(text)}"[: shutil.get_terminal_size().columns - 1])
        else:
            print(f"   {printable(text)}", flush=True)

    def typed(self) -> str | None:
        """Once the input has ended, each question gets its default answer."""
        for _ in range(self._premature):  # a stray Enter during a countdown answers nothing
            self.keyboard.line()
        self._premature = 0
        ended = self.keyboard.ended
        line = self.keyboard.line()
        return "" if line is None and ended else line

    def _overwrite(self, text: str) -> None:
        if text or self._shown:
            print(f"\r{text:{self._shown}}\r", end="", flush=True)
        self._shown = len(text)
