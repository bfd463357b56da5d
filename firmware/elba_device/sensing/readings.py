"""Where every part leaves its latest result, in the form that the detector takes."""

from elba_core.channel import FRESH, MAX_OHMS, NOT_DUE
from elba_core.compat import words
from elba_core.fixed import clamp
from elba_core.states import NO_CLIMATE


class Readings:
    def __init__(self, count: int) -> None:
        self.ohms = words(count)
        self.status = bytearray([NOT_DUE] * count)
        self.temp_centi_c = NO_CLIMATE
        self.rh_centi_pct = NO_CLIMATE
        self.battery_mv = 0
        self.supply_uv = 0  # as last measured; 0 until then
        self.supply_problem = ""
        self.supply_usable = True

    def put(self, channel: int, ohms: int) -> None:
        self.ohms[channel] = 1 if ohms < 1 else ohms if ohms < MAX_OHMS else MAX_OHMS
        self.status[channel] = FRESH

    def mark(self, channels: "list[int]", status: int) -> None:
        """A fault stands until the channel's next reading, or until it is marked again."""
        for channel in channels:
            self.status[channel] = status

    def put_climate(self, temp_centi_c: int, rh_centi_pct: int) -> None:
        self.temp_centi_c = temp_centi_c
        self.rh_centi_pct = clamp(rh_centi_pct, 0, 10_000)

    def lose_climate(self) -> None:
        self.temp_centi_c = self.rh_centi_pct = NO_CLIMATE

    def expire(self) -> None:
        """The detector has had these readings, and must not take them twice."""
        status = self.status
        for channel in range(len(status)):
            if status[channel] == FRESH:
                status[channel] = NOT_DUE
