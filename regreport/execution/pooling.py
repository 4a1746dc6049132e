"""Expressions on partitions: pooling what transforms see, and refusing what needs all rows."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from dask import delayed

from regreport.formula.expression import Expression
from regreport.formula.transforms import Seen
from regreport.frame.evaluation import NEEDS_ALL_ROWS, Learned
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.table import Table

T = TypeVar("T")

_POOLED_PARTS, _POOLED_ROWS = 16, 200


def seen_by_transforms(model_frame: ModelFrame) -> dict[Expression, Learned]:
    return {
        expression: {key: seen for key, seen in found.learned.items() if isinstance(seen, Seen)}
        for expression, found in model_frame.evaluated.items()
    }


def pooled_heads(parts: Sequence[Any], most: int, rows: int) -> Any:
    """The first rows of evenly spread partitions, as one delayed frame."""
    spread = np.unique(np.linspace(0, len(parts) - 1, most).round().astype(int))
    return delayed(pd.concat)([parts[at].head(rows) for at in spread])


def fail_across_partitions(parts: Sequence[Any], recipe: Recipe) -> list[Expression]:
    """A trial on one worker, on a few rows of several: a column may be constant within each."""
    if all(expression.is_column for expression in recipe.expressions):
        return []
    pooled = pooled_heads(parts, _POOLED_PARTS, _POOLED_ROWS)
    return delayed(partial(_failing, recipe))(pooled).compute()


def _failing(recipe: Recipe, frame: pd.DataFrame) -> list[Expression]:
    with np.errstate(all="ignore"):
        model_frame = ModelFrame(Table(frame, recipe.missing), recipe)
        return [e for e in model_frame.evaluated if _needs_all_rows(e, model_frame)]


def vetted(
    task: Callable[[ModelFrame], T], suspects: Collection[Expression], model_frame: ModelFrame
) -> T:
    """Nothing that depends on other rows may be computed partition by partition."""
    if not len(model_frame.table.index):
        model_frame.faults.clear()
    for expression in model_frame.recipe.expressions:
        if expression in suspects or _needs_all_rows(expression, model_frame):
            model_frame.faults[expression] = NEEDS_ALL_ROWS.format(expression.label)
            model_frame.evaluated.pop(expression, None)
    return task(model_frame)


def _needs_all_rows(expression: Expression, model_frame: ModelFrame) -> bool:
    if expression.follows_order or not expression.program.can_pool:
        return True
    if expression not in model_frame.evaluated:
        return False
    # A statistic, or a state that was not pooled, would be this partition's own. Levels may be.
    found = model_frame.evaluated[expression]
    pooled = model_frame.recipe.learned.get(expression, ())
    is_local = any(key not in pooled and not key.isidentifier() for key in found.learned)
    return is_local or model_frame.depends_on_other_rows(expression)
