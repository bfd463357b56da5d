"""A world that puts a board's sensors in the simulator's room."""

from typing import Any

from elba.simulation import world as simulation
from elba.simulation.element import USUAL_HEATER_C
from elba.virtual.world import World
from elba_core.channel import RISES, Channel


class Room(World):
    """Release and clear gases through `air`. The sensors start cold, unless told otherwise."""

    def __init__(self, config: dict[str, Any], seed: int = 0, cold: bool = True) -> None:
        super().__init__(config["air_ohms"])
        self.air = simulation.World(seed)
        self._elements: dict[int, tuple[simulation.Sensor, float]] = {}
        for part in config["parts"]:
            if "profile" in part:  # one element, read at several temperatures
                steps = zip(part["channels"], part["profile"], strict=True)
                heater_c = {index: step[0] for index, step in steps}
                usual = min(heater_c, key=lambda index: abs(heater_c[index] - USUAL_HEATER_C))
                sensor = self.air.add_sensor(part["driver"], self.air_ohms[usual], cold=cold)
                self._elements |= {index: (sensor, degrees) for index, degrees in heater_c.items()}
        for index, channel in enumerate(Channel(*fields) for fields in config["channels"]):
            if index not in self._elements:
                rises = channel.direction == RISES
                sensor = self.air.add_sensor(
                    channel.name, self.air_ohms[index], "oxidiser" if rises else "n-type", cold
                )
                self._elements[index] = sensor, USUAL_HEATER_C

    def advance(self) -> None:
        time_s = self.clock_ms() // 100 / 10  # the chips of one round share one state of the air
        if time_s > self.air.time_s:
            self.air.time_s = time_s
            self.temp_c, self.rh_pct = self.air.temp_c, self.air.rh_pct

    def ohms(self, channel: int) -> float:
        sensor, heater_c = self._elements[channel]
        return sensor.ohms(heater_c)
