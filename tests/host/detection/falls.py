"""Recordings of one channel that does just what a test says."""

import numpy as np

from tests.host.simulation.scenes import recording_of


def falling(times_s, falls, step_s=1):
    """100 kohm and a little noise, less a fall in ln R that runs straight from each time to the next."""
    time_s = np.arange(0, times_s[-1], step_s)
    noise = np.random.default_rng(0).normal(0, 0.002, len(time_s))
    return recording_of(time_s, (1e5 * np.exp(noise - np.interp(time_s, times_s, falls))).round())
