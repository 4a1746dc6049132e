"""Whether rows were sorted, which makes neighbours alike though they are no series."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.formula.parsing import Candidate
from regreport.frame.calendar import are_years
from regreport.frame.columns import Column
from regreport.frame.headings import is_identifier, time_unit
from regreport.frame.screening import Screen
from regreport.frame.table import Table

_MOST_PREDICTORS, _MOST_UNUSED, _MOST_ROWS = 30, 50, 100_000
_MOST_SETTINGS = 100  # of an experiment. A longer grid is more likely a clock.
_OUT_OF_ORDER = 0.02  # the share of steps that may go back, as when a new category starts
_RAGGED = 0.4  # neighbouring gaps in a sorted sample differ by half their sum, on average
_ROUGH = -0.25  # successive changes correlate at -0.5 in independent noise, and at 0 in a walk


def is_sorted_by_something(table: Table, candidates: Sequence[Candidate]) -> bool:
    """By a quantity or a category, used or not, beyond which neighbours have little in common."""
    used = dict.fromkeys(name for c in candidates for f in c.factors for name in f.columns)
    screen = Screen(table)
    unused = screen.readable(screen.first("Obif", _MOST_UNUSED))
    columns = {
        name: Column(table[name].kind, table[name].stored.iloc[:_MOST_ROWS])
        for name in dict.fromkeys([*used, *unused])
    }
    response, *others = used
    if not (columns[response].is_number or columns[response].kind == "boolean"):
        return False
    numeric = [columns[name].numbers for name in others if columns[name].is_number]
    rows, errors = _errors(columns[response].numbers, numeric[:_MOST_PREDICTORS])
    if len(rows) < 4:
        return False
    changes = np.diff(errors) - np.diff(errors).mean()
    is_rough = changes[1:] @ changes[:-1] < _ROUGH * (changes @ changes)
    for name, column in columns.items():
        if column.is_time or (time_unit(name) not in (None, "age") and name != response):
            continue
        if _has_blocks(column.factorized[0][rows], errors):
            return True
        is_quantity = column.is_number and (name in used or not is_identifier(name))
        if is_rough and is_quantity and _is_sorted_sample(column.numbers[rows]):
            return True
        if is_quantity and name in others and _is_grid(column.numbers[rows]):
            return True
    return False


def _errors(response: Array, predictors: list[Array]) -> tuple[Array, Array]:
    """The complete rows, and the residuals of a plain linear fit on them."""
    data = np.array([response, *(x for x in predictors if np.isfinite(x).mean() > 0.5)])
    rows = np.flatnonzero(np.isfinite(data).all(axis=0))
    if not len(rows):
        return rows, np.zeros(0)
    centred = data[:, rows] - data[:, rows].mean(axis=1, keepdims=True)
    scaled = centred / np.abs(centred).max(axis=1, keepdims=True).clip(1e-300)
    y, X = scaled[0], scaled[1:].T
    return rows, y - X @ np.linalg.lstsq(X, y, rcond=None)[0]


def _is_sorted_sample(values: Array) -> bool:
    """A counter, or a steady trend, is in order too, but rises by similar steps."""
    steps = np.diff(values[np.isfinite(values)])
    up, down = (steps > 0).sum(), (steps < 0).sum()
    if max(up, down) < 3 or min(up, down) > min(_OUT_OF_ORDER * len(steps), max(up, down) / 10):
        return False
    sizes = np.abs(steps)
    sums = sizes[1:] + sizes[:-1]
    is_stepped = max(up, down) < len(steps) / 10  # as a year or a regime is
    return not is_stepped and np.mean(np.abs(np.diff(sizes))[sums > 0] / sums[sums > 0]) > _RAGGED


def _is_grid(values: Array) -> bool:
    """As doses or temperatures are set, in equal steps. One that counts rows or years is a time."""
    if len(values) > _MOST_SETTINGS:
        return False
    steps = np.diff(values)
    is_time = are_years(values) or (abs(steps[0]) == 1 and values.min() <= 1)
    return bool(not is_time and steps.any() and np.allclose(steps, steps[0]))


def _has_blocks(codes: Array, errors: Array) -> bool:
    """Whether its levels come in runs that account for most of the likeness of neighbours."""
    is_inside = np.diff(codes) == 0
    runs = np.cumsum(np.r_[0, ~is_inside])
    if not 1 < runs[-1] + 1 <= min(len(codes) / 3, 4 * len(pd.unique(codes))):
        return False
    within = errors - (np.bincount(runs, errors) / np.bincount(runs))[runs]
    squares = np.diff(errors) ** 2
    # Each is one less von Neumann's ratio: an autocorrelation that short runs do not bias.
    overall = 1 - squares.mean() / (2 * errors.var(ddof=1))
    left = 1 - squares[is_inside].mean() / (2 * (within @ within) / is_inside.sum())
    return bool(left < min(overall / 2, 0.3))
