"""Whether a replay decides as the device did that made the recording."""

import numpy as np
from numpy.typing import NDArray

from elba.recordings.recording import Recording


class Agreement:
    def __init__(self) -> None:
        self._compared = self._different = self._silenced = 0
        self._first = ""

    def compare(self, block: Recording, state: NDArray[np.str_]) -> None:
        if block.device_state is None:
            return
        known = block.device_state != ""
        rows = np.flatnonzero(known & (block.device_state != state))
        self._compared += int(known.sum())
        self._different += len(rows)
        self._silenced += int((block.device_state[rows] == "gas").sum())
        if len(rows) and not self._first:
            row = rows[0]
            self._first = (
                f"{block.time_s[row]:.1f} s: {state[row]} here, {block.device_state[row]} on the device"
            )

    def notes(self) -> list[str]:
        if not self._different:
            return []
        return [
            f"This replay differs from the device in {self._different:,} of {self._compared:,} rows, "
            f"first at {self._first}."
            + (f" The device showed gas in {self._silenced:,} of them." if self._silenced else "")
        ]
