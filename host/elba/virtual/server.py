"""A board's console on a loopback port, which pyserial and mpremote open as socket://127.0.0.1:N."""

import re
import socket
import threading
from contextlib import suppress
from typing import Protocol, Self

from elba_core.lines import compose

_HOST = "127.0.0.1"
_TICK_S = 0.05
HANDOVER_S = 0.5  # a program that has just closed the port may take this long to be seen off
_STALL_S = 1.0
_BUSY = compose("busy", (), "Another program has this port open")
# The REPL runs any code, so a web page must not get to it by posting to this port.
_BROWSER = re.compile(rb"[A-Z]+ /|\x16\x03")


class Wire(Protocol):
    """The board's end of the cable."""

    def write(self, data: bytes, /) -> object: ...

    def read(self, timeout: float, /) -> bytes: ...


class Server:
    """Like a serial port, it serves one program at a time, and drops what nobody is reading."""

    def __init__(self, wire: Wire, number: int = 0) -> None:
        self._wire = wire
        self._listener = socket.create_server((_HOST, number))
        self._listener.settimeout(_TICK_S)
        self.port = f"socket://{_HOST}:{self._listener.getsockname()[1]}"
        self.plugged = True
        self._client: socket.socket | None = None
        self._turn = threading.Lock()
        self._closed = threading.Event()
        self._threads = [threading.Thread(target=job, daemon=True) for job in (self._accept, self._forward)]
        for thread in self._threads:
            thread.start()

    def plug(self, plugged: bool) -> None:
        """Pulls the cable out, or puts it back. The board runs on."""
        self.plugged = plugged
        if not plugged and (client := self._client):
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.plug(False)
        self._closed.set()
        for thread in self._threads:
            thread.join()
        self._listener.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _accept(self) -> None:
        while not self._closed.is_set():
            with suppress(OSError):
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with client, suppress(OSError):
            client.settimeout(_STALL_S)
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if not self._turn.acquire(timeout=HANDOVER_S):
                while self._receive(client):
                    client.sendall(_BUSY)
                return
            try:
                self._client = client
                data = self._receive(client)
                if _BROWSER.match(data):
                    return
                while data:
                    self._wire.write(data)
                    data = self._receive(client)
            finally:
                self._client = None
                self._turn.release()

    def _receive(self, client: socket.socket) -> bytes:
        while self.plugged:
            with suppress(TimeoutError):
                if hasattr(
                    socket, "TCP_QUICKACK"
                ):  # pyserial holds a short write back until the last is acked
                    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
                return client.recv(4096)
        return b""

    def _forward(self) -> None:
        while not self._closed.is_set():
            if (data := self._wire.read(_TICK_S)) and (client := self._client):
                with suppress(OSError):
                    client.sendall(data)
