"""Turning the declared codes of a column into missing values."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from regreport.frame.columns import Column
from regreport.missing import Code, written
from regreport.spellings import BARE


def blanked(series: pd.Series, codes: Sequence[Code]) -> pd.Series:
    """-999 and "-999" are one code, since how a column is stored never changes a result."""
    if not codes:
        return series
    column = Column.settle(series)
    numbers = [float(c) for c in codes if not isinstance(c, str) or BARE["."].fullmatch(c)]
    if column.is_number:
        with np.errstate(over="ignore"):  # single precision holds -999.9 in its own way
            rows = np.isin(column.numbers, [*numbers, *np.array(numbers, np.float32)])
        if column.kind == "integer" and isinstance(series.dtype, np.dtype) and rows.any():
            series = series.convert_dtypes()  # so that they stay whole
        return series.mask(rows) if rows.any() else series
    if column.kind not in ("text", "category"):
        return series
    wanted = {*codes, *numbers, *map(written, numbers), *map(str, numbers)}
    levels = [level for level in column.factorized[1] if level in wanted]
    if isinstance(column.stored.dtype, pd.CategoricalDtype):
        return column.stored.cat.remove_categories(levels).cat.reorder_categories(
            [level for level in column.factorized[1] if level not in wanted]
        )
    return series.mask(column.stored.isin(levels).to_numpy(bool))
