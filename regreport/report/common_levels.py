"""Which of a category's levels are common enough for a sentence or a chart."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from regreport.result.explaining.explanation import Explanation
from regreport.result.explaining.variables import Variable

_MOST_SPLITS = 3
_FEW_ROWS, _ENOUGH_ROWS, _RARE_SHARE = 5, 30, 0.02


def common_levels(rows: Mapping[Any, int]) -> dict[Any, int]:
    """With their rows. The first is the one to compare with: the reference, unless it is rare."""
    share = min(_RARE_SHARE, 0.5 / len(rows))  # among many levels, even a typical one is small
    fewest = np.clip(share * sum(rows.values()), _FEW_ROWS, _ENOUGH_ROWS)
    by_size = sorted(rows, key=lambda level: -rows[level])
    common = [level for level in rows if rows[level] >= fewest or level in by_size[:2]]
    reference, largest = next(iter(rows)), by_size[0]
    is_typical = rows[reference] >= max(fewest, rows[largest] / 10)
    return {level: rows[level] for level in [reference if is_typical else largest, *common]}


def commonest(rows: Mapping[Any, int], most: int) -> list[Any]:
    """Of the levels that are not rare, in their own order."""
    chosen = sorted(common_levels(rows), key=lambda level: -rows[level])[:most]
    return [level for level in rows if level in chosen]


def split_values(explanation: Explanation, variable: Variable) -> list[Any]:
    """The few values at which to show another input's effect."""
    if variable.category is None:
        return explanation.values(variable)
    return commonest(explanation.levels(variable), _MOST_SPLITS)
