"""What people do to the air without releasing gas. Sizes are changes in an MQ's ln R."""

from dataclasses import dataclass, field

import numpy as np

from elba.simulation.signals import DAY_S, HOUR_S, Spell, log_uniform

WINDOW = (0.17, 0.33)  # a VOC sensor moves three times as far


def window(start_s: float, for_s: float, size: float) -> Spell:
    """Outdoor air is cleaner. The room's own is back about an hour after the window is shut."""
    return Spell(start_s, start_s + for_s, size, 180, 1200)


def stuffy(start_s: float, for_s: float, size: float) -> Spell:
    """People in a shut room."""
    return Spell(start_s, start_s + for_s, -size, 3 * HOUR_S, 1800)


def airflow(start_s: float, for_s: float, speed: float) -> Spell:
    """Moving air cools a sensor, so that stopping looks like gas. A `speed` of 1 is a brisk walk."""
    return Spell(start_s, start_s + for_s, speed, 6, 10)


@dataclass
class Doings:
    airing: list[Spell] = field(default_factory=list)  # windows and stuffiness
    airflow: list[Spell] = field(default_factory=list)


def lived_in_day(seed: int, day: int) -> Doings:
    """Two to four windows in the first 15 hours, draughts throughout them, and then a stuffy night."""
    rng = np.random.default_rng([seed, day])

    def times(count: int) -> list[float]:
        """Spread out, so that they do not pile up."""
        return [day * DAY_S + (each + 0.7 * rng.random()) * 15 * HOUR_S / count for each in range(count)]

    windows = [
        window(s, rng.uniform(300, 2400), rng.uniform(*WINDOW)) for s in times(int(rng.integers(2, 5)))
    ]
    night = stuffy(day * DAY_S + 15 * HOUR_S, rng.uniform(7, 9) * HOUR_S, rng.uniform(0.08, 0.2))
    draughts = [airflow(s, log_uniform(rng, 8, 200), rng.uniform(0.15, 0.6)) for s in times(30)]
    return Doings([*windows, night], draughts)
