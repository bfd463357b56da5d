"""What training and identifying found, as text."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from elba.identify.concentration import COVERAGE, Errors
from elba.identify.samples import UNKNOWN, listed
from elba.text import printable

if TYPE_CHECKING:
    import pandas as pd

    from elba.identify.model import Model
    from elba.identify.report import Report

_LARGEST_MATRIX = 12
_MOST_LINES = 20
_ERROR_HEADINGS = ("RMSE", "MAE", "MAPE", "R2")


def show_training(console: Console, model: "Model", report: "Report") -> None:
    sensors = {column.sensor for column in model.columns} - {"strength"}
    _say(
        console,
        f"{len(model.target):,} samples of {len(model.gases)} gases; "
        f"{len(model.columns):,} features from {len(sensors)} sensors.",
    )
    _say(console, f"Cross-validated by holding out {report.held_out}. Accuracy is the mean over the gases.")
    if (validated := report.confusion.sum()) < len(model.target):
        _say(console, f"That used {validated:,} of the samples, evenly spread.")
    chosen = model.settings.recipe.method
    rows = [[name, f"{value:.1%}", "chosen" * (name == chosen)] for name, value in report.methods.items()]
    _table(console, ["method", "accuracy", ""], rows)
    if report.sources:
        shares = [f"{value:.1%}" for value in report.sources.values()]
        _table(console, ["", "sensors alone", "images alone", "fused"], [["accuracy", *shares]])
    _confusion(console, model.gases, report)
    if report.dropped_sensors:
        _say(console, f"A build could drop: {listed(report.dropped_sensors, 64)}")
        _say(console, f"Features kept: {listed([column.name for column in model.columns], 24)}")
    if model.settings.calibrations:
        rows = [
            [
                gas,
                c.method,
                f"{c.low_ppm:g}-{c.high_ppm:g}",
                *_errors(c.errors),
                f"{np.expm1(-c.margin):+.0%} {np.expm1(c.margin):+.0%}",
            ]
            for gas, c in model.settings.calibrations.items()
        ]
        _say(console, "Concentration, on levels that were held out:")
        _table(console, ["gas", "method", "ppm", *_ERROR_HEADINGS, f"{COVERAGE:.0%} interval"], rows)


def _confusion(console: Console, gases: tuple[str, ...], report: "Report") -> None:
    if len(gases) <= _LARGEST_MATRIX:
        fits = sum(len(gas) + 3 for gas in gases) + max(map(len, gases)) + 12 < console.width
        names = gases if fits else [f"{number} {gas}" for number, gas in enumerate(gases, 1)]
        headings = gases if fits else [str(number) for number in range(1, len(gases) + 1)]
        rows = [
            [name, *(f"{n}" if n else "." for n in row)]
            for name, row in zip(names, report.confusion, strict=True)
        ]
        _table(console, ["is \\ named", *headings], rows)
        return
    mistakes = report.confusion - np.diag(report.confusion.diagonal())
    worst = sorted(zip(*mistakes.nonzero(), strict=True), key=lambda pair: -mistakes[pair])[
        : _MOST_LINES // 2
    ]
    if worst:
        _say(console, "The commonest mistakes:")
        _table(
            console, ["is", "named", "samples"], [[gases[i], gases[j], f"{mistakes[i, j]}"] for i, j in worst]
        )


def show_identified(console: Console, result: "pd.DataFrame", gases: tuple[str, ...]) -> None:
    """A few samples one by one, or else the count of each gas; and the scores, where there are labels."""
    if len(result) <= _MOST_LINES:
        several = result["file"].nunique() > 1
        rows = [
            [*[row["file"]] * several, _place(row), row["gas"], _confidence(row["confidence"]), *_amount(row)]
            for row in result.to_dict("records")
        ]
        place = "row" if "row" in result else "seconds"
        _table(console, [*["file"] * several, place, "gas", "confidence", *["ppm"] * ("ppm" in result)], rows)
    else:
        groups = result.groupby("gas")["confidence"]
        rows = [[str(gas), f"{len(group):,}", _confidence(group.mean())] for gas, group in groups]
        _table(console, ["gas", "samples", "mean confidence"], rows)
    if "label" in result:
        _score(console, result[result["label"] != ""], gases)


def _score(console: Console, result: "pd.DataFrame", gases: tuple[str, ...]) -> None:
    label, answer = result["label"].str.casefold(), result["gas"].str.casefold()
    taught, right, unknown = label.isin([gas.casefold() for gas in gases]), label == answer, answer == UNKNOWN
    if taught.any():
        _say(
            console,
            f"Of {taught.sum():,} samples labelled with a taught gas: {right[taught].mean():.1%} right, "
            f"{unknown[taught].mean():.1%} unknown, {(~right & ~unknown)[taught].mean():.1%} wrong.",
        )
    if not taught.all():
        _say(console, f"Of {(~taught).sum():,} with another label: {unknown[~taught].mean():.1%} unknown.")
    if "ppm" in result and "label_ppm" in result:
        both = result[right & result["ppm"].notna() & (result["label_ppm"] > 0)]
        rows = [
            [
                str(gas),
                f"{len(part):,}",
                *_errors(Errors.of(part["ppm"].to_numpy(), part["label_ppm"].to_numpy())),
            ]
            for gas, part in both.groupby("gas")
        ]
        if rows:
            _table(console, ["ppm of", "samples", *_ERROR_HEADINGS], rows)


def _place(row: dict[Hashable, Any]) -> str:
    return f"{row['row']}" if "row" in row else f"{row['start_s']:.0f}-{row['end_s']:.0f}"


def _confidence(chance: float) -> str:
    return "" if np.isnan(chance) else f"{min(chance, 0.999):.1%}"


def _amount(row: dict[Hashable, Any]) -> list[str]:
    if "ppm" not in row:
        return []
    if np.isnan(row["ppm"]):
        return [f"{row['ppm_range']} the calibrated range" if row["ppm_range"] in ("below", "above") else ""]
    return [f"{_number(row['ppm'])} ({_number(row['ppm_low'])}-{_number(row['ppm_high'])})"]


def _number(value: float) -> str:
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")


def _errors(errors: Errors) -> list[str]:
    r2 = "" if np.isnan(errors.r2) else f"{errors.r2:.3f}"
    return [_number(errors.rmse), _number(errors.mae), f"{errors.mape:.1%}", r2]


def _say(console: Console, text: str) -> None:
    console.print(Text(printable(text)), soft_wrap=True)


def _table(console: Console, headings: list[str], rows: list[list[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, heading in enumerate(headings):
        is_number = all(not row[index][:1].isalpha() for row in rows)
        table.add_column(
            Text(printable(heading)), justify="right" if is_number and index else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console.print(table)
