"""What a board's own console messages reveal when it does not answer."""

import re

# MicroPython reports a brown-out as a power-on, so only the chip's own messages tell.
_BROWN_OUT = re.compile(rb"Brownout detector was triggered|rst:0x\w+ \(\w*BROWN_?OUT")
_MICROPYTHON = re.compile(rb">>> |raw REPL|MPY: |MicroPython v|Traceback \(most")
_ELBA = re.compile(rb" \*\d+:[0-9A-F]{4}\r\n")
_RESET = re.compile(rb"rst:0x\w+ \(\w+\)")
_RESETS_IN_A_LOOP = 3

BROWN_OUT = (
    "the chip reset because its supply sagged (a brown-out). Use a shorter cable or a stronger USB port, "
    "charge the battery, or give the heaters a supply of their own"
)
_CAUSES = {
    _BROWN_OUT: BROWN_OUT,
    re.compile(rb"halt reason=memory"): (
        "the firmware runs out of memory as it starts. Remove what a boot.py of your own loads, "
        "or use fewer channels or an ESP32-S3"
    ),
    re.compile(
        rb"waiting for download\s*$"
    ): "the chip is waiting in its bootloader. Tap RESET, without BOOT",
}


def browned_out(heard: bytes) -> bool:
    return bool(_BROWN_OUT.search(heard))


def runs_elba(heard: bytes) -> bool:
    return bool(_ELBA.search(heard))


def runs_micropython(heard: bytes) -> bool:
    return runs_elba(heard) or bool(_MICROPYTHON.search(heard))


def cause(heard: bytes) -> str:
    """Why the board does not work, and what to do about it; or "" if nothing that it said explains that."""
    return next((text for sign, text in _CAUSES.items() if sign.search(heard)), "")


def restart_loop(heard: bytes) -> str:
    """For a board that keeps restarting without saying why."""
    resets = _RESET.findall(heard)
    if len(resets) < _RESETS_IN_A_LOOP or not runs_micropython(heard):  # a blank chip restarts too
        return ""
    return f"the board keeps restarting, last with {resets[-1].decode()}. Check its supply and its RESET pin"
