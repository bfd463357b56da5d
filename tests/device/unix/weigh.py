"""Runs the firmware through warm-up, gas, mute and recovery, and prints what that did to the heap.

    weigh.py FLASH locked|free [MODULE...]

With `locked`, any allocation in the loop is a MemoryError. The fakes and the log's entries are let off.
The modules are those that the board imports only when it needs them.
"""

import gc
import json
import os
import sys

import micropython
import stand_ins

flash, locked = sys.argv[1], sys.argv[2] == "locked"
hardware = stand_ins.install(flash + "/a/board.json")
if sys.platform == "webassembly":  # elsewhere the real streams and the real select are under test too
    serial = stand_ins.wire_console(hardware, lambda data: None)
    serial.write = lambda data, length: length
os.chdir(flash)
sys.path.insert(0, "a")


def let_off(owner, name, arity):
    """A closure, or a wrapper with *arguments, would allocate before it could unlock."""
    function = getattr(owner, name)

    def wrapper(a, b=None, c=None, d=None, e=None, function=function, arity=arity):
        depth = micropython.heap_lock() or micropython.heap_unlock()
        for _ in range(depth):
            micropython.heap_unlock()
        try:
            return function(*(a, b, c, d, e)[:arity])
        finally:
            for _ in range(depth):
                micropython.heap_lock()

    setattr(owner, name, wrapper)


def run(app, seconds, seen):
    end_ms = hardware.ms + 1000 * seconds
    sample = app.instrument.sample
    if locked:
        micropython.heap_lock()
    try:
        while hardware.ms < end_ms:
            app.poll()
            seen[sample.shown] = 1
    finally:
        if locked:
            micropython.heap_unlock()


def story():
    gc.collect()
    yield
    before = gc.mem_alloc()
    from elba_device import app as firmware

    for name in sys.argv[3:]:
        __import__(name)
    gc.collect()
    yield
    code = gc.mem_alloc() - before
    with open("a/board.json") as file:
        app = firmware.App(json.load(file))
    app.start()
    seen = bytearray(5)
    global locked
    wanted, locked = locked, False
    run(app, 5, seen)  # the self-test
    locked = wanted
    if locked:
        machine, instrument = hardware.machine, type(app.instrument)
        let_off(type(hardware), "drive", 3)
        let_off(machine.PWM, "duty_u16", 2)
        let_off(machine.ADC, "read_uv", 1)
        let_off(machine.SoftI2C, "writeto", 3)
        let_off(machine.SoftI2C, "readfrom_into", 3)
        let_off(sys.modules["elba_device.storage.log"].Log, "add", 5)
        let_off(instrument, "work", 1)
    held = 0
    for gas, seconds in (0, 60 if app.instrument.detector.knows_air else 300), (0.5, 10), (0, 60), (0, 1):
        hardware.world.gas = gas
        run(app, 10, seen)
        hardware.press(150)
        run(app, seconds, seen)
        gc.collect()
        yield
        held = max(held, gc.mem_alloc() - before)
    print(
        json.dumps(
            {
                "code": code,
                "data": held - code,
                "seen": list(seen),
                "saved": "parameters.json" in os.listdir("data"),
            }
        )
    )


between_collections = story()
if sys.platform != "webassembly":  # there, the launcher runs it and collects at each yield
    for _ in between_collections:
        pass
