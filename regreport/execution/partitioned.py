"""A Dask frame as a source. Partitions run the same code as a frame in memory."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from dask import delayed
from dask.base import get_scheduler
from dask.callbacks import Callback

from regreport.arrays import Array
from regreport.execution.blocks import Block, Order, Part
from regreport.execution.pooling import (
    fail_across_partitions,
    pooled_heads,
    seen_by_transforms,
    vetted,
)
from regreport.execution.sampling import Sample
from regreport.formula.expression import Expression
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.summary import DataSummary, summarise
from regreport.frame.table import Table
from regreport.missing import Missing
from regreport.progress import bar, seconds_until_shown, tracked
from regreport.sums import total

T = TypeVar("T")

_ADDED_AT_ONCE = 8
_PREVIEW_PARTS, _PREVIEW_ROWS = 8, 2_500


class DaskSource:
    rows: int | None = None

    def __init__(self, frame: Any, missing: Missing) -> None:
        self.columns = [str(label) for label in frame.columns]
        self.index_names: Sequence[object] = [frame.index.name]
        self._frame, self._missing = frame, missing

    def preview(self) -> Table:
        heads = pooled_heads(self._frame.to_delayed(), _PREVIEW_PARTS, _PREVIEW_ROWS)
        return Table(heads.compute(), self._missing)

    def load(self, recipe: Recipe) -> "_Partitions":
        used = set(recipe.columns)
        recipe = replace(recipe, missing=self._missing)
        parts = self._frame[[c for c in self._frame.columns if str(c) in used]].to_delayed()
        if any(expression.is_stateful for expression in recipe.expressions):
            listening = _Partitions(parts, replace(recipe, only_listen=True))
            recipe = replace(recipe, learned=listening.run(seen_by_transforms, "Learning"))
        return _Partitions(parts, recipe, fail_across_partitions(parts, recipe))


class _Partitions:
    part = None

    def __init__(
        self, parts: Sequence[Any], recipe: Recipe, suspects: Collection[Expression] = ()
    ) -> None:
        self._parts, self._recipe, self._suspects = parts, recipe, suspects

    def summarise(self, responses: Collection[Expression]) -> DataSummary:
        task = partial(vetted, partial(summarise, responses), self._suspects)
        found: list[Any] = self.run(partial(_with_sample, task), "Counting")
        summary, self._sample = found
        self._learned = {factor: info.learned for factor, info in summary.factors.items()}
        self._before = np.cumsum([(0, *summary.rows_by_part), (0, *summary.kept_by_part)], axis=1).T
        return summary

    def sample(self) -> ModelFrame:
        return ModelFrame(Table(self._sample.rows), replace(self._recipe, learned=self._learned))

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
    if seconds_until_shown() == math.inf:
        return result.compute()
    if (client := getattr(get_scheduler(), "__self__", None)) is None:

        def count(_: object, tasks: dict[str, Any]) -> None:
            shown.total = len(tasks["ready"]) + len(tasks["waiting"])

        with bar(stage) as shown, Callback(start_state=count, posttask=lambda *_: shown.update()):
            return result.compute()
    from distributed import as_completed  # there is a client, so it is installed

    # Futures of the steps themselves would keep every partition's sums on the workers.
    outcome, *ticks = client.compute([result, *map(delayed(bool), steps)])
    try:
        list(tracked(as_completed(ticks, with_results=True), stage, len(ticks)))
        return outcome.result()
    finally:
        client.cancel([outcome, *ticks])


def _with_sample(task: Callable[[ModelFrame], DataSummary], model_frame: ModelFrame) -> list[Any]:
    return [task(model_frame), Sample.of(model_frame)]


def _call(task: Callable[[pd.DataFrame, int], T], frame: pd.DataFrame, number: int) -> T:
    return task(frame, number)


def _on_partition(
    task: Callable[[ModelFrame], T], recipe: Recipe, frame: pd.DataFrame, number: int
) -> T:
    with np.errstate(all="ignore"):
        return task(ModelFrame(Table(frame, recipe.missing), recipe, number))


def _sweep(
    task: Callable[[Block], T], size: int, order: Order, before: Array, model_frame: ModelFrame
) -> T:
    part = Part(model_frame, *before[model_frame.part].tolist())
    return total(map(task, part.blocks(size, order)))
