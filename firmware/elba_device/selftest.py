"""The self-test: what is wrong with each part, and the verdict once every part has had time to answer."""

from elba_core.compat import const
from elba_core.framing import compose

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from elba_device.instrument import Instrument
    from elba_device.panel.panel import Panel

_CLEAN_AIR = const("Keep the device in clean air until it is ready: it takes that air for the usual one")
_RESUMED = const(
    "The alarm from before the restart stands. If this air is known to be clean, use zero --force"
)


class SelfTest:
    def __init__(self, instrument: "Instrument", panel: "Panel") -> None:
        self.verdict = "running"
        self.instrument = instrument
        self.screen = panel.screen

    def checks(self) -> "list[tuple[str, str]]":
        """Each part, and what is wrong with it, or ""."""
        instrument = self.instrument
        checks = instrument.sensors.self_test()
        if self.screen:
            checks.append(("display", "" if self.screen.display.ok else "no answer"))
        is_failing = instrument.log.failing or instrument.memory.failing
        checks.append(("storage", "cannot write" if is_failing else ""))
        return checks

    def conclude(self, send: "Callable[[bytes], None]") -> None:
        instrument = self.instrument
        problems = [part + " " + problem for part, problem in self.checks() if problem]
        self.verdict = "failed" if problems else "passed"
        instrument.journal.note("self-test", "failed: " + ", ".join(problems) if problems else "passed")
        instrument.tell("check " + problems[0] if problems else "self-test passed")
        if instrument.resumed:
            send(compose("notice", (), _RESUMED))
        elif not instrument.detector.knows_air():
            send(compose("notice", (), _CLEAN_AIR))
