"""Writes what the detector has learned. An overlay: it is on the heap only while it does so."""

from elba_core.compat import TYPE_CHECKING
from elba_device.storage import files

if TYPE_CHECKING:
    from collections.abc import Generator

    from elba_core.detector import Detector


def save(detector: "Detector", path: str) -> "Generator[None, None, None]":
    """Pauses after each piece. Raises OSError."""
    document = detector.parameters()
    if document:
        yield from files.draft(piece.encode() for piece in document.pieces())
        files.publish(path)
