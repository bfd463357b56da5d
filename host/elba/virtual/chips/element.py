"""An analog sensor: a resistance that follows its heater, in series with a load."""

import math

from .chip import FROZEN, SATURATED, SHORTED, UNPLUGGED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .chip import World

_LAG_MS = 1000
_COLD_LN = 5.0  # how much higher an unheated element is
_SATURATED_VOLTS = 5.0


class Element:
    """At the power of one of its steps, it has the resistance that the world gives that step's channel.

    At any other power, resistance goes inversely with it, up to that of a cold element.
    """

    def __init__(self, spec: "dict[str, Any]", world: "World", clock_ms: "Callable[[], float]") -> None:
        heater = spec["heater"]
        self.channels: list[int] = spec["channels"]
        self.heater_pin: int | None = heater["pin"] if heater else None
        self.on_supply: bool = spec["on_supply"]
        self.cycled = bool(heater) and len(heater["steps"]) > 1
        self.failure: str | None = None
        self._spec = spec
        self._world = world
        self._clock_ms = clock_ms
        steps = heater["steps"] if heater else [(65535, 1, self.channels[0])]
        self._steps: list[tuple[float, int]] = [
            (duty / 65535, channel) for duty, _, channel in steps if channel >= 0
        ]
        self._channel = self.channels[0]
        self._power = 0.0
        self._target_ln = self._from_ln = _COLD_LN
        self._since_ms = clock_ms()
        self._held_volts = 0.0

    def heat(self, power: float) -> None:
        """`power` is 1.0 for a heater that is fully on, from its nominal supply."""
        power = 0 if self.failure == UNPLUGGED else power
        if power == self._power:
            return
        self._power = power
        nominal, channel = min(self._steps, key=lambda step: abs(step[0] - power))
        self._from_ln = self._excess_ln()
        if channel != self._channel:
            self._from_ln += math.log(self._world.ohms(self._channel) / self._world.ohms(channel))
            self._channel = channel
        self._target_ln = min(math.log((nominal + 1e-9) / (power + 1e-9)), _COLD_LN)
        self._since_ms = self._clock_ms()

    def ohms(self) -> float:
        return self._world.ohms(self._channel) * math.exp(self._excess_ln())

    def pin_volts(self, supply_factor: float) -> float:
        """`supply_factor` is the supply over its nominal value."""
        if self.failure == FROZEN:
            return self._held_volts
        if self.failure == SATURATED:
            return _SATURATED_VOLTS
        spec = self._spec
        top_volts: float = supply_factor * spec["supply_uv"] / 1e6 * spec["ratio_q16"] / 65536
        load_ohm: int = spec["load_ohm"]
        ohms = 1e15 if self.failure == UNPLUGGED else 0 if self.failure == SHORTED else self.ohms()
        self._held_volts = top_volts * (ohms if spec["to_ground"] else load_ohm) / (ohms + load_ohm)
        return self._held_volts

    def _excess_ln(self) -> float:
        left = math.exp(max((self._since_ms - self._clock_ms()) / _LAG_MS, -50))
        return self._target_ln + (self._from_ln - self._target_ln) * left
