"""The loop, and shutdown.

Nothing in the loop waits for a chip or a host. Each pass polls the sensors and the panel, and then does at
most one short chore (a write to flash, a console line, a strip of the display), if no sample is due soon.
"""

import json
import sys

import machine

from elba_core.compat import const
from elba_core.lines import compose
from elba_device import clock
from elba_device.console.commands import Commands
from elba_device.console.console import Console
from elba_device.console.port import Port
from elba_device.errors import Halt
from elba_device.instrument import Instrument
from elba_device.panel.panel import Panel
from elba_device.selftest import SelfTest
from elba_device.sensing.sensors import Sensors

_CHORE_MS = const(250)  # no chore starts this close to a sample, or in the second half of a short period
_WATCHDOG_SLACK_MS = const(8000)
_CRASH_PAUSE_MS = const(2000)


class App:
    def __init__(self, board_path: str) -> None:
        """Switches nothing on, so a failure here leaves nothing to undo."""
        with open(board_path) as file:
            config = json.load(file)
        self.port = Port()
        self.sensors = Sensors(config)
        self.instrument = Instrument(config, self.sensors, self.port.send)
        self.panel = Panel(config, self.instrument)
        self.self_test = SelfTest(self.instrument, self.panel)
        self.commands = Commands(config, self.instrument, self.self_test, self.port)
        self.console = Console(self.commands, self.port)
        self._period_ms = self.sensors.period_ms
        self._due = 0
        self._chore_owed = False  # one after each sample, even on a board that never has time to spare

    def switch_on(self) -> None:
        self._watchdog = machine.WDT(timeout=2 * self._period_ms + _WATCHDOG_SLACK_MS)
        self.panel.start(clock.ticks_ms())
        self.console.greet()
        now = clock.ticks_ms()
        self.sensors.start(now)
        self._due = clock.ticks_add(now, self._period_ms)

    def poll(self) -> None:
        """One pass of the loop."""
        now = clock.ticks_ms()
        if self.sensors.poll(now):
            self._sample(now)
            return
        wait_ms = self.panel.poll(now)
        spare_ms = clock.ticks_diff(self._due, now)
        if self._chore_owed or spare_ms >= _CHORE_MS or 2 * spare_ms >= self._period_ms:
            self._chore_owed = False
            if self._chore(now):
                return
        clock.sleep_ms(min(wait_ms, self.sensors.wait_ms(now), self.port.wait_ms(now)))

    def _chore(self, now: int) -> bool:
        """False if there was none to do."""
        if self.self_test.verdict == "running" and self.sensors.tested:
            self.self_test.conclude(self.port.send)
            return True
        return self.instrument.work() or self.panel.work() or self.console.work(now)

    def _sample(self, now: int) -> None:
        instrument = self.instrument
        instrument.detect()
        self.panel.show(now)  # the alarm sounds before anything that could wait
        self._watchdog.feed()
        if 5 * clock.ticks_diff(now, self._due) > self._period_ms:
            instrument.late += 1
        self._due = clock.ticks_add(self._due, self.sensors.elapsed_ms)
        self._chore_owed = True
        instrument.follow_up()
        self.port.send_sample(instrument.sample)
        self.commands.drop_abandoned_transfer()

    def stop(self) -> None:
        while True:
            try:
                self.sensors.stop()
                self.panel.stop()
                return
            except KeyboardInterrupt:
                pass  # tools send Ctrl-C twice, and the second must not leave a heater on


def run(board_path: str) -> None:
    """Detects until Ctrl-C, which it lets through. Any other stop ends in a restart, or asleep."""
    app = App(board_path)
    reason, text = "crash", "The firmware crashed, and restarts"
    try:
        try:
            app.switch_on()
            while True:
                app.poll()
        finally:
            app.stop()
    except KeyboardInterrupt:
        app.port.send(compose("halt", [("reason", "interrupt")], "Not detecting. Ctrl-D restarts"))
        raise
    except Halt as halt:
        reason, text = halt.args
        app.instrument.flush()
    except Exception as error:
        sys.print_exception(error)
        app.instrument.journal.note("crash", repr(error))
        app.instrument.log.work()
    app.port.send(compose("halt", [("reason", reason)], text))
    if reason == "battery":
        app.panel.last_call()
        machine.deepsleep()
    clock.sleep_ms(_CRASH_PAUSE_MS if reason == "crash" else 100)  # lets the last line out
    machine.reset()
