"""Measures identification on public data, through `elba.train` and `Model.identify`.

    python -m tools.bench_identify FOLDER [TASK ...]

FOLDER holds drift/batch1.csv.gz to batch10.csv.gz, multimodal-gas.csv.gz and smellnet/smellnet.tar.gz.
docs/identification.md describes the data and the tasks.
"""

import argparse
import io
import tarfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import elba
from elba.identify.model import Model
from elba.recordings.frames import read_table
from tools.drift_rivals import RIVALS

LATER = range(2, 11)
Line = tuple[str, str]


class Data:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.batch = cache(lambda number: read_table(folder / "drift" / f"batch{number}.csv.gz"))
        self.model = cache(lambda number: elba.train(self.batch(number)))


def names(model: Model, table: pd.DataFrame, unknown: bool = False, **options: Any) -> "pd.Series[str]":
    """The model never gets the labels."""
    return model.identify(table.drop(columns=["gas", "ppm"]), unknown=unknown, **options)["gas"]


def accuracy(model: Model, table: pd.DataFrame, **options: Any) -> float:
    return float((names(model, table, **options) == table["gas"].to_numpy()).mean())


def mean_of(shares: Sequence[float]) -> str:
    return f"{np.mean(shares):.1%}  ({' '.join(f'{100 * share:.0f}' for share in shares)})"


def drift(data: Data) -> Iterator[Line]:
    yield "Trained on batch 1", mean_of([accuracy(data.model(1), data.batch(b)) for b in LATER])
    yield "Trained on the batch before", mean_of([accuracy(data.model(b - 1), data.batch(b)) for b in LATER])


def adapt(data: Data) -> Iterator[Line]:
    shuffled = [data.batch(b).sample(frac=1, random_state=b) for b in LATER]
    yield "Batch 1, --adapt", mean_of([accuracy(data.model(1), table, adapt=True) for table in shuffled])
    means = [
        np.mean(
            [accuracy(data.model(1), t.sample(frac=0.9, random_state=seed), adapt=True) for t in shuffled]
        )
        for seed in range(5)
    ]  # the order of the rows plays no part, so it takes other rows to show the luck
    yield (
        "The same, five draws of 90 % of the rows",
        f"{np.mean(means):.1%}  ({min(means):.1%} to {max(means):.1%})",
    )
    before = [
        accuracy(data.model(b - 1), table, adapt=True) for b, table in zip(LATER, shuffled, strict=True)
    ]
    yield "The batch before, --adapt", mean_of(before)


def mixes(table: pd.DataFrame, rng: np.random.Generator) -> Iterator[tuple[str, pd.DataFrame]]:
    gases = table["gas"].unique()
    for gas in gases:
        yield "one gas", table[table["gas"] == gas]
    for _ in range(2):
        for count in (2, 3, 4):
            yield f"{count} gases", table[table["gas"].isin(rng.permutation(gases)[:count])]
        kept = dict(zip(rng.permutation(gases), (1, 0.5, 0.15, 0.1, 0.05, 0.05), strict=False))
        yield "unequal shares", table[rng.random(len(table)) < table["gas"].map(kept)]


def few_gases(data: Data) -> Iterator[Line]:
    rng = np.random.default_rng(0)
    gains: dict[str, list[float]] = {}
    for b in LATER:
        for mix, table in mixes(data.batch(b), rng):
            for model in map(data.model, {1, b - 1}):
                gains.setdefault(mix, []).append(accuracy(model, table, adapt=True) - accuracy(model, table))
    for mix, own in gains.items():
        worse = f"worse in {sum(gain < 0 for gain in own)} of {len(own)}, at most by {max(0, -min(own)):.1%}"
        yield f"Gain of --adapt with {mix}", f"{np.mean(own):+.1%}; {worse}"


def fresh_and_rest(table: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    fresh = table.sample(frac=1, random_state=seed).groupby("gas").head(3)
    return fresh, table.drop(fresh.index)


def recalibrate(data: Data) -> Iterator[Line]:
    def mean(b: int, seeds: int, **options: Any) -> float:
        splits = [fresh_and_rest(data.batch(b), seed) for seed in range(seeds)]
        return float(
            np.mean([accuracy(data.model(1), rest, recalibrate=fresh, **options) for fresh, rest in splits])
        )

    yield "Batch 1, --recalibrate with 3 a gas", mean_of([mean(b, 5) for b in LATER])
    yield "The same, with unknown as wrong", mean_of([mean(b, 5, unknown=True) for b in LATER])
    yield "The same, with --adapt too", mean_of([mean(b, 1, adapt=True) for b in LATER])


def unknown(data: Data) -> Iterator[Line]:
    found, kept = [], []
    for b in range(1, 11):
        taught = data.batch(b).sample(frac=0.7, random_state=0).sort_index()
        test, pairs = data.batch(b).drop(taught.index), []
        for gas in test["gas"].unique():
            answers = names(elba.train(taught[taught["gas"] != gas].drop(columns="ppm")), test, unknown=True)
            is_new, is_unknown = test["gas"].to_numpy() == gas, answers.to_numpy() == "unknown"
            pairs.append((is_unknown[is_new].mean(), 1 - is_unknown[~is_new].mean()))
        found.append(np.mean(pairs, axis=0)[0])
        kept.append(np.mean(pairs, axis=0)[1])
    yield "A gas left out is unknown", mean_of(found)
    yield "Taught gases are not", mean_of(kept)


def concentration(data: Data) -> Iterator[Line]:
    """Each interior level in turn. An estimate beyond the calibrated range counts as the range's end."""
    errors: dict[tuple[int, str], list[float]] = {}
    middle, covered = [], []
    for b in range(1, 11):
        table = data.batch(b)
        levels = {str(gas): np.unique(part["ppm"].dropna()) for gas, part in table.groupby("gas")}
        for turn in range(1, max(map(len, levels.values())) - 1):
            held = {gas: own[turn] for gas, own in levels.items() if turn < len(own) - 1}
            is_held = table["ppm"] == table["gas"].map(held)
            model = elba.train(
                table[~is_held & (table["ppm"].notna() | (table.index % 10 == 0))], method="lda"
            )
            for gas, ppm in held.items():
                rows = table[is_held & (table["gas"] == gas)].drop(columns=["gas", "ppm"])
                result = model.identify(rows, gas=gas, unknown=False)
                ends = result["ppm_range"].map({"below": levels[gas][0], "above": levels[gas][-1]})
                error = float(np.abs(result["ppm"].fillna(ends) / ppm - 1).mean())
                errors.setdefault((b, gas), []).append(error)
                covered.append(((result["ppm_low"] <= ppm) & (ppm <= result["ppm_high"])).mean())
                middle += [error] * (turn == len(levels[gas]) // 2)
    means = [np.mean(each) for each in errors.values()]
    yield (
        "Concentration, MAPE",
        f"{np.mean(means):.1%} over {len(means)} pairs; median {np.median(means):.1%}",
    )
    yield "The middle level alone", f"{np.mean(middle):.1%}"
    yield "Truth within the 90 % interval", f"{np.mean(covered):.1%}"


def mq(data: Data) -> Iterator[Line]:
    table = read_table(data.folder / "multimodal-gas.csv.gz")
    is_test = (
        table.groupby("Gas").cumcount() >= 0.8 * table.groupby("Gas")["Gas"].transform("size")
    ).to_numpy()
    for title, window in (("Seven MQ sensors", None), ("The same, --window 0", 0)):
        model = elba.train(table[~is_test], window=window)
        answers = model.identify(table[is_test].filter(like="MQ"), unknown=False)["gas"]
        yield title, f"{(answers == table['Gas'][is_test].to_numpy()).mean():.1%}"


def smellnet(data: Data) -> Iterator[Line]:
    """Six folds, each with one recording of every food."""
    foods: dict[str, list[elba.Recording]] = {}
    with tarfile.open(data.folder / "smellnet" / "smellnet.tar.gz") as archive:
        files = {
            m.name: file.read()
            for m in archive
            if m.name.endswith(".csv") and (file := archive.extractfile(m))
        }
    for name, content in sorted(files.items()):
        recording = elba.read(
            io.BytesIO(content), channels="NO2,C2H5OH,VOC,CO,Alcohol,LPG", unit="raw", rate=1
        )
        foods.setdefault(name.split("/")[-2], []).append(recording)
    shares = []
    for fold in range(6):
        taught = [
            replace(recording, labels=np.full(len(recording), food, dtype=object))
            for food, recordings in foods.items()
            for recording in recordings[:fold] + recordings[fold + 1 :]
        ]
        answers = elba.train(taught).identify([own[fold] for own in foods.values()], unknown=False)["gas"]
        shares.append((answers == list(foods)).mean())
    yield "SmellNet, per recording", mean_of(shares)


def rivals(data: Data) -> Iterator[Line]:
    batches = [data.batch(b) for b in range(1, 11)]
    for name, rival in RIVALS.items():
        yield name, mean_of([rival(batches[: b - 1], *fresh_and_rest(data.batch(b), 0)) for b in LATER])


def speed(data: Data) -> Iterator[Line]:
    start = time.process_time()
    elba.train(data.folder / "drift" / "batch10.csv.gz")
    yield "Training on batch 10", f"{time.process_time() - start:.1f} s of CPU"


_TASKS: list[Callable[[Data], Iterator[Line]]] = [
    drift, adapt, few_gases, recalibrate, rivals, unknown, concentration, mq, smellnet, speed
]  # fmt: skip


def main() -> None:
    tasks = {task.__name__: task for task in _TASKS}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("tasks", nargs="*", metavar="task", help=f"of {', '.join(tasks)}; all by default")
    arguments = parser.parse_args()
    if strays := set(arguments.tasks) - set(tasks):
        parser.error(f"no task {', '.join(strays)}")
    data = Data(arguments.folder)
    with threadpool_limits(1):
        for name in arguments.tasks or tasks:
            for title, figure in tasks[name](data):
                print(f"{title:46}{figure}", flush=True)


if __name__ == "__main__":
    main()
