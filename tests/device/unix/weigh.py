"""Runs the firmware through warm-up, gas, mute and recovery, and prints what that did to the heap.

    weigh.py FLASH locked|free

With `locked`, any allocation in the loop is a MemoryError. The fakes, the log and saving are let off.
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

    def wrapper(a=None, b=None, c=None, d=None, e=None, function=function, arity=arity):
        depth = micropython.heap_lock() or micropython.heap_unlock()
        for _ in range(depth):
            micropython.heap_unlock()
        try:
            return function(*(a, b, c, d, e)[:arity])
        finally:
            for _ in range(depth):
                micropython.heap_lock()

    setattr(owner, name, wrapper)


def run(app, seconds, seen, locked):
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


def let_the_fakes_off(instrument):
    machine = hardware.machine
    let_off(type(hardware), "drive", 3)
    let_off(machine.PWM, "duty_u16", 2)
    let_off(machine.ADC, "read_uv", 1)
    let_off(machine.SoftI2C, "writeto", 3)
    let_off(machine.SoftI2C, "readfrom_into", 3)
    let_off(type(instrument.log), "add", 5)
    let_off(type(instrument), "work", 1)
    micropython.heap_lock()
    try:
        firmware.drop()  # with nothing to drop, as after nearly every sample
    finally:
        micropython.heap_unlock()
    let_off(firmware, "drop", 0)


def live(seen):
    app = firmware.App("a/board.json")
    app.switch_on()
    run(app, 5, seen, False)  # the self-test
    if locked:
        let_the_fakes_off(app.instrument)
    for gas, seconds in (0, 60 if app.instrument.detector.knows_air else 300), (0.5, 10), (0, 60), (0, 1):
        hardware.world.gas = gas
        run(app, 10, seen, locked)
        hardware.press(150)
        run(app, seconds, seen, locked)
    return app


def story():
    """The data is what is freed with the application, which leaves out what the fakes hold."""
    seen = bytearray(5)
    apps = [live(seen)]
    gc.collect()
    yield
    held = gc.mem_alloc()
    apps[0] = None
    gc.collect()
    yield
    freed = held - gc.mem_alloc()
    saved = "parameters.json" in os.listdir("data")
    loaded = [name for name in sys.modules if name.startswith("elba_") and "." in name]
    print(json.dumps({"data": freed, "seen": list(seen), "saved": saved, "loaded": loaded}))


firmware = __import__("elba_device.app").app
between_collections = story()
if sys.platform != "webassembly":  # there, the launcher runs it and collects at each yield
    for _ in between_collections:
        pass
