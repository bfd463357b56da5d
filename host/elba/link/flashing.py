"""From whatever is on a board to a running detector."""

import re
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Protocol, TypeVar

from elba.boards import Board
from elba.errors import InputError, LinkError
from elba.link import bundle, slots
from elba.link.client import Device
from elba.link.console import Console, NoAnswer, OtherVersion, Stopwatch
from elba.link.doctor import Finding, check_parts
from elba.link.ports import LinkLost, NotReading, Port, find_port
from elba.link.repl import Garbled, NoRepl, Repl, Runtime, raw_repl

OLDEST_MICROPYTHON = (1, 29)
_ATTEMPTS = 4
REAPPEAR_S = 20
_NOT_STARTED = "MicroPython is installed, but has not started. Tap RESET, and run elba flash again"
_SAFE = "It holds the old firmware or none, never a mix. Run elba flash again to finish"

_T = TypeVar("_T")


class Operator(Protocol):
    def say(self, text: str) -> None: ...

    def progress(self, sent: int, total: int) -> None: ...

    def confirm(self, question: str) -> bool: ...


def flash(
    board: Board, given_port: str | None, operator: Operator, image: Path | None = None
) -> list[Finding]:
    """Installs the firmware, and MicroPython if it is needed or `image` is given. Returns the self-test."""
    with Port(find_port(given_port)) as port:
        runs_elba = _runs_elba(port)
        data: slots.Files = {}
        try:
            need = _session(port, lambda repl: _update(repl, board, operator, image, data))
        except NoRepl as error:
            if runs_elba:  # so it is no bare chip, and its log is not to be erased
                raise LinkError(
                    "the firmware answers, but MicroPython does not. Tap RESET, and try again"
                ) from None
            need = str(error)
        if not need:
            return _self_test(port, board, operator)
    _install_micropython(port.name, board, operator, image, need, keeps_data=bool(data))
    with _reopen(given_port) as port:
        try:
            if data:
                _session(port, lambda repl: slots.write_data(repl, data))
            need = _session(port, lambda repl: _update(repl, board, operator, None, {}))
        except NoRepl:
            raise LinkError(_NOT_STARTED) from None
        if need:
            raise InputError(f"the image does not suit Elba: {need}")
        return _self_test(port, board, operator)


def _runs_elba(port: Port) -> bool:
    """Also lets a virtual board say that it is busy."""
    try:
        Console(port).ask("watch", tries=1)
    except (NoAnswer, NotReading):
        return False
    except OtherVersion:
        pass
    return True


def _session(port: Port, work: Callable[[Repl], _T]) -> _T:
    """Begins again after noise or a reset. What reached the board is not sent twice."""
    failure: LinkError | None = None
    for _ in range(_ATTEMPTS):
        try:
            with raw_repl(port) as repl:
                return work(repl)
        except Garbled as error:
            failure = error
        except NoRepl:
            if failure is None:  # else it did answer, and must not be taken for a bare chip
                raise
            break
        except LinkLost as error:
            failure = error
            break
    raise LinkLost(f"{failure}. {_SAFE}")


def _update(repl: Repl, board: Board, operator: Operator, image: Path | None, data: slots.Files) -> str:
    """Copies the firmware; or else returns why MicroPython comes first, and saves what `data` must keep."""
    runtime = repl.runtime()
    _require_chip(board, runtime.chip_name)
    if need := (f"{image.name} was asked for" if image else _shortcoming(runtime)):
        data.update(slots.read_data(repl) if runtime.has_elba else {})
        return need
    march = bundle.architecture(runtime.mpy)
    firmware = bundle.build(board, march)
    form = f"compiled for {march}" if march else "as source"
    operator.say(f"{runtime.chip_name} with MicroPython {_dotted(runtime.version)}; firmware {form}.")
    changes = slots.install(repl, firmware, operator.progress)
    if changes.set_aside:
        operator.say(f"The board's own main.py is kept as {changes.set_aside}.")
    sent = f"Sent {changes.sent} of {len(firmware.files)} files ({changes.sent_bytes / 1000:.1f} kB)"
    operator.say(f"{sent}; the SHA-256 of each matches.")
    return ""


def _shortcoming(runtime: Runtime) -> str:
    found = f"the board has MicroPython {_dotted(runtime.version)}"
    if runtime.version < OLDEST_MICROPYTHON:
        return f"{found}, and Elba needs {_dotted(OLDEST_MICROPYTHON)}"
    if runtime.mpy and not bundle.architecture(runtime.mpy):
        return f"{found}, in a build that cannot load Elba's compiled code"
    return ""


def _require_chip(board: Board, chip_name: str) -> None:
    if re.sub(r"\W", "", chip_name).lower() != board.chip:
        raise InputError(
            f"the chip is an {chip_name}, but the board file {board.name} is for an {board.chip}. "
            "Nothing was changed. `elba boards` lists the others"
        )


def _install_micropython(
    port: str, board: Board, operator: Operator, path: Path | None, need: str, keeps_data: bool
) -> None:
    # esptool is slow to import, and seldom needed.
    from elba.link.bootloader import enter_bootloader
    from elba.link.image import official_image, read_image

    image = read_image(path, board.chip) if path else official_image(board.chip)
    kept = " but Elba's parameters and log" if keeps_data else ""
    if not operator.confirm(
        f"{need[0].upper()}{need[1:]}. Erase everything on it{kept}, and install {image.name}?"
    ):
        raise InputError("nothing was erased. To install MicroPython without being asked, add --yes")
    with enter_bootloader(port) as bootloader:
        _require_chip(board, bootloader.chip_name)
        bootloader.install(image)


def _reopen(given_port: str | None) -> Port:
    """A chip's own USB port vanishes in a reset, and may come back under another name.

    This waits for the prompt, since MicroPython formats the flash first and must not be interrupted.
    """
    waited = Stopwatch()
    while waited.read() < REAPPEAR_S:
        with suppress(LinkError), ExitStack() as failing:
            console = Console(failing.enter_context(Port(find_port(given_port))))
            while not console.at_prompt and waited.read() < REAPPEAR_S:
                console.port.write(b"\r")
                time.sleep(0.2)
                console.listen()
            if console.at_prompt:
                failing.pop_all()
                return console.port
        time.sleep(0.2)
    raise LinkError(_NOT_STARTED)


def _self_test(port: Port, board: Board, operator: Operator) -> list[Finding]:
    operator.say("Restarted; waiting for the self-test.")
    return check_parts(Device(port.name, port), board)


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
