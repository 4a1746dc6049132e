"""A Dask frame as a source. Partitions run the same code as a frame in memory."""

import ast
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from dask import delayed
from dask.base import get_scheduler
from tqdm.dask import TqdmCallback

from regreport.arrays import Array
from regreport.execution.blocks import Block, Order, Part
from regreport.formula.expression import Constants, Expression, called
from regreport.formula.transforms import USES_OTHER_ROWS, StatefulTransform, TransformState
from regreport.frame.evaluation import Learned
from regreport.frame.locality import depends_on_other_rows
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.summary import DataSummary, summarise
from regreport.frame.table import Table
from regreport.progress import seconds_until_shown, tracked
from regreport.sums import total

T = TypeVar("T")

_ADDED_AT_ONCE = 8
_POOLED_PARTS, _POOLED_ROWS = 16, 200
_NEEDS_ALL_ROWS = (
    "has `{}`, which depends on other rows{}, and a Dask partition cannot see them. Make it a "
    "column first. `center`, `standardize` and splines with given `knots` do work."
)


class DaskSource:
    rows: int | None = None

    def __init__(self, frame: Any) -> None:
        self.columns = [str(label) for label in frame.columns]
        self.index_names: Sequence[object] = [frame.index.name]
        self._frame = frame

    def load(self, recipe: Recipe) -> "_Partitions":
        used = {recipe.weights, *recipe.groupings}.union(*(e.columns for e in recipe.expressions))
        parts = self._frame[[c for c in self._frame.columns if str(c) in used]].to_delayed()
        if any(expression.is_stateful for expression in recipe.expressions):
            listening = replace(recipe, expressions=tuple(map(_listener, recipe.expressions)))
            recipe = replace(recipe, learned=_Partitions(parts, listening).run(_states, "Learning"))
        return _Partitions(parts, recipe, _fail_across_partitions(parts, recipe))


class _Partitions:
    model_frame: ModelFrame | None = None

    def __init__(
        self, parts: Sequence[Any], recipe: Recipe, suspects: Collection[Expression] = ()
    ) -> None:
        self._parts, self._recipe, self._suspects = parts, recipe, suspects

    def summarise(self, responses: Collection[Expression]) -> DataSummary:
        task = partial(_vetted, partial(summarise, responses), self._suspects)
        summary = self.run(task, "Counting")
        self._before = np.cumsum([(0, *summary.rows_by_part), (0, *summary.kept_by_part)], axis=1).T
        return summary

    def sweep(self, task: Callable[[Block], T], size: int, order: Order) -> T:
        return self.run(partial(_sweep, task, size, order, self._before), "Passing over the rows")

    def run(self, task: Callable[[ModelFrame], T], stage: str) -> T:
        """The sums are added on the workers, and only their total comes back."""
        shared = delayed(partial(_on_partition, task, self._recipe), traverse=False)
        sums = by_part = [
            delayed(_call)(shared, part, number) for number, part in enumerate(self._parts)
        ]
        while len(sums) > 1:
            starts = range(0, len(sums), _ADDED_AT_ONCE)
            sums = [delayed(total)(sums[at : at + _ADDED_AT_ONCE]) for at in starts]
        return _compute(sums[0], by_part, stage)


def _compute(result: Any, steps: Sequence[Any], stage: str) -> Any:
    """With the progress bar, if one is wanted."""
    if (wait := seconds_until_shown()) == math.inf:
        return result.compute()
    if (client := getattr(get_scheduler(), "__self__", None)) is None:
        with TqdmCallback(desc=stage, delay=wait, leave=False):
            return result.compute()
    from distributed import as_completed  # there is a client, so it is installed

    # Futures of the steps themselves would keep every partition's sums on the workers.
    outcome, *ticks = client.compute([result, *map(delayed(bool), steps)])
    try:
        list(tracked(as_completed(ticks, with_results=True), stage, len(ticks)))
        return outcome.result()
    finally:
        client.cancel([outcome, *ticks])


def _call(task: Callable[[pd.DataFrame, int], T], frame: pd.DataFrame, number: int) -> T:
    return task(frame, number)


def _on_partition(
    task: Callable[[ModelFrame], T], recipe: Recipe, frame: pd.DataFrame, number: int
) -> T:
    with np.errstate(all="ignore"):
        return task(ModelFrame(Table(frame), recipe, number))


def _sweep(
    task: Callable[[Block], T], size: int, order: Order, before: Array, model_frame: ModelFrame
) -> T:
    part = Part(model_frame, *before[model_frame.part].tolist())
    return total(map(task, part.blocks(size, order)))


def _listener(expression: Expression) -> Expression:
    """The same expression, with transforms that learn but change nothing, and so cannot fail."""
    idle = StatefulTransform(lambda state, x, *args, **settings: x)
    constants = {
        k: idle if isinstance(v, StatefulTransform) else v for k, v in expression.constants.items()
    }
    return replace(expression, constants=Constants(constants))


def _states(model_frame: ModelFrame) -> dict[Expression, Learned]:
    return {
        expression: {
            k: v.pooled() for k, v in found.learned.items() if isinstance(v, TransformState)
        }
        for expression, found in model_frame.evaluated.items()
    }


def _fail_across_partitions(parts: Sequence[Any], recipe: Recipe) -> list[Expression]:
    """A trial on one worker, on a few rows of several: a column may be constant within each."""
    if all(expression.is_column for expression in recipe.expressions):
        return []
    spread = np.unique(np.linspace(0, len(parts) - 1, _POOLED_PARTS).round().astype(int))
    pooled = delayed(pd.concat)([parts[at].head(_POOLED_ROWS) for at in spread])
    return delayed(partial(_failing, recipe))(pooled).compute()


def _failing(recipe: Recipe, frame: pd.DataFrame) -> list[Expression]:
    with np.errstate(all="ignore"):
        model_frame = ModelFrame(Table(frame), recipe)
        found = model_frame.evaluated.items()
        return [e for e, run in found if depends_on_other_rows(e, model_frame.table, run.learned)]


def _vetted(
    task: Callable[[ModelFrame], T], suspects: Collection[Expression], model_frame: ModelFrame
) -> T:
    """Nothing that depends on other rows may be computed partition by partition."""
    if not len(model_frame.table.index):
        model_frame.faults.clear()
    for expression in model_frame.recipe.expressions:
        given, found = (
            model_frame.recipe.learned.get(expression, {}),
            model_frame.evaluated.get(expression),
        )
        if name := _needs_all_rows(expression):
            model_frame.faults[expression] = _NEEDS_ALL_ROWS.format(
                expression.label, f" through `{name}`"
            )
        elif found and (
            expression in suspects
            or found.learned.keys() - given.keys()
            or depends_on_other_rows(expression, model_frame.table, given)
        ):
            model_frame.faults[expression] = _NEEDS_ALL_ROWS.format(expression.label, "")
    return task(model_frame)


def _needs_all_rows(expression: Expression) -> str | None:
    stateful = {k: v for k, v in expression.constants.items() if isinstance(v, StatefulTransform)}
    for call in expression.calls:
        name = called(call)
        if name in USES_OTHER_ROWS:
            return name
        if name in stateful:
            settings = {keyword.arg: ast.unparse(keyword.value) for keyword in call.keywords}
            inner = [node for node in ast.walk(call) if isinstance(node, ast.Call)][1:]
            if not stateful[name].can_pool(settings) or stateful.keys() & map(called, inner):
                return name
    return None
