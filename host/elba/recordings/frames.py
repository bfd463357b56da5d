"""Any table as a pandas DataFrame, for data that is not a recording over time."""

from collections import Counter
from typing import Any, Unpack

import numpy as np
import pandas as pd

from elba.errors import InputError
from elba.recordings.files import Progress
from elba.recordings.formats import File, naming, open_table
from elba.recordings.lines import HEAD_LINES
from elba.recordings.numbers import mostly_numbers, unit_beside
from elba.recordings.options import OptionValues, ReadOptions
from elba.recordings.rows import Spellings


def read_table(
    file: File, *, progress: Progress | None = None, **options: Unpack[OptionValues]
) -> pd.DataFrame:
    """Columns of numbers are float64, with NaN for what is missing. Others are text, "" where empty."""
    checked = ReadOptions(**options)
    with naming(file):
        table = open_table(file, checked, progress)
        if twice := [name for name, count in Counter(table.names).items() if count > 1]:
            raise InputError(f"two columns are called '{twice[0]}'")
        # A column that starts empty is kept as text until its contents are known.
        units = {i: unit_beside(table.sample(i)) for i in range(len(table.names)) if table.holds_numbers(i)}
        parts: list[list[Any]] = [[] for _ in table.names]
        for block in table.blocks:
            for index, cells in enumerate(zip(*block, strict=True)):
                parts[index].append(table.numbers.column(cells, units[index]) if index in units else cells)
        if not parts[0]:
            raise InputError("it has no rows of data")
        columns: dict[str, Any] = {}
        for index, name in enumerate(table.names):
            if index in units:
                columns[name] = np.concatenate(parts[index])
                continue
            cells = tuple(cell for part in parts[index] for cell in part)
            texts = list(map(Spellings().__getitem__, cells))
            numeric = not any(texts) or mostly_numbers(list(filter(None, texts))[:HEAD_LINES])
            columns[name] = table.numbers.column(cells) if numeric else texts
        return pd.DataFrame(columns)
