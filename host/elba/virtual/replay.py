"""A world that plays a recording to the board's sensors."""

import numpy as np

from elba.errors import InputError
from elba.recordings.recording import Recording
from elba.virtual.world import World


class Replay(World):
    """Each channel holds its reading through gaps. Past the end, the air stays as the last row has it."""

    def __init__(self, recording: Recording) -> None:
        rows = np.arange(len(recording))
        columns = []
        for channel, ohms in zip(recording.channels, recording.ohms.T, strict=True):
            read = np.isfinite(ohms)
            if not read.any():
                raise InputError(f"channel {channel.name} has no reading to replay")
            columns.append(ohms[np.maximum.accumulate(np.where(read, rows, read.argmax()))])
        self._ohms = np.column_stack(columns)
        super().__init__(self._ohms[-1].tolist())
        self._recording = recording
        self._time_ms = (recording.time_s - recording.time_s[0]) * 1000
        self._row = 0

    @property
    def ended(self) -> bool:
        return bool(self.clock_ms() > self._time_ms[-1])

    def advance(self) -> None:
        self._row = row = int(self._time_ms.searchsorted(self.clock_ms(), "right")) - 1
        temp_c, rh_pct = self._recording.temp_c, self._recording.rh_pct
        if temp_c is not None and np.isfinite(temp_c[row]):
            self.temp_c = float(temp_c[row])
        if rh_pct is not None and np.isfinite(rh_pct[row]):
            self.rh_pct = float(rh_pct[row])

    def ohms(self, channel: int) -> float:
        if self.ended:
            return super().ohms(channel)  # with noise, without which the sensor would count as frozen
        return float(self._ohms[self._row, channel])
