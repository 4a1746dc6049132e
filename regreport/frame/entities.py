"""Whether a column names entities: it keys the rows with time, or a predictor is its trait."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.frame.columns import Column
from regreport.frame.headings import is_individual

_MEAN_ROWS = 1.5  # to an entity
_FEW = 5  # entities with a telling name. More without one.
_BY_CHANCE = 8  # a coincidence is ruled out at odds of e to this power


def tolerated(rows: int) -> float:
    """How many duplicated rows leave a series or a panel clean."""
    return min(rows / 15, max(2, rows / 200))


def is_complete(known: Array) -> bool:
    return bool(known.any() and (~known).sum() <= max(0.05 * len(known), tolerated(len(known))))


def _joint_codes(*parts: Array) -> Array:
    """A code for each row's combination of values. Rows with a NaN are left out."""
    known = ~np.any([np.isnan(part) for part in parts], axis=0)
    combined = np.zeros(known.sum(), dtype=np.int64)
    for part in parts:
        codes, values = pd.factorize(part[known])
        combined = combined * len(values) + codes
    return combined


def repeats(*parts: Array) -> int:
    """How many rows have the values of an earlier row."""
    if len(parts) == 1 and (parts[0][1:] > parts[0][:-1]).all():  # as most series come
        return 0
    combined = _joint_codes(*parts)
    return len(combined) - len(pd.unique(combined))


def labels(column: Column, rows: Array | slice = slice(None)) -> Array:
    """Each row's code, NaN if it is missing."""
    codes = column.factorized[0][rows]
    return np.where(codes < 0, np.nan, codes)


def could_label(column: Column) -> bool:
    """Whether its values are names or whole numbers, and some repeat."""
    if column.is_time or (column.kind == "number" and (column.numbers % 1 > 0).any()):
        return False
    codes = column.factorized[0]
    sizes = np.bincount(codes[codes >= 0], minlength=1)
    return bool(1 < sizes.max() < sizes.sum())


def keys_rows(name: str, column: Column, times: Array) -> bool:
    """Whether each entity has each time once, and not by chance."""
    codes = labels(column)
    known = ~np.isnan(codes + times)
    if not is_complete(known) or (clashes := repeats(codes, times)) > tolerated(len(codes)):
        return False
    sizes, periods = (np.bincount(_joint_codes(part[known])) for part in (codes, times))
    n = known.sum()
    expected = _pairs(sizes) * _pairs(periods) / _pairs(np.array([n]))
    is_unlikely = expected >= _BY_CHANCE + 4 * clashes or n == len(sizes) * len(periods)
    return bool(n >= _MEAN_ROWS * len(sizes) and (is_unlikely or is_individual(name)))


def constant_within(column: Column, predictors: Iterable[tuple[str, Array]]) -> list[str]:
    codes = column.factorized[0]
    return [name for name, values in predictors if _by_entity(codes, values) is not None]


def is_trait(column: Column, values: Array, *, is_named: bool) -> bool:
    """Whether a predictor describes these entities, and is no mere recoding of the column."""
    codes = column.factorized[0]
    traits = _by_entity(codes, values)
    if traits is None or not is_complete(codes >= 0):
        return False
    seen, known = ~np.isnan(traits), (codes >= 0) & ~np.isnan(values)
    entities, distinct = seen.sum(), np.unique(traits[seen])
    # A predictor with few values is often just a coarser form of some category.
    unnamed = 2 * _FEW if 2 * len(distinct) > entities else 8 * _FEW
    least = _FEW if is_named else unnamed
    if entities < least or known.sum() < _MEAN_ROWS * entities:
        return False
    agreement = _pairs(np.bincount(_joint_codes(values[known]))) / _pairs(np.array([known.sum()]))
    if agreement ** (known.sum() - entities) > np.exp(-_BY_CHANCE):
        return False
    if len(distinct) == entities and np.ptp(distinct) < 2 * entities * np.diff(distinct).min():
        return is_named and not _is_smooth(column, traits)  # it numbers the levels
    return is_named or not _is_smooth(column, traits)


def _pairs(sizes: Array) -> float:
    return float(sizes @ (sizes - 1.0)) / 2


def _by_entity(codes: Array, values: Array) -> Array | None:
    """Each entity's value, if it has only one."""
    known = (codes >= 0) & ~np.isnan(values)
    traits = np.full(codes.max() + 1, np.nan)
    traits[codes[known]] = values[known]
    return traits if (traits[codes[known]] == values[known]).all() else None


def _is_smooth(column: Column, traits: Array) -> bool:
    """Whether they are a function of a quantity, as a square or a threshold is of `age`."""
    if not (column.is_number or getattr(column.stored.dtype, "ordered", False)):
        return False
    order = np.argsort(column.factorized[1][: len(traits)]) if column.is_number else slice(None)
    steps = np.diff(traits[order][~np.isnan(traits[order])])
    turns = np.count_nonzero(np.diff(np.sign(steps[steps != 0])))
    return bool(turns <= max(1, len(steps) / 10))
