"""The detector as an instrument: its alarm, its events, and what button and console can ask of it."""

import machine

from elba_core.channel import STATUS_NAMES
from elba_core.compat import TYPE_CHECKING, const
from elba_core.detector import Detector
from elba_core.lines import Sample, compose, escape
from elba_core.states import AIR, GAS
from elba_device import battery
from elba_device.alarm import LATCHED, QUIET, RAISED, Alarm
from elba_device.bump import BumpTest
from elba_device.storage.log import Log
from elba_device.storage.memory import Memory, stored_sensitivity

if TYPE_CHECKING:
    from typing import Any

    from elba_device.console.port import Port
    from elba_device.sensing.sensors import Sensors

_MESSAGE_MS = const(5000)
_KEPT = (b"elba:quiet", b"elba:raised", b"elba:latched")  # the alarm's conditions, in the RTC's memory


class Halt(Exception):
    """Ends the loop on purpose. The arguments are the `halt` line's reason and text."""


class Refused(Exception):
    """Not possible in this state. The argument says why."""


class Instrument:
    def __init__(self, config: "dict[str, Any]", sensors: "Sensors", port: "Port") -> None:
        self.sensors = sensors
        self._port = port
        self.log = Log(port.send)
        self.sensitivity = stored_sensitivity(config["sensitivity"])
        self.detector = Detector(sensors.channels, self.sensitivity, config["air_ranges"])
        self.memory = Memory(self.detector)
        self.battery = battery.Battery(config["battery"])
        self.bump: BumpTest | None = None
        self.verdict = "running"  # of the self-test
        self.display_ok: bool | None = None  # the panel sets it, if there is a display
        self.message = ""  # for the display, for a few seconds
        self.gas = ""
        self.late = 0
        self.sample = Sample(len(sensors.channels))
        self._message_ms = 0
        self._ready = False
        self._faults = bytearray(len(sensors.channels))
        self._rtc = machine.RTC()
        self._wake(config["latching"])

    def _wake(self, latching: bool) -> None:
        """Takes up the stored parameters, and an alarm that a reset cut short."""
        refusals = self.memory.recall()
        # The RTC's memory is written at once, even with the flash full. The log also outlives a power cut.
        kept = self._rtc.memory()
        condition = _KEPT.index(kept) if kept in _KEPT else self.log.condition
        if condition == RAISED:
            self.detector.resume_alarm()
        self.alarm = Alarm(latching, condition)
        self.resumed = condition == RAISED  # the present alarm began before this start
        self._condition = condition
        self.sample.shown = self.alarm.shown()
        cause = machine.reset_cause()
        causes = {machine.PWRON_RESET: "power", machine.WDT_RESET: "watchdog"}
        self.note("start", causes.get(cause, "reset"))
        for what, why in refusals:
            self.note(what, "refused: " + why)

    def detect(self) -> None:
        """From the sensors' readings to the alarm."""
        sensors, detector = self.sensors, self.detector
        elapsed_ms = sensors.elapsed_ms
        detector.step(elapsed_ms, sensors.ohms, sensors.status, sensors.temp_centi_c, sensors.rh_centi_pct)
        self.alarm.step(elapsed_ms, detector.state, detector.level)

    def follow_up(self) -> None:
        """All that can wait until the alarm sounds. Allocates only when there is an event."""
        elapsed_ms, detector = self.sensors.elapsed_ms, self.detector
        self.log.step(elapsed_ms)
        self._note_changes()
        self._name_gas(elapsed_ms)
        self.memory.step(elapsed_ms)
        self._message_ms = max(0, self._message_ms - elapsed_ms)
        if not self._message_ms:
            self.message = ""
        if self.bump:
            result = self.bump.step(elapsed_ms, detector)
            if result:
                self.bump = None
                self.note("bump", result, self.alarm.peak)
                self.tell("bump " + result[:6])
        if self.battery.step(elapsed_ms, self.sensors.battery_mv):
            self.note("battery", battery.NAMES[self.battery.charge])
        if self.battery.charge == battery.EMPTY and self.alarm.condition != RAISED:
            raise Halt("battery", "The battery is empty. Not detecting")
        self._fill_sample()

    def _note_changes(self) -> None:
        detector, alarm = self.detector, self.alarm
        if alarm.condition != self._condition:
            if alarm.condition == RAISED:
                why = "the air differs from last time" if detector.air_differs() else ""
                self.note("gas", why, detector.level)
            else:
                self.note("clear", "", alarm.peak)
            self.resumed = False
            self.memory.save_if_stale()
        if detector.state == AIR and not self._ready:
            self._ready = True
            self.note("ready")
        for index in range(len(self._faults)):
            fault = detector.faults[index]
            if fault != self._faults[index]:
                self._faults[index] = fault
                name = self.sensors.channels[index].name
                self.note("fault" if fault else "mended", f"{name} {STATUS_NAMES[fault]}" if fault else name)

    def _name_gas(self, elapsed_ms: int) -> None:
        namer = self.memory.namer
        if namer:
            try:
                if namer.step(elapsed_ms, self.detector.state == GAS, self.detector) and namer.spelled():
                    self._show_gas(namer.spelled())
                    if self.gas != "identifying":
                        self.note("named", self.gas)
            except Exception as error:  # whatever a model does, detection goes on
                self.memory.namer = None
                self.note("model", "failed: " + repr(error))
        if self.gas and (self.alarm.condition == QUIET or not self.memory.namer):
            self._show_gas("")

    def _show_gas(self, name: str) -> None:
        self.gas = name
        self.sample.gas = escape(name)

    def checks(self) -> "list[tuple[str, str]]":
        """Each part, and what is wrong with it, or ""."""
        checks = self.sensors.self_test()
        if self.display_ok is not None:
            checks.append(("display", "" if self.display_ok else "no answer"))
        checks.append(("storage", "cannot write" if self.log.failing or self.memory.failing else ""))
        return checks

    def _fill_sample(self) -> None:
        sample, sensors = self.sample, self.sensors
        detector, alarm = self.detector, self.alarm  # four in one assignment would allocate a tuple
        sample.number += 1
        sample.elapsed_ms = sensors.elapsed_ms
        sample.ohms = sensors.ohms
        sample.status = sensors.status
        sample.temp_centi_c = sensors.temp_centi_c
        sample.rh_centi_pct = sensors.rh_centi_pct
        sample.state = detector.state
        sample.level = detector.level
        sample.bouts_per_min = detector.bouts_per_min
        sample.votes = detector.votes
        sample.scores = detector.scores_q8()
        sample.faults = detector.faults
        sample.air_differs = detector.air_differs()
        sample.shown = alarm.shown()
        sample.peak = alarm.peak
        sample.latched = alarm.condition == LATCHED
        sample.muted_s = (alarm.muted_ms + 999) // 1000

    def work(self) -> bool:
        """One short chore that needs the flash. False if there is none to do."""
        return self.log.work() or self.memory.work()

    def flush(self) -> None:
        while self.work():
            pass

    def note(self, what: str, text: str = "", level: "int | None" = None) -> None:
        """Enters an event in the log, with the alarm's condition, which the next start takes up."""
        self._condition = self.alarm.condition
        self._rtc.memory(_KEPT[self._condition])
        self.log.add(what, text, level, self._condition)

    def tell(self, message: str) -> None:
        self.message = message
        self._message_ms = _MESSAGE_MS

    def mute(self) -> str:
        """Acknowledges a latched alarm, or else silences the sounder. Returns which it did."""
        if self.alarm.acknowledge():
            self.note("acknowledge")
            return "acknowledged"
        was_muted = self.alarm.muted_ms
        if not self.alarm.mute():
            raise Refused("nothing is sounding")
        if not was_muted:
            self.note("mute")
        return "muted for 60 s"

    def zero(self, force: bool) -> None:
        if not self.detector.zero(force):
            raise Refused("there is an alarm. If this air is known to be clean, use zero --force")
        action = "force-zero" if force else "zero"
        self.applied(action)
        if force:  # whoever vouches for the air has also seen the alarm
            self.alarm.step(0, self.detector.state, self.detector.level)
            self._note_changes()
            self.alarm.acknowledge()
        self.note(action)
        self.memory.save_soon()
        self.alarm.reference = 0
        self.tell("zeroed")

    def start_bump(self) -> None:
        if self.alarm.shown() != AIR:
            raise Refused("a bump test starts in clean air, with the device ready and no alarm latched")
        self.bump = self.bump or BumpTest(self.sensors.channels)

    def applied(self, action: str, crc: "int | None" = None) -> None:
        """Tells the host of a command to the detector, before the next sample can."""
        sample = self.sample
        sample.revision += 1
        fields = [("action", action), ("after", sample.number), ("rev", sample.revision), ("crc", crc)]
        self._port.send(compose("applied", fields))
