"""From whatever a user hands over (files, folders, tables, recordings) to samples."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from elba.errors import InputError
from elba.identify import tables
from elba.identify.exposures import exposure_samples, find_spans, labelled_spans
from elba.identify.samples import Layout, Progress, Samples, join, no_progress, split_dose
from elba.recordings.files import read_chunks
from elba.recordings.frames import read_table
from elba.recordings.options import SUFFIXES, OptionValues
from elba.recordings.reader import read
from elba.recordings.recording import Recording
from elba.recordings.source import Source

One = str | os.PathLike[str] | pd.DataFrame | Recording
Data = One | Sequence[One]

_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".zip")
_ONLY_FOR_RECORDINGS = ("channels", "unit", "time", "time_unit", "rate", "label_column", "sensor", "board")
_PLAIN_LABEL = "gas"  # says that there is gas, and not which


@dataclass(frozen=True, eq=False)
class _Item:
    name: str
    content: Path | pd.DataFrame | Recording
    substance: str = ""  # the folder that it was found in


@dataclass
class Loader:
    """Reads data, and gathers in `notes` what the user should know about it."""

    options: OptionValues = field(default_factory=OptionValues)
    images: str | os.PathLike[str] | None = None
    progress: Progress = no_progress
    notes: list[str] = field(default_factory=list)

    def for_training(
        self, data: Data, layout: Layout, ignore: Sequence[str], group: str | None
    ) -> tuple[Layout, Samples]:
        """The first of the data settles what `layout` leaves open."""
        items = _items(data)
        with _naming(items[0]):
            first = self._open(items[0], layout)
            if isinstance(first, pd.DataFrame):
                if layout.kind == "device":
                    raise InputError("a model for the device is trained on recordings, and this is a table")
                layout = tables.choose_inputs(first, layout, ignore, group, self.notes)
            else:
                if ignore or group or layout.window or layout.image_column:
                    raise InputError(
                        "it is read as a recording, and --ignore, --group, --window and --images are for "
                        f"tables with a '{layout.label}' column (--label names another)"
                    )
                whole = [(first.time_s[0], first.time_s[-1])]
                spans = [(span.start_s, span.end_s) for span in labelled_spans(first)]
                if layout.kind != "device":
                    layout = replace(layout, kind="recordings" if spans in ([], whole) else "exposures")
                layout = replace(layout, channels=first.channels, reading=_remembered(self.options))
        items[0] = replace(items[0], content=first)
        return layout, self._samples(items, layout, group, training=True)

    def load(self, data: Data, layout: Layout, labelled: bool = False) -> Samples:
        return self._samples(_items(data), layout, None, training=labelled)

    def _open(self, item: _Item, layout: Layout) -> pd.DataFrame | Recording:
        """A file is a table if it has the label's column, unless the options say otherwise."""
        if not isinstance(item.content, Path):
            return item.content
        header = b""
        if item.content.is_file():  # a pipe cannot be read twice
            header = next(read_chunks(item.content), b"").partition(b"\n")[0]
        named = layout.label != Layout.label
        is_native = b"time_s" in header and b"_ohm" in header
        if not (
            is_native
            or item.content.suffix == ".bmerawdata"
            or any(o in self.options for o in _ONLY_FOR_RECORDINGS)
        ):
            table = read_table(item.content, **self.options)
            if named or tables.find_column(table, layout.label):
                return table
            if not item.substance and not tables.find_column(table, "label"):
                tables.require_column(
                    table, layout.label, "--label names another; recordings go in a folder per gas"
                )
        if named:
            self.options.setdefault("label_column", layout.label)
        return read(item.content, **self.options)

    def _read(self, path: Path, layout: Layout) -> Recording:
        """A file that cannot be read without options, and is given none, gets those of the training."""
        try:
            return read(path, **self.options)
        except InputError as error:
            if self.options or not layout.reading:
                raise
            try:
                options = {name: json.loads(value) for name, value in layout.reading}
                recording = read(path, **options)
            except (InputError, ValueError, TypeError):
                raise error from None
        given = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())
        if (note := f"read as in training, with {given}") not in self.notes:
            self.notes.append(note)
        return recording

    def _samples(self, items: list[_Item], layout: Layout, group: str | None, training: bool) -> Samples:
        if layout.image_column and self.images is None:
            raise InputError(
                f"this model needs --images FOLDER, with the images that '{layout.image_column}' names"
            )
        parts: list[Samples] = []
        part: Samples | None
        oddities = Source()
        for index, item in enumerate(items):
            self.progress("Reading", index, len(items))
            with _naming(item):
                if layout.kind == "table":
                    part = self._from_table(item, layout, group, training)
                else:
                    content = item.content
                    recording = self._read(content, layout) if isinstance(content, Path) else content
                    if not isinstance(recording, Recording):
                        raise InputError("the model was trained on recordings, and this is a table")
                    oddities.counts.update(recording.source.counts if recording.source else {})
                    part = self._from_recording(item, recording, layout, training)
            if part is None:
                self.notes.append(f"{item.name}: no exposure found")
                continue
            part.rows.insert(0, "file", item.name)
            part.rows["run"] += parts[-1].rows["run"].max() + 1 if parts else 0
            if not group:
                part.rows["source"] = item.name
            parts.append(part)
        self.notes += oddities.notes()
        if not parts:
            raise InputError(
                f"no exposure found in {items[0].name}{' or the others' * (len(items) > 1)}: "
                "the detector, which first needs five minutes of clean air, raises no alarm"
                + ("" if layout.kind == "device" else ", and no row is labelled with a gas")
            )
        return join(parts)

    def _from_table(self, item: _Item, layout: Layout, group: str | None, training: bool) -> Samples:
        table = read_table(item.content, **self.options) if isinstance(item.content, Path) else item.content
        if not isinstance(table, pd.DataFrame):
            raise InputError("the model was trained on a table, and this is a recording")
        if training:
            tables.require_column(table, layout.label, "--label")
        samples = tables.table_samples(table, layout, group, training)
        if self.images is None or not layout.image_column:
            return samples
        from elba.identify.images import with_images

        names = tables.texts(table[tables.require_column(table, layout.image_column, "--image-column")])
        return with_images(samples, Path(self.images), names, layout.backbone, self.progress)

    def _from_recording(
        self, item: _Item, recording: Recording, layout: Layout, training: bool
    ) -> Samples | None:
        if layout.kind == "device":
            from elba.identify.device import device_samples

            samples = device_samples(recording, layout, dense=training)
        else:
            spans = find_spans(recording, whole=layout.kind == "recordings")
            samples = exposure_samples(recording, layout, spans) if spans else None
        if samples is not None:
            has_labels = bool(labelled_spans(recording))
            labels = [
                item.substance if label == _PLAIN_LABEL or not has_labels else label
                for label in samples.rows["gas"]
            ]
            gas, ppm = zip(*map(split_dose, labels), strict=True)
            samples.rows["gas"] = gas
            samples.rows["ppm"] = np.where(np.isnan(ppm), split_dose(Path(item.name).name)[1], ppm)
        return samples


def _remembered(options: OptionValues) -> tuple[tuple[str, str], ...]:
    """As JSON. New recordings need have no labels."""
    return tuple(
        (name, json.dumps(value, default=str))
        for name, value in options.items()
        if value is not None and name != "label_column"
    )


def _items(data: Data) -> list[_Item]:
    several = data if isinstance(data, Sequence) and not isinstance(data, str) else [data]
    items: dict[object, _Item] = {}  # a file that is named twice would be on both sides of a fold
    for number, one in enumerate(several, 1):
        if isinstance(one, pd.DataFrame):
            if one.empty:
                raise InputError(f"table {number} has no rows of data")
            items[number] = _Item(f"table {number}", one.rename(columns=str).reset_index(drop=True))
        elif isinstance(one, Recording):
            items[number] = _Item(f"recording {number}", one)
        elif Path(one).is_dir():
            found = [_Item(str(path), path, path.resolve().parent.name) for path in _files(Path(one))]
            items.update({Path(item.name).resolve(): item for item in found})
        else:
            items[Path(one).resolve()] = _Item(str(one), Path(one))
    if not items:
        raise InputError("no data was given")
    if packed := [item.name for item in items.values() if item.name.lower().endswith(_ARCHIVES)]:
        raise InputError(f"{packed[0]}: it is an archive; unpack it, and give the folder")
    return list(items.values())


def _files(folder: Path) -> list[Path]:
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SUFFIXES
        and path.is_file()
        and not path.stem.lower().startswith(("readme", "license", "notes"))
        and not any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
    ]
    if not paths:
        raise InputError(f"{folder}: it holds no recordings ({', '.join(SUFFIXES)})")
    return paths


@contextmanager
def _naming(item: _Item) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if str(error).startswith(str(Path(item.name))):
            raise
        raise InputError(f"{item.name}: {error}") from None
