"""The fast reference: what clean air read in the last half minute. A plume is a departure from it."""

from elba_core.compat import const, micropython, ptr32, words

RESPONSE_ZERO = const(1 << 18)

_SMOOTH_PER_MS = const(3)  # of 4096: 1.4 s
_GAP_MS = const(20_000)


@micropython.viper
def _follow(
    response_q12: ptr32,
    smooth_q24: ptr32,
    air_q24: ptr32,
    signal_q12: ptr32,
    span_ms: ptr32,
    count: int,
    frozen: int,
) -> int:
    for i in range(count):
        ms = span_ms[i]
        if ms:
            smooth = smooth_q24[i]
            if smooth == 0 or ms * _SMOOTH_PER_MS >= 4096:
                smooth = signal_q12[i] << 12
                if air_q24[i] == 0:
                    air_q24[i] = smooth
            else:
                smooth += (signal_q12[i] - (smooth >> 12)) * ms * _SMOOTH_PER_MS
            smooth_q24[i] = smooth
            if frozen == 0:
                # The last response is learned only now, once the vote has called it air.
                air_q24[i] += (response_q12[i] - RESPONSE_ZERO) * (ms >> 3 if ms < 8192 else 1024)  # 33 s
                if ms > _GAP_MS:
                    # Nobody saw the air wander meanwhile. Allow it 0.4 an hour, up to 0.25.
                    most = 2 * ms if ms < 1 << 21 else 1 << 22
                    unseen = smooth - air_q24[i]
                    air_q24[i] += most if unseen > most else unseen if unseen + most > 0 else 0 - most
            response_q12[i] = RESPONSE_ZERO + (smooth >> 12) - (air_q24[i] >> 12)
        elif signal_q12[i] == 0:
            smooth_q24[i] = 0
            response_q12[i] = RESPONSE_ZERO
            if frozen == 0:
                air_q24[i] = 0
    return 0


class Baseline:
    STATE = ("response_q12", "smooth_q24", "air_q24")

    def __init__(self, count: int) -> None:
        self.count = count
        self.response_q12 = words(count)  # smooth less air, above RESPONSE_ZERO
        self.smooth_q24 = words(count)  # 0 while a channel is out
        self.air_q24 = words(count)
        self.accept()

    def follow(self, signal_q12: ptr32, span_ms: ptr32, alarm: int) -> None:
        """Takes one step's signal. In an alarm the reference stands still."""
        _follow(self.response_q12, self.smooth_q24, self.air_q24, signal_q12, span_ms, self.count, alarm)

    def refer_to(self, air_q12: ptr32) -> None:
        """Measures the response from an older air, on the channels that have one."""
        for i in range(self.count):
            if air_q12[i]:
                self.air_q24[i] = air_q12[i] << 12
                if self.smooth_q24[i]:
                    self.response_q12[i] = RESPONSE_ZERO + (self.smooth_q24[i] >> 12) - air_q12[i]

    def accept(self) -> None:
        """Takes the present signal for air."""
        for i in range(self.count):
            self.air_q24[i] = self.smooth_q24[i]
            self.response_q12[i] = RESPONSE_ZERO
