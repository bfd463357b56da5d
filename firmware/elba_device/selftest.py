"""Ends the power-on self-test, once every part has had time to answer."""

from elba_core.compat import TYPE_CHECKING
from elba_core.lines import compose

if TYPE_CHECKING:
    from elba_device.console.port import Port
    from elba_device.instrument import Instrument

_CLEAN_AIR = "Keep the device in clean air until it is ready: it cannot see gas that is there from the start"
_RESUMED = "The alarm from before the restart stands. If this air is known to be clean, use zero --force"


def conclude(instrument: "Instrument", port: "Port") -> None:
    problems = [part + " " + problem for part, problem in instrument.checks() if problem]
    instrument.verdict = "failed" if problems else "passed"
    instrument.note("self-test", "failed: " + ", ".join(problems) if problems else "passed")
    instrument.tell("check " + problems[0] if problems else "self-test passed")
    if not instrument.detector.knows_air():
        port.send(compose("notice", (), _CLEAN_AIR))
    elif instrument.resumed:
        port.send(compose("notice", (), _RESUMED))
