"""Puts new firmware beside the old, and switches in one rename. docs/protocol.md has the layout."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from elba.link.bundle import Bundle
from elba.link.repl import FOLDER, Garbled, Repl

_MAIN = "main.py"
_POINTER = "slot"
_SLOTS = ("a", "b")
_DATA = "data"

Files = dict[str, bytes]
Progress = Callable[[int, int], None]  # bytes sent, bytes to send


@dataclass
class Changes:
    sent: int = 0  # files
    sent_bytes: int = 0
    set_aside: str = ""  # the new name of a main.py that was not Elba's


def install(repl: Repl, bundle: Bundle, progress: Progress) -> Changes:
    """Wherever this is cut off, the board boots the old firmware or the new, or says that it has none."""
    found = repl.survey(_MAIN, _POINTER, *_SLOTS)
    active = next((slot for slot in _SLOTS if found.get(_POINTER) == _digest(slot.encode())), None)
    main_differs = found.get(_MAIN) != _digest(bundle.main)
    changes = Changes()

    if main_differs and active is None:
        if _MAIN in found and not any(f"{slot}/board.json" in found for slot in _SLOTS):
            changes.set_aside = f"main-{found[_MAIN][:8]}.py"
            repl.rename(_MAIN, changes.set_aside)
        _replace(repl, _MAIN, bundle.main)  # first, so that it can say that the rest is missing
        main_differs = False

    slot = active
    if slot is None or _below(found, slot) != _layout(slot, bundle.files):
        slot = "b" if active == "a" else "a"
        _mirror(repl, slot, bundle.files, found, changes, progress)
    if main_differs:
        repl.remove({_POINTER: found[_POINTER]})  # neither main.py may meet the other's firmware
        _replace(repl, _MAIN, bundle.main)
    if main_differs or slot != active:
        _replace(repl, _POINTER, slot.encode())
    repl.remove(_below(found, "b" if slot == "a" else "a"))
    return changes


def read_data(repl: Repl) -> Files:
    """The device's parameters, settings and log."""
    found = repl.survey(_DATA)
    files = {path.removeprefix(f"{_DATA}/"): repl.read(path) for path in found if found[path] != FOLDER}
    if any(found[f"{_DATA}/{name}"] != _digest(data) for name, data in files.items()):
        raise Garbled("the device's files did not arrive whole")
    return files


def write_data(repl: Repl, files: Files) -> None:
    _mirror(repl, _DATA, files, repl.survey(_DATA), Changes(), lambda sent, total: None)


def _mirror(
    repl: Repl, folder: str, files: Files, found: dict[str, str], changes: Changes, progress: Progress
) -> None:
    """Makes `folder` hold `files` and nothing else. What the board has elsewhere is copied, not sent."""
    wanted = _layout(folder, files)
    present = _below(found, folder)
    repl.remove({path: digest for path, digest in present.items() if wanted.get(path) != digest})
    missing = {path: digest for path, digest in wanted.items() if present.get(path) != digest}
    repl.make_folders([path for path, digest in missing.items() if digest == FOLDER])

    elsewhere = {digest: path for path, digest in found.items() if path not in present}
    lacking = {path: data for name, data in files.items() if (path := f"{folder}/{name}") in missing}
    to_send = {path: data for path, data in lacking.items() if missing[path] not in elsewhere}
    repl.copy([(elsewhere[missing[path]], path) for path in lacking if path not in to_send])
    total = sum(map(len, to_send.values()))

    def count(sent: int) -> None:
        changes.sent_bytes += sent
        progress(changes.sent_bytes, total)

    for path, data in to_send.items():
        repl.write(path, data, count)
        changes.sent += 1
    if repl.survey(folder) != wanted:
        raise Garbled("the files on the board do not match what was sent")


def _replace(repl: Repl, path: str, data: bytes) -> None:
    draft = f"{path}.new"
    repl.write(draft, data)
    if repl.survey(draft) != {draft: _digest(data)}:
        raise Garbled(f"{path} on the board does not match what was sent")
    repl.rename(draft, path)


def _layout(folder: str, files: Files) -> dict[str, str]:
    """The survey of a `folder` that holds just `files`."""
    layout: dict[str, str] = {}
    for name, data in files.items():
        path = PurePosixPath(folder, name)
        layout |= {str(parent): FOLDER for parent in reversed(path.parents[:-1])}
        layout[str(path)] = _digest(data)
    return layout


def _below(survey: dict[str, str], folder: str) -> dict[str, str]:
    return {path: digest for path, digest in survey.items() if path.partition("/")[0] == folder}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
