"""Starts the firmware in the folder that the file `slot` names. docs/protocol.md has the flash layout."""

import sys
import time

import machine

_INCOMPLETE = "halt reason=incomplete | The firmware is incomplete: run elba flash *1:9B69"
_START_MS = 30_000
_ABANDONED_MS = 60_000


def _run() -> None:
    try:
        with open("slot") as pointer:
            slot = pointer.read().strip()
        sys.path.insert(0, slot)
        from elba_device import app

        app.run(slot + "/board.json")
    except Exception as error:  # `run` lets none out once it detects
        sys.print_exception(error)
    while True:  # until the watchdog restarts the board, to try again
        print(_INCOMPLETE)
        time.sleep_ms(2000)


try:
    machine.WDT(timeout=_START_MS)
    _run()
finally:
    # The watchdog cannot be stopped. This leaves time for flashing, and restarts an abandoned board.
    machine.WDT(timeout=_ABANDONED_MS)
