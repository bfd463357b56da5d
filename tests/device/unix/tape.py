"""Runs the firmware on the fakes, and writes down all that they tell it, for counted.py to play back.

    tape.py FLASH TAPE FAKES STRETCH...

A stretch is `SECONDS:FALL`. FAKES is the folder of the stand_ins.py that suits this firmware.
"""

import json
import os
import struct
import sys

flash, tape, fakes = sys.argv[1:4]
sys.path.insert(0, fakes)
hardware = __import__("stand_ins").install(flash + "/a/board.json")
machine = hardware.machine


def tap(owner, name, write):
    function = getattr(owner, name)

    def tapped(*arguments):
        result = function(*arguments)
        write(result, arguments)
        return result

    setattr(owner, name, tapped)


def write_number(number, _):
    if number is not None:  # an output pin says nothing
        numbers.write(struct.pack("i", number))


with open(tape + ".numbers", "wb") as numbers, open(tape + ".bus", "wb") as bus:
    tap(hardware.time, "ticks_ms", write_number)
    tap(machine.Pin, "value", write_number)
    tap(machine.ADC, "read_uv", write_number)
    tap(machine.SoftI2C, "readfrom_into", lambda _, arguments: bus.write(arguments[2]))
    os.chdir(flash)
    sys.path.insert(0, "a")
    app = __import__("elba_device.app").app.App("a/board.json")
    app.switch_on()
    passes = []
    for stretch in sys.argv[4:]:
        seconds, fall = stretch.split(":")
        hardware.world.gas = float(fall)
        end_ms = hardware.ms + 1000 * int(seconds)
        passes.append(0)
        while hardware.ms < end_ms:
            app.poll()
            passes[-1] += 1
with open(tape + ".passes", "w") as file:
    json.dump(passes, file)
