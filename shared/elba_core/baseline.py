"""The fast reference: what clean air read in the last half minute. A plume is a departure from it."""

from elba_core.compat import const, micropython, ptr32, words

RESPONSE_ZERO = const(1 << 18)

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
            if smooth == 0 or ms >= 1365:
                smooth = signal_q12[i] << 12
                if air_q24[i] == 0:
                    air_q24[i] = smooth
            else:
                smooth += (signal_q12[i] - (smooth >> 12)) * ms * 3  # 1.4 s
            smooth_q24[i] = smooth
            response = (smooth >> 12) - (air_q24[i] >> 12)
            if frozen == 0:
                if ms > _GAP_MS:
                    # Nobody saw the air wander meanwhile. Allow it 0.4 an hour, up to 0.25.
                    unseen = ms >> 11 if ms < 1 << 21 else 1024
                    if response < unseen:
                        unseen = response if response + unseen > 0 else 0 - unseen
                    air_q24[i] += unseen << 12
                    response -= unseen
                air_q24[i] += response * (ms >> 3 if ms < 8192 else 1024)  # 33 s, or four readings
            response_q12[i] = RESPONSE_ZERO + response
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
