"""What every way of holding rows out offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from regreport.arrays import Array
from regreport.design.coded import CodedCandidate
from regreport.design.shared_matrix import SharedMatrix
from regreport.execution.blocks import Key, Order
from regreport.execution.source import Rows
from regreport.fitting.batch import Batch, Evaluation
from regreport.fitting.reduction import CellRows


class Errors(NamedTuple):
    """Weighted errors on those of a block's rows that one split holds out."""

    rows: Array | slice
    values: Array  # candidates by rows
    unpredictable: Array | None  # likewise: whether training never saw the row's level or trait
    shares: Array | None = None  # of each row's loss, where several splits test it


class Guesses(NamedTuple):
    """Of the rows that are tested: the errors of some baselines, by name, and each row's part."""

    errors: dict[str, Array]
    weights: Array
    units: Array


HoldOut = Callable[[Evaluation], Iterator[Errors]]


class Validation(ABC):
    name: str  # as `method.validation` gives it
    description: str  # of what is held out
    how_tested = "tested on rows that it had not seen"  # follows "each model was"
    passes_as_new: str | None = None  # what held-out rows stand for, if not more rows of the same
    horizon: int | None = None
    # Rows that play the same part in every split form a cell. In k-fold, a cell is a fold.
    cells: Key | None = None
    tested: Array | None = None  # whether each cell is ever held out, if some are not
    order: Order = ()  # in which a pass finds the rows of a cell side by side
    # The losses of different units are independent. Without this key, each row is a unit.
    units: Key | None = None
    unit_count: int

    @abstractmethod
    def prepare(
        self, rows: Rows, batches: Sequence[Batch], cell_rows: Mapping[SharedMatrix, CellRows]
    ) -> list[HoldOut]:
        """For each batch, the function that gives its held-out errors on a block."""

    def shifted_columns(self, coded: CodedCandidate) -> dict[str, int]:
        """The columns that are its response so many periods earlier, and are forecast as such."""
        return {}

    def baselines(self) -> Guesses | None:
        """Scores to beat besides that of the training mean, which is fitted like a candidate."""
        return None
