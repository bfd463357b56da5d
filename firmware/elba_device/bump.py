"""The bump test: does a puff of gas show as a trace or an alarm, and does every sensor feel it?

It only watches, so a leak during the test is not missed.
"""

from elba_core.compat import const
from elba_core.states import GAS, TRACE

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from elba_core.detector import Detector

_WAIT_MS = const(60_000)
_AFTER_PASS_MS = const(10_000)  # slower sensors get this long to follow
_RESPONSE_Q12 = const(205)  # 5 %


class BumpTest:
    def __init__(self, detector: "Detector") -> None:
        self.left_ms = _WAIT_MS
        self.has_passed = False
        self.peak = 0
        self.detector = detector
        # Each channel that has yet to move, and its least response: a trace that was there proves nothing.
        self._unmoved = {i: abs(detector.response_q12(i)) for i in range(len(detector.channels))}

    def step(self, elapsed_ms: int) -> bool:
        """True when the test is over."""
        detector, unmoved = self.detector, self._unmoved
        self.left_ms -= elapsed_ms
        self.peak = max(self.peak, detector.level)
        for index in list(unmoved):
            response = abs(detector.response_q12(index))
            unmoved[index] = min(unmoved[index], response)
            if response - unmoved[index] >= _RESPONSE_Q12 and not detector.faults[index]:
                del unmoved[index]
        if TRACE <= detector.state <= GAS and len(unmoved) < len(detector.channels):
            self.has_passed = True
            self.left_ms = min(self.left_ms, _AFTER_PASS_MS if unmoved else 0)
        return self.left_ms <= 0

    def verdict(self) -> str:
        if not self.has_passed:
            return "failed: no response within 60 s"
        names = sorted([self.detector.channels[index].name for index in self._unmoved])
        return "passed, but unmoved: " + " ".join(names) if names else "passed"
