"""Columns that carry the outcome's past, such as a moving average that the analyst made of it."""

from collections.abc import Collection

import numpy as np
from scipy.special import fdtrc

from regreport.arrays import Array
from regreport.execution.blocks import Block
from regreport.execution.time_keys import TimeKeys
from regreport.formula.expression import Expression

ROWS = 2000  # enough to tell
_MOST_LAGS = 13
_SHARE, _P_VALUE = 0.4, 1e-4


def find_echoes(
    outcome: Expression, columns: Collection[str], times: TimeKeys, block: Block
) -> frozenset[str]:
    """By Granger's test, on the first block in the order of time.

    The outcome's past must explain much of what a column's own past does not.
    """
    model_frame, entities = block.part.model_frame, block[times.entities]
    names = [n for n in columns if model_frame.table[n].is_number and n not in outcome.columns]
    lags = min(_MOST_LAGS, len(block) // 6, len(block) // len(np.unique(entities)) // 2)
    if block.rows_before or not (names and lags):
        return frozenset()
    now = lags + np.flatnonzero(entities[lags:] == entities[:-lags])
    past = now[:, None] - np.arange(1, lags + 1)
    y = model_frame.numbers(outcome, block.rows)[0]
    x = np.nan_to_num([model_frame.table[name].numbers[block.rows] for name in names])
    # Most columns can be passed over at once: their changes follow none of the outcome's.
    follows = np.abs(_unit(x[:, now] - x[:, now - 1]) @ _unit(np.diff(y, prepend=y[0])[past].T).T)
    leads = np.flatnonzero(follows.max(axis=1) > 3.5 / np.sqrt(len(now)))
    return frozenset(names[at] for at in leads if _is_echo(x[at, now], x[at, past], y[past]))


def _is_echo(x: Array, own_past: Array, outcome_past: Array) -> bool:
    def left(regressors: Array) -> float:
        scaled, target = _unit(regressors.T).T, _unit(x[None])[0]
        return float(np.square(target - scaled @ np.linalg.lstsq(scaled, target, None)[0]).sum())

    alone, both = left(own_past), left(np.hstack([own_past, outcome_past]))
    lags, df = own_past.shape[1], len(x) - 2 * own_past.shape[1] - 1
    if alone < 1e-12 or both > (1 - _SHARE) * alone:  # a trend or a season foretells itself
        return False
    return bool(fdtrc(lags, df, (alone - both) / lags / max(both, 1e-300) * df) < _P_VALUE)


def _unit(lines: Array) -> Array:
    centred = lines - lines.mean(axis=1, keepdims=True)
    return np.nan_to_num(centred / np.linalg.norm(centred, axis=1, keepdims=True))
