"""Validation by refitting on the training cells of each split."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from regreport.arrays import Array
from regreport.design.shared_matrix import SharedMatrix
from regreport.errors import RegreportError
from regreport.execution.blocks import Key, as_slice, side_by_side
from regreport.fitting.batch import Batch, Evaluation
from regreport.fitting.reduction import CellRows
from regreport.limits import MAX_SPLITS
from regreport.progress import tracked
from regreport.validation.refits import Refit, refit
from regreport.validation.scheme import Errors, HoldOut, Validation


class Splits(Validation):
    """A kind of validation says which cell each row is in, and which cells train and test."""

    cells: Key

    def __init__(
        self, cells: Key, train: Array, test: Array, units: Key | None, unit_count: int
    ) -> None:
        """`train` and `test` are masks, splits by cells."""
        self.cells, self._train, self._test = cells, train, test
        self.units, self.unit_count = units, unit_count
        self.order = (cells, units) if units else side_by_side(cells)
        self._times_tested = test.sum(axis=0)
        self.tested = None if self._times_tested.all() else self._times_tested > 0

    def prepare(
        self, batches: Sequence[Batch], cell_rows: Mapping[SharedMatrix, CellRows]
    ) -> list[HoldOut]:
        shared, prepared = None, list[HoldOut]()
        for batch in tracked(batches, "Refitting", len(batches)):
            if batch.shared is not shared:
                shared = batch.shared
                training = [cell_rows[shared].R(cells) for cells in self._train]
            prepared.append(partial(self._errors, refit(batch, training)))
        return prepared

    def _errors(self, refits: Sequence[Refit], on: Evaluation) -> Iterator[Errors]:
        cells, repeats = on.block[self.cells], self._times_tested.max() > 1
        for split in np.flatnonzero(self._test[:, np.unique(cells)].any(axis=1)).tolist():
            rows = as_slice(np.flatnonzero(self._test[split, cells]))
            matrix, unpredictable = on.matrix[:, rows], None
            errors = self._held_out(refits[split], on, rows)
            if refits[split].blind:
                unpredictable = np.zeros(errors.shape, dtype=bool)
                for at, blind in refits[split].blind.items():
                    unseen = np.square(blind @ matrix).sum(axis=0)
                    unpredictable[at] = unseen > 1e-10 * on.left_out.leverage[at, rows]
                if on.batch.outliers:  # they are not unseen, only far out
                    leverage, left_out, *_ = on.left_out
                    far = unpredictable & (leverage[:, rows] > 1 - 1e-9) & (left_out[:, rows] != 0)
                    errors[far], unpredictable[far] = left_out[:, rows][far], False
            shares = 1 / self._times_tested[cells[rows]] if repeats else None
            yield Errors(rows, errors, unpredictable, shares)

    def _held_out(self, refit: Refit, on: Evaluation, rows: Array | slice) -> Array:
        return refit.errors @ on.matrix[:, rows]


def check_splits(splits: int) -> None:
    if splits > MAX_SPLITS:
        raise RegreportError(
            f"`cv` makes more than the limit of {MAX_SPLITS:,} splits. "
            'Use fewer, or `cv="loo"`, which is exact at any size.'
        )
