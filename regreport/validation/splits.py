"""Validation by refitting on the training cells of each split."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, product
from typing import NamedTuple

import numpy as np

from regreport.arrays import Array
from regreport.design.fixed_effects import Absorbed, at_levels, is_blind
from regreport.design.shared_matrix import SharedMatrix
from regreport.design.widths import check_work
from regreport.errors import RegreportError
from regreport.execution.blocks import Key, as_slice, side_by_side
from regreport.execution.source import Rows
from regreport.fitting.batch import Batch, Evaluation
from regreport.fitting.reduction import CellRows, reduce_some
from regreport.limits import MAX_SPLIT_EFFECTS, MAX_SPLITS
from regreport.progress import tracked
from regreport.validation.refits import Refit, refit
from regreport.validation.scheme import Errors, HoldOut, Validation


class _Effects(NamedTuple):
    """Absorbed effects, as the training rows have them."""

    moves: Array  # from those on all rows, columns by levels
    blind: Array  # see `Projection.blind`


class _Split(NamedTuple):
    refit: Refit
    effects: _Effects | None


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
        self, rows: Rows, batches: Sequence[Batch], cell_rows: Mapping[SharedMatrix, CellRows]
    ) -> list[HoldOut]:
        _check_size(batches, len(self._train))
        splits: dict[Batch, list[_Split]] = {batch: [] for batch in batches}
        families = [list(each) for _, each in groupby(batches, lambda batch: batch.shared)]
        steps = product(families, self._train)
        for sharing, cells in tracked(steps, "Refitting", len(families) * len(self._train)):
            training, absorbed = self._training(rows, sharing[0], cell_rows, cells)
            effects, on_all = None, sharing[0].shared.absorbed
            if absorbed and on_all:
                effects = _Effects(on_all.values - absorbed.values, absorbed.projection.blind)
            for batch in sharing:
                splits[batch].append(_Split(refit(batch, training, absorbed), effects))
        return [partial(self._errors, each) for each in splits.values()]

    def _training(
        self, rows: Rows, batch: Batch, cell_rows: Mapping[SharedMatrix, CellRows], cells: Array
    ) -> tuple[Array, Absorbed | None]:
        """The triangle of some cells. Fixed effects have to be estimated on those rows again."""
        if not batch.shared.absorbed:
            return cell_rows[batch.shared].R(cells), None
        again, own = reduce_some(rows, batch.shared, lambda block: cells[block[self.cells]])
        return own.shifted_to(batch.shift).R(), again.absorbed

    def _errors(self, splits: Sequence[_Split], on: Evaluation) -> Iterator[Errors]:
        cells, repeats = on.block[self.cells], self._times_tested.max() > 1
        absorbed = on.batch.shared.absorbed
        levels = on.levels(absorbed) if absorbed else None
        for split in np.flatnonzero(self._test[:, np.unique(cells)].any(axis=1)).tolist():
            rows = as_slice(np.flatnonzero(self._test[split, cells]))
            (refitted, effects), matrix = splits[split], on.matrix[:, rows]
            unpredictable = None
            if effects and levels is not None:
                matrix = matrix + at_levels(effects.moves, levels[:, rows]) * matrix[0]
                is_unseen = is_blind(effects.blind, levels[:, rows])
                unpredictable = np.tile(is_unseen, (len(on.batch), 1))
            errors = self._forecast(refitted.errors @ matrix, refitted, on, rows)
            if refitted.blind:
                if unpredictable is None:
                    unpredictable = np.zeros(errors.shape, dtype=bool)
                for at, blind in refitted.blind.items():
                    unseen = np.square(blind @ matrix).sum(axis=0)
                    unpredictable[at] |= unseen > 1e-10 * on.left_out.leverage[at, rows]
                if on.batch.outliers:  # they are not unseen, only far out
                    leverage, exact = on.left_out.leverage[:, rows], on.left_out.errors[:, rows]
                    far = unpredictable & (leverage > 1 - 1e-9) & (exact != 0)
                    errors[far], unpredictable[far] = exact[far], False
            shares = 1 / self._times_tested[cells[rows]] if repeats else None
            yield Errors(rows, errors, unpredictable, shares)

    def _forecast(self, errors: Array, refit: Refit, on: Evaluation, rows: Array | slice) -> Array:
        """From the errors given all of a row's predictors, those given what would be known."""
        return errors


def _check_size(batches: Sequence[Batch], splits: int) -> None:
    cubes = sum(solution.rank**3 for batch in batches for solution in batch.solutions)
    check_work(cubes * splits, f'Use fewer than {splits:,} splits or `cv="loo"`')
    matrices = {batch.shared for batch in batches}
    each = sum(shared.absorbed.values.size for shared in matrices if shared.absorbed)
    if each * splits > MAX_SPLIT_EFFECTS:
        raise RegreportError(
            f"{splits:,} splits would each estimate {each:,} fixed effects in the columns, over "
            f'the limit of {MAX_SPLIT_EFFECTS:,} in all. Use fewer folds, or `cv="loo"`.'
        )


def check_splits(splits: int) -> None:
    if splits > MAX_SPLITS:
        raise RegreportError(
            f"`cv` makes more than the limit of {MAX_SPLITS:,} splits. "
            'Use fewer, or `cv="loo"`, which is exact at any size.'
        )
