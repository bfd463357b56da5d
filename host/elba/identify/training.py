"""`elba.train`: from labelled data to a validated model."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from elba.errors import InputError
from elba.identify import DEFAULT_BACKBONE, concentration, device, windows
from elba.identify.methods import AUTOMATIC, METHODS, Recipe
from elba.identify.model import Model, Rowwise, Settings, dose_values, make_classifier
from elba.identify.novelty import find_limit, make_judge
from elba.identify.report import Report
from elba.identify.samples import (
    IMAGE,
    UNKNOWN,
    Floats,
    Ints,
    Layout,
    Mask,
    Progress,
    Samples,
    listed,
    no_progress,
    spread_evenly,
)
from elba.identify.scaling import ROW_SCALINGS, filled
from elba.identify.selection import SELECTIONS, select
from elba.identify.sources import Data, Loader
from elba.identify.validation import Trial, first_good, held_out, make_folds
from elba.recordings.options import OptionValues, Several, items

LEAST_SAMPLES = 3
MOST_GASES = 200
MOST_SAMPLES = 20_000
_MOST_VALIDATED = 2000
_WINDOW_GAIN = 0.03  # in accuracy, that is worth depending on the order of the rows


def train(
    data: Data,
    *,
    method: str = "auto",
    priors: Mapping[str, float] | None = None,
    row_scaling: str = "none",
    pca: float = 0,
    select: str | None = None,
    regression: str = "auto",
    device: bool = False,
    label: str = Layout.label,
    ppm: str = Layout.ppm,
    ignore: Several | None = None,
    group: str | None = None,
    window: int | None = None,
    images: str | os.PathLike[str] | None = None,
    image_column: str | None = None,
    backbone: str = DEFAULT_BACKBONE,
    progress: Progress = no_progress,
    **options: Unpack[OptionValues],
) -> Model:
    """Trains on files, folders of recordings, DataFrames or Recordings.

    The keywords are the options of `elba train`, and of `elba.read`.
    """
    plan = _Plan(method, row_scaling, float(pca), select, regression, device)
    if (images is None) != (image_column is None):
        raise InputError("--images FOLDER and --image-column COLUMN go together")
    if window is not None and window < 0:
        raise InputError(f"--window is a number of rows, not {window}")
    layout = Layout(
        "device" if device else "table",
        label=label,
        ppm=ppm,
        window=window or 0,
        image_column=image_column or "",
        backbone=backbone if image_column else "",
    )
    loader = Loader(options, images, progress)
    layout, samples = loader.for_training(data, layout, items(ignore), group)

    def fit(layout: Layout, samples: Samples) -> Model:
        own = replace(loader, notes=list(loader.notes))
        samples, gases, target = _labelled(samples, layout, own.notes)
        return _fit(layout, samples, gases, target, plan, _priors(priors, gases), own)

    model = fit(layout, samples)
    may_choose = window is None and layout.kind == "table" and not (select or images)
    if not (may_choose and _accuracy(model) < 1 - _WINDOW_GAIN and windows.is_time_series(samples)):
        return model
    tried = (
        fit(replace(layout, window=size), windows.with_window(samples, size, within_runs=True))
        for size in windows.AUTOMATIC
    )
    return _better(model, max(tried, key=_accuracy), samples)


def _accuracy(model: Model) -> float:
    assert model.report
    return model.report.accuracy


def _better(plain: Model, windowed: Model, samples: Samples) -> Model:
    """A windowed model keeps the plain one's settings, for data that is not in time order."""
    if _accuracy(windowed) < _accuracy(plain) + _WINDOW_GAIN:
        return plain
    assert windowed.report
    windowed.report.notes.append(
        f"the rows are in time order, so each is judged with the last {windowed.layout.window} "
        f"(--window 0 judges them singly, which got {_accuracy(plain):.1%} right)"
    )
    return replace(windowed, rowwise=Rowwise(plain.settings, tuple(windows.usual_steps(samples).tolist())))


@dataclass(frozen=True)
class _Plan:
    method: str
    row_scaling: str
    pca: float
    selection: str | None
    regression: str
    for_device: bool

    def __post_init__(self) -> None:
        for option, value, choices in (
            ("--method", self.method, ["auto", *METHODS]),
            ("--row-scaling", self.row_scaling, ROW_SCALINGS),
            ("--select", self.selection or SELECTIONS[0], SELECTIONS),
            ("--regression", self.regression, ["auto", *concentration.REGRESSIONS]),
        ):
            if value not in choices:
                raise InputError(f"{option} is one of {', '.join(choices)}, not '{value}'")
        if not (0 <= self.pca < 1 or (self.pca >= 1 and float(self.pca).is_integer())):
            raise InputError(
                f"--pca is a number of components, or a share of the variance below 1, not {self.pca}"
            )
        if self.for_device and self.method not in ("auto", *device.DEVICE_METHODS):
            raise InputError(
                f"{self.method} cannot run on the device; {' and '.join(device.DEVICE_METHODS)} can"
            )
        if self.for_device and (self.pca or self.selection or self.row_scaling != "none"):
            raise InputError(
                "--device scales rows itself and uses every channel: drop --pca, --select, --row-scaling"
            )

    def recipes(self) -> list[Recipe]:
        if self.for_device:
            return [Recipe(name) for name in device.DEVICE_METHODS if self.method in (name, "auto")]
        names = AUTOMATIC if self.method == "auto" else [self.method]
        return [
            Recipe(n, variant, self.row_scaling, self.pca)
            for n in names
            for variant in range(len(METHODS[n]))
        ]


def _labelled(samples: Samples, layout: Layout, notes: list[str]) -> tuple[Samples, list[str], Ints]:
    """The samples that can be learned from, the gases, and each sample's index among them."""
    has_label = (samples.rows["gas"] != "").to_numpy() & (
        samples.rows["gas"].str.casefold() != UNKNOWN
    ).to_numpy()
    if not has_label.all():
        notes.append(f"{(~has_label).sum():,} of {len(samples):,} samples name no gas, and are not used")
    samples = samples.take(has_label)
    notes += samples.notes_on_gaps("are not used")
    samples = samples.take(samples.usable())
    spellings = samples.rows["gas"].groupby(samples.rows["gas"].str.casefold())
    gases, target = spellings.first().tolist(), np.asarray(spellings.ngroup(), dtype=np.intp)
    why = "".join(f"\n{note}" for note in notes)
    if len(gases) < 2:
        found = f"only '{gases[0]}'" if gases else "none"
        hint = "" if layout.kind == "table" else ". Label rows with the gas's name, or give a folder per gas"
        raise InputError(f"training needs two gases or more, and the data names {found}{hint}{why}")
    if len(gases) > MOST_GASES:
        raise InputError(
            f"the data names {len(gases):,} gases, and the limit is {MOST_GASES}. Is --label right?"
        )
    runs = samples.rows["run"].groupby(target)
    counts = runs.size() if layout.kind == "table" else runs.nunique()
    if few := [
        f"{gas} has {count}" for gas, count in zip(gases, counts, strict=True) if count < LEAST_SAMPLES
    ]:
        unit = {"table": "rows", "device": "exposures that make a trace or an alarm"}.get(
            layout.kind, "exposures"
        )
        raise InputError(f"too few samples: each gas needs {LEAST_SAMPLES} {unit}, and {listed(few)}{why}")
    if dead := [
        c.sensor for c, own in zip(samples.columns, samples.features.T, strict=True) if np.isnan(own).all()
    ]:
        raise InputError(f"{listed(dead)} never gave a reading: leave it out with --channels or --ignore")
    samples = replace(samples, features=filled(samples.features, samples.features))
    if not np.ptp(samples.features, axis=0).any():
        raise InputError("every sample has the same features, so nothing tells the gases apart")
    if layout.kind == "device":
        device.require_device_names(gases)
        if len(layout.channels) < 2:
            raise InputError("the device tells gases apart by how its channels differ, and this has only one")
    kept = spread_evenly(target, MOST_SAMPLES)
    if len(kept) < len(target):
        notes.append(f"the model keeps {len(kept):,} of the {len(target):,} samples, evenly spread")
    return samples.take(kept), gases, target[kept]


def _priors(given: Mapping[str, float] | None, gases: list[str]) -> tuple[float, ...]:
    weights = dict.fromkeys(map(str.casefold, gases), 1.0)
    for name, weight in (given or {}).items():
        if name.casefold() not in weights or not 0 < weight < np.inf:
            raise InputError(f"--priors takes weights above 0 for {listed(gases)}, not {name}={weight:g}")
        weights[name.casefold()] = weight
    if given and len(given) < len(gases) and sum(given.values()) < 1:
        named = set(map(str.casefold, given))  # these are chances, and the other gases share what is left
        rest = (1 - sum(given.values())) / (len(gases) - len(named))
        weights = {name: weight if name in named else rest for name, weight in weights.items()}
    return tuple(weight / sum(weights.values()) for weight in weights.values())


class _Validator:
    """Cross-validates recipes. A selection of features is made afresh within each fold."""

    def __init__(
        self, layout: Layout, samples: Samples, target: Ints, plan: _Plan, progress: Progress
    ) -> None:
        rows = spread_evenly(target, max(_MOST_VALIDATED, 20 * (target.max() + 1)))
        folds, self.unit = make_folds(samples.rows, target, layout)
        self.all_folds, self.folds = (
            folds,
            [(fit[rows], test[rows]) for fit, test in folds if test[rows].any()],
        )
        self._layout, self._samples, self._target, self._plan = layout, samples.take(rows), target[rows], plan
        self._kept = []
        for number, (fit, _) in enumerate(self.folds):
            if plan.selection:
                progress("Selecting features", number, len(self.folds))
            self._kept.append(self.selected(fit))

    def selected(self, rows: Mask | None = None) -> Mask:
        """The features that these rows alone would choose."""
        samples, plan = self._samples, self._plan
        if not plan.selection:
            return np.ones(len(samples.columns), dtype=bool)
        within = np.ones(len(samples), dtype=bool) if rows is None else rows
        folds = [(fit[within], test[within]) for fit, test in self.folds]
        features, target = samples.features[within], self._target[within]
        return select(features, target, samples.columns, folds, plan.selection, plan.row_scaling)

    def trial(self, recipe: Recipe, source: Mask) -> Trial:
        def score(number: int, fit: Mask, gases: Ints, test: Mask) -> Floats:
            keep = self._kept[number] & source
            columns = tuple(column for column, kept in zip(self._samples.columns, keep, strict=True) if kept)
            features = self._samples.features[:, keep]
            return (
                make_classifier(self._layout, recipe, columns)
                .fit(features[fit], gases)
                .scores(features[test])
            )

        return Trial(held_out(self._target, self.folds, score, -np.inf), self._target)


def _fit(
    layout: Layout,
    samples: Samples,
    gases: list[str],
    target: Ints,
    plan: _Plan,
    priors: tuple[float, ...],
    loader: Loader,
) -> Model:
    validator, recipes = _Validator(layout, samples, target, plan, loader.progress), plan.recipes()
    is_image = np.array([column.sensor == IMAGE for column in samples.columns])
    sources = {"fused": np.ones_like(is_image)}
    if is_image.any():
        sources |= {"sensors": ~is_image, "images": is_image}
    trials: dict[str, list[Trial]] = {name: [] for name in sources}
    for number, (name, recipe) in enumerate((name, recipe) for name in sources for recipe in recipes):
        loader.progress("Cross-validating", number, len(sources) * len(recipes))
        trials[name].append(validator.trial(recipe, sources[name]))
    picks = {name: first_good(trials[name], validator.folds) for name in sources}
    best = {name: trials[name][picks[name]] for name in sources}
    source = list(sources)[first_good(list(best.values()), validator.folds)]
    if source != "fused":
        loader.notes.append(f"fusing did worse than the {source} alone, so the model uses only those")
    recipe, trial = recipes[picks[source]], best[source]

    selected = validator.selected()
    needed = {column.sensor for column, kept in zip(samples.columns, selected, strict=True) if kept}
    dropped = list(dict.fromkeys(column.sensor for column in samples.columns if column.sensor not in needed))
    samples = samples.only(
        [c for c, kept in zip(samples.columns, selected & sources[source], strict=True) if kept]
    )
    features, ppm = samples.features, samples.rows["ppm"].to_numpy(dtype=float)
    settings = Settings(
        recipe,
        priors,
        trial.sharpness(),
        find_limit(make_judge(layout, recipe, samples.columns), features, target, validator.all_folds),
        _calibrations(layout, samples, target, gases, plan.regression, loader.notes),
    )
    report = Report(
        validator.unit,
        trial.accuracy,
        trial.confusion(),
        {
            r.method: max(
                t.accuracy for o, t in zip(recipes, trials[source], strict=True) if o.method == r.method
            )
            for r in recipes
        }
        | {recipe.method: trial.accuracy},
        {name: best[name].accuracy for name in ("sensors", "images", "fused")} if is_image.any() else {},
        dropped,
        loader.notes,
    )
    return Model(
        layout.for_columns(samples.columns),
        samples.columns,
        tuple(gases),
        settings,
        features,
        target,
        ppm,
        report=report,
    )


def _calibrations(
    layout: Layout, samples: Samples, target: Ints, gases: Sequence[str], regression: str, notes: list[str]
) -> dict[str, concentration.Calibration]:
    ppm = samples.rows["ppm"].to_numpy(dtype=float)
    if not (ppm > 0).any():
        return {}
    values = dose_values(layout, samples.columns, samples.features, target)(samples.features)
    methods = concentration.AUTOMATIC if regression == "auto" else [regression]
    found = {}
    for index, gas in enumerate(gases):
        rows = (target == index) & (ppm > 0)
        if calibration := concentration.calibrate(values[rows], ppm[rows], methods):
            found[gas] = calibration
    if lacking := [gas for gas in gases if gas not in found]:
        notes.append(f"no ppm for {listed(lacking)}: that takes two concentrations or more")
    return found
