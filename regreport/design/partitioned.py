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

from regreport.design.blocks import Block, Cutter, Together
from regreport.design.evaluation import Memory
from regreport.design.expression import Constants, Expression, called
from regreport.design.locality import depends_on_other_rows
from regreport.design.sample import Recipe, Sample, Table
from regreport.design.tally import total
from regreport.design.vocabulary import USES_OTHER_ROWS, Learner, Lesson
from regreport.errors import RegreportError
from regreport.progress import seconds_until_shown, tracked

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
        if any(expression.learns for expression in recipe.expressions):
            listening = replace(recipe, expressions=tuple(map(_listener, recipe.expressions)))
            recipe = replace(
                recipe, memories=_Partitions(parts, listening).run(_lessons, "Learning")
            )
        return _Partitions(parts, recipe, _fail_across_partitions(parts, recipe))


class _Partitions:
    in_memory = False

    def __init__(
        self, parts: Sequence[Any], recipe: Recipe, suspects: Collection[Expression] = ()
    ) -> None:
        self._parts, self._recipe, self._suspects = parts, recipe, suspects

    def total(self, task: Callable[[Sample], T]) -> T:
        return self.run(partial(_vetted, task, self._suspects), "Counting")

    def sweep(self, task: Callable[[Block], T], cutter: Cutter, size: int, together: Together) -> T:
        return self.run(partial(_sweep, task, cutter, size, together), "Passing over the rows")

    def sample(self, needed_by: str) -> Sample:
        raise RegreportError(
            f"{needed_by} needs all rows in one place, and this is a Dask frame. Do without it, "
            "or compare a sample in memory: `frame.sample(frac=0.01).compute()`."
        )

    def run(self, task: Callable[[Sample], T], stage: str) -> T:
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
    task: Callable[[Sample], T], recipe: Recipe, frame: pd.DataFrame, number: int
) -> T:
    with np.errstate(all="ignore"):
        return task(Sample(Table(frame), recipe, number))


def _sweep(
    task: Callable[[Block], T], cutter: Cutter, size: int, together: Together, sample: Sample
) -> T:
    return total(map(task, cutter.cut(sample, size, together)))


def _listener(expression: Expression) -> Expression:
    """The same expression, with transforms that learn but change nothing, and so cannot fail."""
    idle = Learner(lambda lesson, x, *args, **settings: x)
    constants = {k: idle if isinstance(v, Learner) else v for k, v in expression.constants.items()}
    return replace(expression, constants=Constants(constants))


def _lessons(sample: Sample) -> dict[Expression, Memory]:
    return {
        expression: {k: v.pooled() for k, v in found.memory.items() if isinstance(v, Lesson)}
        for expression, found in sample.evaluated.items()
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
        sample = Sample(Table(frame), recipe)
        found = sample.evaluated.items()
        return [e for e, run in found if depends_on_other_rows(e, sample.table, run.memory)]


def _vetted(task: Callable[[Sample], T], suspects: Collection[Expression], sample: Sample) -> T:
    """Nothing that depends on other rows may be computed partition by partition."""
    if not len(sample.table.index):
        sample.faults.clear()
    for expression in sample.recipe.expressions:
        given, found = sample.recipe.memories.get(expression, {}), sample.evaluated.get(expression)
        if name := _needs_all_rows(expression):
            sample.faults[expression] = _NEEDS_ALL_ROWS.format(
                expression.label, f" through `{name}`"
            )
        elif found and (
            expression in suspects
            or found.memory.keys() - given.keys()
            or depends_on_other_rows(expression, sample.table, given)
        ):
            sample.faults[expression] = _NEEDS_ALL_ROWS.format(expression.label, "")
    return task(sample)


def _needs_all_rows(expression: Expression) -> str | None:
    learners = {k: v for k, v in expression.constants.items() if isinstance(v, Learner)}
    for call in expression.calls:
        name = called(call)
        if name in USES_OTHER_ROWS:
            return name
        if name in learners:
            settings = {keyword.arg: ast.unparse(keyword.value) for keyword in call.keywords}
            inner = [node for node in ast.walk(call) if isinstance(node, ast.Call)][1:]
            if not learners[name].can_pool(settings) or learners.keys() & map(called, inner):
                return name
    return None
