"""Documents to and from the host, in chunks that can each be sent again."""

from elba_core.compat import TYPE_CHECKING
from elba_core.lines import CHUNK, MAX_TRANSFER

if TYPE_CHECKING:
    from collections.abc import Iterable


class TransferError(Exception):
    pass


class Download:
    """Makes the text as it is asked for, so a long document needs little heap."""

    def __init__(self, pieces: "Iterable[bytes]") -> None:
        self._pieces = iter(pieces)
        self._offset = 0
        self._ahead = b""  # the text from `_offset` on, as far as it has been made

    def read(self, offset: int) -> bytes:
        passed = offset - self._offset
        if passed not in (0, min(CHUNK, len(self._ahead))):
            raise TransferError(f"the last chunk began at {self._offset}")
        self._ahead = self._ahead[passed:]
        self._offset = offset
        while len(self._ahead) < CHUNK:
            try:
                self._ahead += next(self._pieces)
            except StopIteration:
                break
        return self._ahead[:CHUNK]


class Upload:
    def __init__(self, name: str, size: int) -> None:
        if not 0 < size <= MAX_TRANSFER:
            raise TransferError(f"a document takes 1 to {MAX_TRANSFER} bytes")
        self.name = name
        self.data = bytearray(size)
        self.received = 0
        self.checksum: int | None = None  # set once it is committed

    def write(self, offset: int, chunk: bytes) -> None:
        """Ignores a chunk that is not the next: the answer says which is."""
        if offset + len(chunk) > len(self.data):
            raise TransferError("more bytes than were announced")
        if offset == self.received:
            self.received += len(chunk)
            self.data[offset : self.received] = chunk
