"""Where the rows are."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from regreport.execution.blocks import THREADS, Block, BlockPlan, Together, in_threads
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.table import Table
from regreport.progress import tracked
from regreport.sums import total

T = TypeVar("T")


class Source(Protocol):
    columns: list[str]
    index_names: Sequence[object]
    rows: int | None  # None where the rows are not in this process

    def load(self, recipe: Recipe) -> "Rows": ...


class Rows(Protocol):
    """A source with a recipe applied to it."""

    in_memory: bool

    def total(self, task: Callable[[ModelFrame], T]) -> T:
        """The task's results on every part of the data, added up."""

    def sweep(
        self, task: Callable[[Block], T], plan: BlockPlan, size: int, together: Together
    ) -> T:
        """The task's results on every block of usable rows, added up."""

    def model_frame(self, needed_by: str) -> ModelFrame:
        """All rows at once."""


class FrameSource:
    def __init__(self, table: Table) -> None:
        self.columns, self._table = table.names, table
        self.index_names: Sequence[object] = table.index.names
        self.rows: int | None = len(table.index)

    def load(self, recipe: Recipe) -> Rows:
        return _FrameRows(ModelFrame(self._table, recipe))


class _FrameRows:
    in_memory = True

    def __init__(self, model_frame: ModelFrame) -> None:
        self._model_frame = model_frame

    def total(self, task: Callable[[ModelFrame], T]) -> T:
        return task(self._model_frame)

    def sweep(
        self, task: Callable[[Block], T], plan: BlockPlan, size: int, together: Together
    ) -> T:
        blocks = math.ceil(len(self._model_frame.kept) / size)
        sums = in_threads(task, plan.cut(self._model_frame, size, together), min(THREADS, blocks))
        return total(tracked(sums, "Passing over the rows", blocks))

    def model_frame(self, needed_by: str) -> ModelFrame:
        return self._model_frame


def open_source(data: Any) -> Source:
    if type(data).__module__.startswith("dask") and hasattr(data, "columns"):
        from regreport.execution.partitioned import DaskSource  # Dask is optional

        return DaskSource(data)
    return FrameSource(Table(data))
