"""A detector's whole state, as a document. One that restores it goes on exactly as the first does."""

from elba_core.codec import SNAPSHOT, Document, DocumentError, latest_version
from elba_core.compat import const
from elba_core.fixed import copy, fill
from elba_core.layout import NUMBERS, places, tables

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from elba_core.detector import Detector


def take(detector: "Detector") -> Document:
    return Document(SNAPSHOT, detector.channels, {name: copy(table) for name, table in tables(detector)})


def is_current(document: Document) -> bool:
    """Whether this release's detector can go on from it."""
    return document.version == latest_version(SNAPSHOT)


def restore(detector: "Detector", document: Document) -> None:
    document.require(SNAPSHOT, detector.channels)
    if not is_current(document):
        raise DocumentError(f"made by the detector of another release (snapshot version {document.version})")
    for table, owners, name in places([detector], ""):
        value = getattr(owners[0], name)
        if isinstance(value, NUMBERS):
            for owner, number in zip(owners, document.table(table, len(owners))):
                setattr(owner, name, type(value)(number))
        else:
            fill(value, document.table(table, len(value)))
