"""The bump test: does a puff of gas raise the alarm, and does every sensor feel it?

It only watches. The alarm is a real one, so a leak during the test is not missed.
"""

from elba_core.compat import TYPE_CHECKING, const
from elba_core.states import GAS

if TYPE_CHECKING:
    from collections.abc import Sequence

    from elba_core.channel import Channel
    from elba_core.detector import Detector

_WAIT_MS = const(60_000)
_AFTER_ALARM_MS = const(10_000)  # slower sensors get this long to follow
_RESPONSE_Q12 = const(205)  # 5 %


class BumpTest:
    def __init__(self, channels: "Sequence[Channel]") -> None:
        self.left_ms = _WAIT_MS
        self._unmoved = dict(enumerate([channel.name for channel in channels]))
        self._alarmed = False

    def step(self, elapsed_ms: int, detector: "Detector") -> str:
        """The result, or "" while the test runs."""
        self.left_ms -= elapsed_ms
        if detector.state == GAS and not self._alarmed:
            self._alarmed = True
            self.left_ms = min(self.left_ms, _AFTER_ALARM_MS)
        for index in list(self._unmoved):
            if not detector.faults[index] and abs(detector.response_q12(index)) >= _RESPONSE_Q12:
                del self._unmoved[index]
        if self._alarmed and not self._unmoved:
            return "passed"
        if self.left_ms > 0:
            return ""
        if self._alarmed:
            return "passed, but unmoved: " + " ".join(sorted(self._unmoved.values()))
        return "failed: no alarm within 60 s"
