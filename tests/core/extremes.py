"""Hypothesis strategies for runs at the edges of what the detector accepts."""

import math
import random

from hypothesis import strategies as st

from elba_core.channel import FRESH, MAX_CHANNELS, MAX_OHMS, NOT_DUE, SILENT, Channel
from elba_core.states import NO_CLIMATE

LARGEST_SMALL_INT = (1 << 30) - 1

# The ends of the range read as faults, so most runs stop just short of them.
RAILS = st.sampled_from([(11, MAX_OHMS - 1)] * 3 + [(1, MAX_OHMS)])
OHMS = st.sampled_from([50_000, 1, 200, 20_000_000, MAX_OHMS]) | st.integers(1, MAX_OHMS)
ELAPSED_MS = st.sampled_from([500, 0, 1, 100, 1000, 10_000, 150_000, 3_600_000, LARGEST_SMALL_INT])
NOISE = st.sampled_from([0.002, 0, 0.03, 1, 30])  # in ln R; the last swings from rail to rail
CLIMATE = st.tuples(
    st.sampled_from([NO_CLIMATE, 2200, -4500, 13_000, -32_767, 32_767]),
    st.sampled_from([NO_CLIMATE, 4500, 0, 10_000, -32_767, 32_767]),
)
COMMANDS = st.sampled_from(
    [("zero", False), ("zero", True), ("reload",), ("reboot", False), ("reboot", True), ("restore",)]
)


@st.composite
def stretches(draw, air_ohms, learning=False):
    """Steps around one level. Hypothesis chooses their kind, and a seed fills in the noise."""
    count = len(air_ohms)
    rng = random.Random(draw(st.integers(0, 1 << 16)))
    noise, identical, (lowest, highest) = draw(NOISE), draw(st.booleans()), draw(RAILS)
    if learning:
        rows, periods, levels, statuses = 450, [1000], air_ohms, [[FRESH]] * count
    else:
        rows = draw(st.integers(1, 120))
        periods = draw(st.lists(ELAPSED_MS, min_size=1, max_size=3))
        factor = draw(st.sampled_from([0.3, 1, 0.9, 1.5, 0.01, 1e-9, 1e9, None]))
        levels = [draw(OHMS) if factor is None else ohms * factor for ohms in air_ohms]
        troubled = draw(st.just(()) | st.sets(st.integers(0, count - 1), max_size=1) | st.just(range(count)))
        trouble = draw(st.lists(st.integers(FRESH, SILENT) | st.just(NOT_DUE), min_size=1, max_size=3))
        statuses = [trouble if index in troubled else [FRESH] for index in range(count)]
    climates = draw(st.lists(CLIMATE, min_size=1, max_size=2))
    steps = []
    for _ in range(rows):
        wobbles = [rng.gauss(0, noise)] * count if identical else [rng.gauss(0, noise) for _ in levels]
        ohms = [round(level * math.exp(wobble)) for level, wobble in zip(levels, wobbles, strict=True)]
        ohms = [min(max(value, lowest), highest) for value in ohms]
        steps.append(("step", rng.choice(periods), ohms, [*map(rng.choice, statuses)], *rng.choice(climates)))
    return steps


class Actions(list):
    def __repr__(self):
        return f"<{len(self)} actions>"  # a failure names the file that holds them


@st.composite
def extreme_runs(draw):
    """Channels, actions and a sensitivity. Most runs first give it air to learn."""
    count = draw(st.sampled_from([3, 1, 2, MAX_CHANNELS]) | st.integers(1, MAX_CHANNELS))
    periods = st.sampled_from([0, 100, 500, 150_000])
    channels = [Channel(f"c{i}", "", 0, draw(st.integers(0, 2)), draw(periods)) for i in range(count)]
    air_ohms = [draw(OHMS)] * count if draw(st.booleans()) else [draw(OHMS) for _ in channels]
    actions = draw(stretches(air_ohms, learning=True)) if draw(st.integers(0, 4)) < 4 else []
    for _ in range(draw(st.integers(2, 6))):
        actions += draw(stretches(air_ohms)) + draw(st.lists(COMMANDS, max_size=1))
    return channels, Actions(actions), draw(st.integers(0, 2))
