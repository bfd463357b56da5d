"""A trained model, and what it says of new data."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd
from scipy.special import softmax

from elba.errors import InputError
from elba.identify.concentration import REGRESSIONS, Calibration
from elba.identify.features import SIZES
from elba.identify.methods import Classifier, Pipeline, Recipe
from elba.identify.novelty import Judge, make_judge
from elba.identify.patterns import Patterns
from elba.identify.recalibration import Verdict, recalibrated
from elba.identify.samples import (
    UNKNOWN,
    Column,
    Floats,
    Ints,
    Layout,
    Progress,
    Samples,
    listed,
    no_progress,
)
from elba.identify.scaling import LOG, Scaler, filled
from elba.identify.sources import Data, Loader
from elba.identify.windows import suits_window
from elba.recordings.options import OptionValues

if TYPE_CHECKING:
    from elba.identify.report import Report

_DRIFTED = 0.25  # the share of strange samples from which adapting is tried


@dataclass(frozen=True)
class Settings:
    """What training decided."""

    recipe: Recipe
    priors: tuple[float, ...]
    sharpness: float  # turns scores into log chances
    limit: float  # of the strangeness
    calibrations: Mapping[str, Calibration]


@dataclass(frozen=True)
class Rowwise:
    """For a model whose window was not asked for: how to do without, and the usual steps between rows."""

    settings: Settings
    steps: tuple[float, ...]


def make_classifier(layout: Layout, recipe: Recipe, columns: tuple[Column, ...]) -> Classifier:
    return Patterns(recipe.method) if layout.kind == "device" else Pipeline(recipe, columns)


def dose_values(
    layout: Layout, columns: tuple[Column, ...], features: Floats, target: Ints
) -> Callable[[Floats], Floats]:
    """Scales features for concentration, which row scaling would take out.

    Of an exposure only the sizes count: among its many other features, some follow a few doses by chance.
    """
    are_exposures = layout.kind in ("exposures", "recordings")
    used = [at for at, column in enumerate(columns) if not are_exposures or column.kind in SIZES]
    scaler = Scaler([columns[at] for at in used], LOG).fit(features[:, used], target)
    return lambda rows: scaler.transform(rows[:, used])


@dataclass(frozen=True, eq=False)
class Model:
    """The training samples and the settings. Estimators are fitted from them, the same way each time."""

    layout: Layout
    columns: tuple[Column, ...]
    gases: tuple[str, ...]
    settings: Settings
    features: Floats = field(repr=False)
    target: Ints = field(repr=False)
    ppm: Floats = field(repr=False)
    rowwise: Rowwise | None = None
    report: "Report | None" = field(default=None, repr=False)  # of the training; a loaded model has none

    @cached_property
    def classifier(self) -> Classifier:
        return make_classifier(self.layout, self.settings.recipe, self.columns).fit(
            self.features, self.target
        )

    @cached_property
    def _sturdy(self) -> Classifier:
        """The method that best survives drift, which adapting leans on whichever was chosen."""
        recipe = Recipe("voting", rows=self.settings.recipe.rows)
        if recipe == self.settings.recipe:
            return self.classifier
        return Pipeline(recipe, self.columns).fit(self.features, self.target)

    @cached_property
    def _judge(self) -> Judge:
        return make_judge(self.layout, self.settings.recipe, self.columns).fit(self.features, self.target)

    def save(self, path: str | os.PathLike[str]) -> None:
        from elba.identify.files import save_model

        save_model(self, path)

    def identify(
        self,
        data: Data,
        *,
        unknown: bool = True,
        adapt: bool = False,
        recalibrate: Data | None = None,
        gas: str | None = None,
        images: str | os.PathLike[str] | None = None,
        image_column: str | None = None,
        progress: Progress = no_progress,
        **options: Unpack[OptionValues],
    ) -> pd.DataFrame:
        """A row for each sample: where it is from, `gas`, `confidence` and, where trained, `ppm`.

        `label` and `label_ppm` repeat what the data says, which has no part in the result.
        `attrs["notes"]` lists what was odd. The keywords are the options of `elba identify`.
        """
        loader = Loader(options, images, progress)
        layout = self.layout
        if image_column and layout.image_column:
            layout = replace(layout, image_column=image_column)
        samples = loader.load(data, layout).only(self.columns)
        labelled = None if recalibrate is None else loader.load(recalibrate, layout, labelled=True)
        model = self._suited_to([samples] if labelled is None else [samples, labelled], loader.notes)
        fresh = None if labelled is None else model._fresh(labelled)
        return model._named(samples.only(model.columns), fresh, unknown, adapt, gas, loader.notes)

    def _suited_to(self, data: list[Samples], notes: list[str]) -> "Model":
        """Itself, or without its window if that was not asked for and the rows are not in time order."""
        if self.rowwise is None:
            return self
        plain, window = self.columns[: len(self.rowwise.steps)], self.layout.window
        if all(suits_window(samples.only(plain), window, self.rowwise.steps) for samples in data):
            return self
        notes.append(
            f"each row is judged singly: a window takes {window} or more, as close in time as in training"
        )
        return replace(
            self,
            layout=replace(self.layout, window=0),
            columns=plain,
            settings=self.rowwise.settings,
            features=self.features[:, : len(plain)],
            rowwise=None,
        )

    def _named(
        self,
        samples: Samples,
        fresh: Samples | None,
        unknown: bool,
        adapt: bool,
        gas: str | None,
        notes: list[str],
    ) -> pd.DataFrame:
        notes += samples.notes_on_gaps("are unknown")
        whole = samples.usable()
        features = filled(samples.features[whole], self.features)
        result = pd.DataFrame({"gas": pd.Series([], dtype=str), "confidence": []})
        if len(features):
            verdict, was_adapted = self._verdict(features, adapt, fresh, notes)
            chances = softmax(verdict.scores + np.log(self.settings.priors), axis=1)
            rows = np.arange(len(features))
            best = chances.argmax(axis=1) if gas is None else np.full(len(rows), self._index(gas))
            named = ~verdict.strange[rows, best] | (not unknown)
            result = pd.DataFrame(
                {
                    "gas": np.where(named, np.array(self.gases)[best], UNKNOWN),
                    "confidence": np.where(named, chances[rows, best], np.nan),
                }
            )
            if len(named) >= 10 and named.mean() < 0.5 and not (adapt or fresh):
                notes.append(
                    "most samples are unlike the training data. If they are taught gases, the sensors have "
                    "drifted: see --recalibrate and --adapt"
                )
            if self.settings.calibrations:
                result = result.join(self._amounts(features, result["gas"], fresh, was_adapted, notes))
        result = result.set_axis(np.flatnonzero(whole)).reindex(range(len(samples)))
        result["gas"] = result["gas"].fillna(UNKNOWN)
        result = samples.rows.filter(["file", "row", "start_s", "end_s"]).join(result)
        if (samples.rows["gas"] != "").any():
            result["label"] = samples.rows["gas"]
        if samples.rows["ppm"].notna().any():
            result["label_ppm"] = samples.rows["ppm"]
        result.attrs["notes"] = notes
        return result

    def _index(self, gas: str) -> int:
        folded = [name.casefold() for name in self.gases]
        if gas.casefold() not in folded:
            raise InputError(
                f"the model knows {listed(self.gases)}, and not '{gas}': train again to add a gas"
            )
        return folded.index(gas.casefold())

    def _fresh(self, samples: Samples) -> Samples:
        samples = samples.only(self.columns)
        samples = samples.take(samples.usable() & (samples.rows["gas"] != "").to_numpy())
        if not len(samples):
            raise InputError(
                f"--recalibrate needs samples that are labelled ('{self.layout.label}') and complete"
            )
        samples.rows["target"] = [self._index(name) for name in samples.rows["gas"]]
        return replace(samples, features=filled(samples.features, self.features))

    def _verdict(
        self, features: Floats, adapt: bool, fresh: Samples | None, notes: list[str]
    ) -> tuple[Verdict, bool]:
        """The verdict, and whether it comes from adapting."""
        strange = self._judge.strangeness(features) > self.settings.limit
        verdict = Verdict(self.classifier.scores(features) * self.settings.sharpness, strange)
        if not adapt and fresh is None:
            return verdict, False
        if self.layout.kind == "device":
            raise InputError("a model for the device cannot follow drift: teach it again")
        scaler, anchors = Scaler(self.columns, LOG, self.settings.recipe.rows), None
        old, new = scaler.fit_transform(self.features, self.target), scaler.transform(features)
        if fresh is not None:
            anchors = scaler.transform(fresh.features), fresh.rows["target"].to_numpy()
            verdict = recalibrated(old, self.target, *anchors, new)
        if adapt and strange.all(axis=1).mean() < _DRIFTED:
            notes.append("not adapted: the samples still look like those that the model was trained on")
        elif adapt:
            from elba.identify.adaptation import CannotAdapt, adapted

            before, sturdy = softmax(verdict.scores, axis=1), self._sturdy.scores(features)
            try:
                return adapted(old, self.target, new, before, sturdy, anchors), True
            except CannotAdapt as reason:
                notes.append(f"not adapted: {reason}")
        return verdict, False

    def _amounts(
        self,
        features: Floats,
        names: "pd.Series[str]",
        fresh: Samples | None,
        was_adapted: bool,
        notes: list[str],
    ) -> pd.DataFrame:
        numbers, outside = np.full((len(features), 3), np.nan), np.full(len(features), "", dtype=object)
        scaled, stale = dose_values(self.layout, self.columns, self.features, self.target), []
        for name, calibration in self.settings.calibrations.items():
            wanted = (names == name).to_numpy()
            if not wanted.any():
                continue
            taught = (self.target == self._index(name)) & (self.ppm > 0)
            estimate = REGRESSIONS[calibration.method](
                scaled(self.features[taught]), np.log(self.ppm[taught])
            )
            ln_ppm = estimate(scaled(features[wanted]))
            if fresh is not None:
                known = ((fresh.rows["target"] == self._index(name)) & (fresh.rows["ppm"] > 0)).to_numpy()
                if known.sum() < 2:
                    stale.append(name)
                    continue
                misses = np.log(fresh.rows["ppm"].to_numpy()[known]) - estimate(scaled(fresh.features[known]))
                ln_ppm, calibration = ln_ppm + misses.mean(), calibration.widened(misses)
            elif was_adapted:
                stale.append(name)
                continue
            *amounts, outside[wanted] = calibration.report(ln_ppm)
            numbers[wanted] = np.column_stack(amounts)
        if stale:
            notes.append(
                f"no ppm for {listed(stale)}: a duller sensor looks like a weaker dose, "
                "until --recalibrate has two samples of that gas with their ppm"
            )
        return pd.DataFrame(numbers, columns=["ppm", "ppm_low", "ppm_high"]).assign(ppm_range=outside)
