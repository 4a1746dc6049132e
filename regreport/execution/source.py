"""Where the rows are."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, Protocol, TypeVar

from regreport.execution.blocks import Block, Order, Part
from regreport.execution.threads import THREADS, in_threads
from regreport.formula.expression import Expression
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.summary import DataSummary, summarise
from regreport.frame.table import Table
from regreport.missing import Missing
from regreport.progress import tracked
from regreport.sums import total

T = TypeVar("T")


class Source(Protocol):
    columns: list[str]
    index_names: Sequence[object]
    rows: int | None  # None where the rows are not in this process

    def load(self, recipe: Recipe) -> "Rows": ...

    def preview(self) -> Table:
        """Every column, on all rows if they are in memory and otherwise on a bounded number."""


class Rows(Protocol):
    """A source with a recipe applied to it."""

    @property
    def part(self) -> Part | None:
        """All rows at once, where they are in memory."""

    def summarise(self, responses: Collection[Expression]) -> DataSummary:
        """The first pass, which the others need."""

    def sample(self) -> ModelFrame:
        """All rows if they are in memory, and otherwise some that the first pass drew."""

    def sweep(self, task: Callable[[Block], T], size: int, order: Order) -> T:
        """The task's results on every block of usable rows, added up."""


class FrameSource:
    def __init__(self, table: Table) -> None:
        self.columns, self._table = table.names, table
        self.index_names: Sequence[object] = table.index.names
        self.rows: int | None = len(table.index)

    def load(self, recipe: Recipe) -> Rows:
        return _FrameRows(ModelFrame(self._table, recipe))

    def preview(self) -> Table:
        return self._table


class _FrameRows:
    def __init__(self, model_frame: ModelFrame) -> None:
        self.part = Part(model_frame)

    def summarise(self, responses: Collection[Expression]) -> DataSummary:
        return summarise(responses, self.part.model_frame, is_alone=True)

    def sample(self) -> ModelFrame:
        return self.part.model_frame

    def sweep(self, task: Callable[[Block], T], size: int, order: Order) -> T:
        blocks = math.ceil(len(self.part) / size)
        sums = in_threads(task, self.part.blocks(size, order), min(THREADS, blocks))
        return total(tracked(sums, "Passing over the rows", blocks))


def open_source(data: Any, missing: Missing) -> Source:
    if type(data).__module__.startswith("dask") and hasattr(data, "columns"):
        from regreport.execution.partitioned import DaskSource  # Dask is optional

        return DaskSource(data, missing)
    return FrameSource(Table(data, missing))
