"""Errors on rows that the fit did not see."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.arrays import Array
from regreport.fitting.back_transform import BackTransform
from regreport.fitting.batch import Batch, Evaluation
from regreport.fitting.extremes import Extremes
from regreport.sums import Additive
from regreport.validation.folds import Folds
from regreport.validation.refits import Refit
from regreport.validation.unseen import TermSizes


@dataclass(frozen=True)
class Losses:
    """Weighted squared errors, candidates by rows. Zero on a row that no split tests."""

    fitted: Array  # on each candidate's own scale
    compared: Array  # on the scale of the comparison
    unpredictable: Array | None


@dataclass(frozen=True)
class HeldOutSums(Additive):
    compared: Array
    unpredictable_rows: Array
    # For the cliff tests: on the fitted scale, and without the unpredictable rows.
    fitted: Array
    unpredictable_weight: Array
    worst: Extremes


class LeaveOneOut:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._term_sizes: dict[int, TermSizes] = {}

    def losses(
        self, on: Evaluation, errors: Array, squares: Array, lone: Array | None, back: BackTransform
    ) -> Losses:
        """`errors` has the closed form, which fails on the `lone` rows, those of leverage 1."""
        if lone is not None:
            errors = errors.copy()
            for at in np.flatnonzero(lone.any(axis=1)).tolist():
                errors[at, lone[at]] = self._lone_errors(at, on.matrix[:, lone[at]])
            squares = errors**2
        return Losses(squares, back.losses(on, errors, squares, slice(None)), lone)

    def _lone_errors(self, at: int, rows: Array) -> Array:
        solution = self._batch.solutions[at]
        if at not in self._term_sizes:
            self._term_sizes[at] = TermSizes(solution, np.eye(solution.rank))
        return self._term_sizes[at].excess_along_each(solution.basis.T @ rows, solution.coordinates)


@dataclass(frozen=True)
class Splits:
    folds: Folds
    refits: Sequence[Refit]

    def losses(self, on: Evaluation, leverage: Array, back: BackTransform) -> Losses:
        """A row that several splits test gets the mean of its losses."""
        folds, cells = self.folds, np.asarray(on.block.cells)
        fitted = np.zeros_like(on.residuals)
        compared = np.zeros_like(fitted) if back.applies else fitted
        unpredictable = np.zeros(fitted.shape, dtype=bool)
        for split in np.flatnonzero(folds.test[:, np.unique(cells)].any(axis=1)).tolist():
            rows = _as_slice(np.flatnonzero(folds.test[split, cells]))
            matrix, share = on.matrix[:, rows], 1 / folds.times_tested[cells[rows]]
            errors = self.refits[split].errors @ matrix
            squares = errors**2
            fitted[:, rows] += share * squares
            if back.applies:
                compared[:, rows] += share * back.losses(on, errors, squares, rows)
            for at, blind in self.refits[split].blind.items():
                unseen = np.square(blind @ matrix).sum(axis=0)
                unpredictable[at, rows] |= unseen > 1e-10 * leverage[at, rows]
        return Losses(fitted, compared, unpredictable if unpredictable.any() else None)


def sum_losses(on: Evaluation, losses: Losses) -> HeldOutSums:
    fitted, lone, none = losses.fitted, losses.unpredictable, np.zeros(len(on.batch))
    if lone is not None:
        fitted = np.where(lone, 0, fitted)
    sums = fitted.sum(axis=1)
    return HeldOutSums(
        compared=sums if losses.compared is fitted else losses.compared.sum(axis=1),
        unpredictable_rows=none if lone is None else lone.sum(axis=1),
        fitted=sums,
        unpredictable_weight=none if lone is None else lone @ on.matrix[0] ** 2,
        worst=Extremes.of(fitted, on.block, keep=2),
    )


def _as_slice(rows: Array) -> Array | slice:
    return slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] == len(rows) - 1 else rows
