"""Parameters in words and units."""

import math

from elba.text import printable
from elba_core.codec import Document
from elba_core.detector import Detector
from elba_core.neighbours import FEWEST
from elba_core.signals import LIMIT_Q12


def describe(parameters: Document) -> str:
    tables = parameters.tables
    detector = Detector(parameters.channels)
    detector.load(parameters)
    names = [printable(channel.name) for channel in parameters.channels]
    width = max(len("channel"), *map(len, names))
    lines = [f"{'channel':{width}}  clean air, ohm  noise, %  ADC step, %  limit, %  per %RH, %  per C, %"]
    for i, name in enumerate(names):
        air = f"{math.exp(tables['air_q12'][i] / 4096):,.0f}" if tables["air_q12"][i] else "unknown"
        sigma = tables["scatter_q16"][i] / 65536 * math.sqrt(math.pi / 2)
        step, limit = tables["step_q12"][i] / 4096, detector.signals[LIMIT_Q12 + i] / 4096
        wetter, warmer = tables["per_rh_q8"][i] / 256 * -0.75, tables["per_temp_q8"][i] / 256 * -1.5
        lines.append(
            f"{name:{width}}  {air:>14}  {100 * sigma:8.2f}  {100 * step:11.2f}  {100 * (limit + step):8.2f}"
            f"  {wetter:10.2f}  {warmer:8.2f}"
        )
    lines.append(
        "Correlation of the noise: " + ("MCD estimate." if tables["fitted"][0] else "learned on the device.")
    )
    points = len(tables["spacing"])
    if points >= FEWEST:
        even = sum(tables["platt_q8"]) / 512
        lines.append(f"Gas: {points} stored points, even odds at {even:.2f} times their spacing.")
    else:
        lines.append("Gas: none seen yet. The detector learns it from its first alarms.")
    return "\n".join(lines)
