"""Feature tables: a row for each sample, a column for each feature."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from elba.errors import InputError
from elba.identify.samples import Column, Floats, Layout, Samples, listed
from elba.identify.windows import with_window

_LARGEST = 1e30  # beyond it stand sentinels, whose squares would overflow


def find_column(table: pd.DataFrame, name: str) -> str | None:
    """The column of this name, in any case."""
    if name in table.columns:
        return name
    return next((c for c in table.columns if c.strip().casefold() == name.strip().casefold()), None)


def require_column(table: pd.DataFrame, name: str, option: str) -> str:
    found = find_column(table, name)
    if found is None:
        raise InputError(
            f"it has no column '{name}' ({option}); its columns are {listed(list(table.columns))}"
        )
    return found


def choose_inputs(
    table: pd.DataFrame, layout: Layout, ignore: Sequence[str], group: str | None, notes: list[str]
) -> Layout:
    """`layout` with the columns that are features: the numbers that are no label and count no rows."""
    taken = {require_column(table, layout.label, "--label"), find_column(table, layout.ppm)}
    for name, option in ((group, "--group"), (layout.image_column, "--image-column")):
        if name:
            taken.add(require_column(table, name, option))
    if layout.ppm != Layout.ppm:
        require_column(table, layout.ppm, "--ppm")
    for pattern in ignore:
        taken.update(
            [c for c in table.columns if fnmatchcase(c, pattern)]
            or [require_column(table, pattern, "--ignore")]
        )
    inputs, labels = [], texts(table[require_column(table, layout.label, "--label")])
    for name in table.columns:
        if name in taken:
            continue
        values = _numbers(table[name])
        if np.isfinite(values).mean() < 0.5:
            notes.append(f"column '{name}' is not used: it holds mostly no numbers")
        elif _counts_rows(values, labels):
            notes.append(f"column '{name}' is not used: it counts rows or time, which gives the label away")
        else:
            inputs.append(name)
    if not inputs:
        raise InputError("it has no column of numbers to learn from")
    return replace(layout, inputs=tuple(inputs))


def _counts_rows(values: Floats, labels: list[str]) -> bool:
    """Whether it rises in equal steps, or rises from each row to the next even as the gas changes."""
    steps = np.diff(values)
    if len(steps) < 5 or not np.isfinite(steps).all():
        return False
    usual = np.median(steps)
    same_gas = np.array(labels[1:]) == np.array(labels[:-1])
    even = usual > 0 and np.isclose(steps, usual, rtol=1e-6, atol=0)[same_gas | (steps > 0)].mean() > 0.95
    return bool(even or (len(steps) >= 30 and (steps > 0).all()))


def table_samples(table: pd.DataFrame, layout: Layout, group: str | None, training: bool) -> Samples:
    found = [find_column(table, name) for name in layout.inputs]
    missing = [name for name, column in zip(layout.inputs, found, strict=True) if column is None]
    if missing:
        raise InputError(
            f"it lacks the model's columns {listed(missing)}; it has {listed(list(table.columns))}"
        )
    features = np.array([_numbers(table[str(name)]) for name in found]).reshape(len(found), len(table)).T
    label, ppm = find_column(table, layout.label), find_column(table, layout.ppm)
    gas = pd.Series(texts(table[label]) if label else [""] * len(table))
    rows = pd.DataFrame(
        {
            "row": np.arange(1, len(table) + 1),
            "gas": gas,
            "ppm": _numbers(table[ppm]) if ppm else np.nan,
            "source": texts(table[require_column(table, group, "--group")]) if group else "",
        }
    )
    rows["run"] = ((gas != gas.shift()) | (rows["source"] != rows["source"].shift())).cumsum()
    samples = Samples(tuple(_describe(layout.inputs)), features, rows)
    return with_window(samples, layout.window, within_runs=training) if layout.window > 1 else samples


def _describe(names: Sequence[str]) -> list[Column]:
    """`s01_rise` is the feature `rise` of the sensor `s01`, where more than one sensor is named so."""
    parts = [name.partition("_") for name in names]
    if len({sensor for sensor, _, kind in parts if kind}) < 2:
        return [Column(name, name, "") for name in names]
    return [Column(name, sensor, kind) for name, (sensor, _, kind) in zip(names, parts, strict=True)]


def _numbers(column: "pd.Series[float]") -> Floats:
    values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.abs(values) < _LARGEST, values, np.nan)


def texts(column: "pd.Series[str]") -> list[str]:
    """The cells as text: "" where empty, and whole numbers without a point."""
    return [
        ""
        if pd.isna(cell)
        else str(cell).removesuffix(".0")
        if isinstance(cell, float)
        else str(cell).strip()
        for cell in column.tolist()
    ]
