"""Samples with the heap locked, except inside the stand-ins. Prints each board's last readings."""

import json
import sys

import micropython
from harness import Desk


class Gate:
    """Unlocks the heap for a stand-in, if it is locked."""

    locked = False

    def __enter__(self):
        if self.locked:
            micropython.heap_unlock()

    def __exit__(self, kind, error, trace):
        if self.locked:
            micropython.heap_lock()


gate = Gate()


def fit_gates(machine):
    bus, adc, pwm = machine.SoftI2C, machine.ADC, machine.PWM

    class SoftI2C(bus):
        def writeto(self, address, data):
            with gate:
                bus.writeto(self, address, data)

        def readfrom_into(self, address, buffer):
            with gate:
                bus.readfrom_into(self, address, buffer)

    class ADC(adc):
        def read_uv(self):
            with gate:
                return adc.read_uv(self)

    class PWM(pwm):
        def duty_u16(self, duty):
            with gate:
                pwm.duty_u16(self, duty)

    machine.SoftI2C, machine.ADC, machine.PWM = SoftI2C, ADC, PWM


def sample_locked(sensors, time):
    gate.locked = True
    micropython.heap_lock()
    try:
        while not sensors.poll(time.ticks_ms()):
            time.sleep_ms(sensors.wait_ms)
    finally:
        micropython.heap_unlock()
        gate.locked = False


results = {}
for board in sys.argv[2:]:
    desk = Desk(board)
    fit_gates(desk.hardware.machine)
    desk.warm()
    desk.world.temp_c, desk.world.rh_pct = 125, 100
    for desk.air[0] in (1, 300, 1e9, 200_000):
        for _ in range(30):
            sample_locked(desk.sensors, desk.time)
    results[board] = desk.sensors.ohms[0]
print(json.dumps(results))
