"""What all commands share: reading their arguments, and the form of their answers."""

from elba_core.compat import const
from elba_device.errors import Failure

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    Fields = Sequence[tuple[str, object]]
    Answer = Iterator[tuple[str, Fields, str] | None]  # kind, fields and text; None is a pause


def usage() -> Failure:
    return Failure("usage", "wrong arguments; try help")


def number(word: str) -> int:
    if not word.isdigit():
        raise usage()
    return int(word)


def choice(word: str, choices: "tuple[str, ...]") -> int:
    if word not in choices:
        raise usage()
    return choices.index(word)
