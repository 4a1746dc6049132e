"""Whether an expression's value on a row depends on the other rows."""

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.errors import FormulaError
from regreport.formula.expression import Expression
from regreport.frame.evaluation import Learned, evaluate
from regreport.frame.table import Table
from regreport.frame.values import Numbers

_PROBED_ROWS = 1000


def depends_on_other_rows(expression: Expression, table: Table, learned: Learned) -> bool:
    """Found by trial, since the analyst's own functions could do anything."""
    if expression.is_column:
        return False
    frame = pd.DataFrame({name: table[name].stored.array for name in expression.columns})
    whole = _plain(expression, frame, learned)
    defined = np.flatnonzero(whole[0] != "" if whole.dtype == object else np.isfinite(whole[0]))
    # Every other row, and each end of the data: a lag shows in one, a statistic in the others.
    sample = defined[:: max(2, len(defined) // _PROBED_ROWS)]
    ends = np.array_split(sample[np.argsort(whole[0, sample])], 2)
    for rows in filter(len, [sample, *map(np.sort, ends)]):
        try:
            part = _plain(expression, frame.iloc[rows], learned)
        except FormulaError:
            return True
        if part.shape != whole[:, rows].shape or not _same(part, whole[:, rows]):
            return True
    return False


def _plain(expression: Expression, frame: pd.DataFrame, learned: Learned) -> Array:
    values = evaluate(expression, Table(frame), learned).values
    if isinstance(values, Numbers):
        return values.data
    return np.array([*map(str, values.levels), ""], dtype=object)[None, values.codes]


def _same(first: Array, second: Array) -> bool:
    if object in (first.dtype, second.dtype):
        return bool((first == second).all())
    return np.allclose(first, second, rtol=1e-9, atol=1e-12, equal_nan=True)
