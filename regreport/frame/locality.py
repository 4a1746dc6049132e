"""Whether an expression's value on a row depends on the other rows."""

from collections.abc import Iterator

import numpy as np

from regreport.arrays import Array
from regreport.errors import FormulaError
from regreport.formula.expression import Expression
from regreport.frame.evaluation import Evaluated, Reach, evaluate
from regreport.frame.table import Table
from regreport.frame.values import Numbers, Values


def depends_on_other_rows(expression: Expression, table: Table, whole: Evaluated) -> bool:
    """Known operations say so themselves. Others must give the same values in other company."""
    if whole.reach != Reach.UNKNOWN:
        return whole.reach == Reach.OTHER_ROWS
    for rows in _companies(expression, table, whole):
        try:
            part = evaluate(expression, table.take(rows, expression.columns), whole.learned)
        except FormulaError:
            return True
        if not _same(_on(part.values, slice(None)), _on(whole.values, rows)):
            return True
    return False


def _companies(expression: Expression, table: Table, whole: Evaluated) -> Iterator[Array]:
    """Telling rows, each with no other; then every row, with half the others and backwards."""
    values, lost = whole.values, np.any([whole.values.gaps(), *whole.gaps.values()], axis=0)
    rows = np.flatnonzero(~lost)
    # A clip shows at the extremes, a fill at a gap, and pooled levels at the commonest or rarest.
    orders = [np.arange(len(lost)), values.data[0] if isinstance(values, Numbers) else values.codes]
    for column in map(table.__getitem__, expression.columns):
        codes = None if column.is_quantity else column.factorized[0] + 1
        orders += [column.numbers if codes is None else np.bincount(codes)[codes]]
        orders += column.gaps.values()
    known = (order[rows] for order in orders if not np.isnan(order[rows]).all())
    for at in sorted({end(order) for order in known for end in (np.nanargmin, np.nanargmax)}):
        yield rows[[at, at]]  # twice, since NumPy may squeeze one row into a scalar
    if len(rows) > 3:
        yield from (rows[::-2], rows[-2::-2])


def _on(values: Values, rows: Array | slice) -> Array:
    if isinstance(values, Numbers):
        return values.data[:, rows]
    return np.fromiter([*values.levels, None], dtype=object)[values.codes[rows]]


def _same(first: Array, second: Array) -> bool:
    if first.shape != second.shape or first.dtype == object:
        return np.array_equal(first, second)
    size = np.abs(second, where=np.isfinite(second), out=np.zeros_like(second)).mean()
    return np.allclose(first, second, rtol=1e-9, atol=1e-12 * size, equal_nan=True)
