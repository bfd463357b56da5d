"""Viper needs each file to repeat the shared constants that it uses."""

import importlib
import pkgutil

import elba_core
from elba_core import channel, signals, states


def test_repeated_constants_equal_their_originals():
    originals = {
        f"_{name}": value
        for home in (signals, channel, states)
        for name, value in vars(home).items()
        if name.isupper()
    }
    compared = 0
    for found in pkgutil.iter_modules(elba_core.__path__):
        for name, value in vars(importlib.import_module(f"elba_core.{found.name}")).items():
            if name in originals:
                assert value == originals[name], f"{found.name}.{name}"
                compared += 1
    assert compared > 100


def test_columns_do_not_overlap():
    names = [
        name
        for name in vars(signals)
        if name.isupper() and name not in ("ZERO", "IS_READY", "JUST_READY", "TYPE_CHECKING")
    ]
    starts = [getattr(signals, name) for name in names]
    assert len(set(starts)) == len(starts)
    assert all(start < channel.MAX_CHANNELS or start % channel.MAX_CHANNELS == 0 for start in starts)
    assert max(starts) == signals.SIZE_Q6
