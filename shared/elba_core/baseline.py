"""The fast reference: what clean air read in the last half minute. A plume is a departure from it."""

from elba_core.compat import const, micropython, ptr32

# As in signals.py
_ZERO = const(1 << 22)
_COUNT = const(0)
_ALARM = const(1)
_PERIOD_MS = const(2 * 16)
_SPAN_MS = const(3 * 16)
_INPUT_Q12 = const(5 * 16)
_SMOOTH_Q24 = const(6 * 16)
_AIR_Q24 = const(7 * 16)
_RESPONSE_Q12 = const(8 * 16)
_TREND_Q12 = const(9 * 16)
_READY = const(14 * 16)
_HOME_Q12 = const(15 * 16)
_LASTING_Q8 = const(17 * 16)

_GAP_MS = const(20_000)


@micropython.viper
def follow(signals: ptr32) -> int:
    """Fills SMOOTH_Q24, AIR_Q24 and RESPONSE_Q12. In an alarm the reference stands still."""
    alarm = signals[_ALARM]
    for i in range(signals[_COUNT]):
        ms = signals[_SPAN_MS + i]
        if ms:
            smooth = signals[_SMOOTH_Q24 + i]
            air = signals[_AIR_Q24 + i]
            if smooth != 0 and ms < 1365:
                smooth += (signals[_INPUT_Q12 + i] - (smooth >> 12)) * ms * 3  # 1.4 s
            else:
                smooth = signals[_INPUT_Q12 + i] << 12
                if air == 0:
                    air = smooth
            if alarm == 0:
                # The last response is learned only now, once the vote has called it air.
                air += (signals[_RESPONSE_Q12 + i] - _ZERO) * (ms >> 3 if ms < 8192 else 1024)  # 33 s
                if ms > _GAP_MS:
                    # Nobody saw the air wander meanwhile. Allow it 0.4 an hour, up to 0.25.
                    most = 2 * ms if ms < 1 << 21 else 1 << 22
                    air = air + most if smooth > air + most else air - most if smooth < air - most else smooth
            signals[_PERIOD_MS + i] = ms if ms < 600_000 else 600_000
            signals[_SMOOTH_Q24 + i] = smooth
            signals[_AIR_Q24 + i] = air
            signals[_RESPONSE_Q12 + i] = _ZERO + (smooth >> 12) - (air >> 12)
        elif signals[_INPUT_Q12 + i] == 0:
            signals[_SMOOTH_Q24 + i] = 0
            signals[_RESPONSE_Q12 + i] = _ZERO
            if alarm == 0:
                signals[_AIR_Q24 + i] = 0
    return 0


@micropython.viper
def refer_to(signals: ptr32, column: int) -> int:
    """Measures the response from an older air, on the channels that have one in this column."""
    for i in range(signals[_COUNT]):
        air = signals[column + i]
        if air:
            signals[_AIR_Q24 + i] = air << 12
            if signals[_SMOOTH_Q24 + i]:
                signals[_RESPONSE_Q12 + i] = _ZERO + (signals[_SMOOTH_Q24 + i] >> 12) - air
    return 0


@micropython.viper
def accept(signals: ptr32) -> int:
    """Takes the present input for air, and drops all evidence against it."""
    for i in range(signals[_COUNT]):
        signals[_AIR_Q24 + i] = signals[_SMOOTH_Q24 + i]
        signals[_RESPONSE_Q12 + i] = _ZERO
        signals[_TREND_Q12 + i] = _ZERO
        signals[_LASTING_Q8 + i] = _ZERO
        if signals[_READY + i] == 0:
            signals[_HOME_Q12 + i] = signals[_SMOOTH_Q24 + i] >> 12
    return 0
