"""Small labelled recordings with known contents."""

import numpy as np

from elba.recordings.recording import Recording
from elba.simulation.scene import Scene
from elba_core.channel import FRESH, NOT_DUE, Channel


def calm_scene(seed=1, channels=3):
    """A warm array with little noise and no glitches, 400 s into clean air."""
    scene = Scene(np.random.default_rng(seed), channels=(channels, channels))
    scene.noise, scene.glitches_per_hour, scene.logs_climate = 0.002, 0, True
    scene.now_s = 400
    return scene


def one_leak(seed=1, channels=3, size=1.0):
    """Ethanol from 400 to 500 s, in 900 s."""
    scene = calm_scene(seed, channels)
    scene.expose((size, size), (100, 100), "ethanol", plume=False)
    scene.now_s = 900
    return scene.record()


def recording_of(time_s, ohms, labels=None):
    """NaN is a channel that was not due."""
    ohms = np.asarray(ohms, float).reshape(len(time_s), -1)
    return Recording(
        tuple(Channel(f"s{i}") for i in range(ohms.shape[1])),
        np.asarray(time_s, float),
        ohms,
        np.where(np.isnan(ohms), NOT_DUE, FRESH).astype(np.uint8),
        labels=None if labels is None else np.asarray(labels, object),
    )
