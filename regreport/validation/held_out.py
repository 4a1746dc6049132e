"""Held-out losses, added up over the rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.arrays import Array, or_ones, row_dots
from regreport.fitting.back_transform import BackTransform
from regreport.fitting.batch import Evaluation
from regreport.fitting.extremes import Extremes
from regreport.sums import Additive
from regreport.validation.paired_losses import PairedLosses, sum_by_bucket
from regreport.validation.scheme import HoldOut, Validation

_GOLDEN = (5**0.5 - 1) / 2
_MOST_SAMPLED, _FEWEST_SAMPLED, _MOST_LOSSES = 20_000, 1000, 2_000_000


@dataclass(frozen=True)
class LossSums(Additive):
    """Of one batch, by candidate. A loss is a weighted squared error."""

    # On the scale of the comparison.
    by_bucket: Array
    squares: Array
    tested_by_bucket: Array  # rows
    unweighted: Array
    sampled: tuple[Array, ...]  # the unweighted losses of some rows, block by block
    inflation: Array
    unpredictable_rows: Array
    # For the cliff tests: on the fitted scale, and without the unpredictable rows.
    fitted: Array
    unpredictable_weight: Array
    worst: Extremes


@dataclass(frozen=True)
class HeldOutLosses:
    validation: Validation
    hold_outs: Sequence[HoldOut]  # by batch
    back_transforms: Sequence[BackTransform]
    buckets: int
    sampled_share: float

    def __call__(self, on: Evaluation) -> LossSums:
        fitted, compared, lone = self._losses(on)
        validation, block, none = self.validation, on.block, np.zeros(len(on.batch))
        tested = np.ones(len(block))
        if validation.cells and validation.tested is not None:
            tested *= validation.tested[block[validation.cells]]
        by_bucket = sum_by_bucket(compared, block, validation.units, self.buckets)
        weights = or_ones(block.weights, len(block))
        # Multiples of the golden ratio spread evenly, and fall in step with no season.
        turns = (block.rows_before + np.arange(len(block))) * _GOLDEN
        sample = np.flatnonzero((turns - np.floor(turns) < self.sampled_share) & (tested > 0))
        if lone is not None:
            fitted = np.where(lone, 0, fitted)
        return LossSums(
            by_bucket=by_bucket,
            squares=row_dots(compared, compared),
            tested_by_bucket=sum_by_bucket(tested[None], block, validation.units, self.buckets)[0],
            unweighted=by_bucket.sum(axis=1) if block.weights is None else compared @ (1 / weights),
            sampled=(compared.take(sample, axis=1) / weights[sample],),
            inflation=on.left_out.inflation,
            unpredictable_rows=none if lone is None else lone.sum(axis=1),
            fitted=(by_bucket if fitted is compared else fitted).sum(axis=1),
            unpredictable_weight=none if lone is None else lone @ on.matrix[0] ** 2,
            worst=Extremes.of(fitted, block, keep=2),
        )

    def _losses(self, on: Evaluation) -> tuple[Array, Array, Array | None]:
        """Candidates by rows: on the fitted scale, on that of the comparison, and if unpredictable.

        A row that several splits test gets the mean of its losses, and one that none tests gets 0.
        """
        back, shape, lone = self.back_transforms[on.batch.number], on.residuals.shape, None
        fitted = np.zeros(shape)
        compared = np.zeros(shape) if back.log_jacobians else fitted
        for rows, errors, unpredictable, shares in self.hold_outs[on.batch.number](on):
            _add_squares(fitted, rows, errors, shares)
            if compared is not fitted:
                _add_squares(compared, rows, back.errors(on, errors, rows), shares)
            if unpredictable is not None:
                lone = np.zeros(shape, dtype=bool) if lone is None else lone
                lone[:, rows] |= unpredictable
        return fitted, compared, lone


def sampled_share(n: int, candidates: int) -> float:
    """Of the rows, whose losses are kept one by one."""
    return min(_MOST_SAMPLED, max(_FEWEST_SAMPLED, _MOST_LOSSES // candidates)) / n


def pair_losses(by_bucket: Array, tested_by_bucket: Array, validation: Validation) -> PairedLosses:
    units, tested = tested_by_bucket, tested_by_bucket > 0
    if validation.units:
        units = np.bincount(np.arange(validation.unit_count) % len(units))
    return PairedLosses(by_bucket if tested.all() else by_bucket[:, tested], units[tested])


def loss_errors(sums: LossSums, paired: PairedLosses, validation: Validation) -> Array:
    """The standard error of each candidate's total loss. That over rows needs no buckets."""
    if validation.units:
        return paired.standard_errors(sums.by_bucket[:, sums.tested_by_bucket > 0])
    n, totals = paired.units.sum(), sums.by_bucket.sum(axis=1)
    return np.sqrt(np.maximum(sums.squares - totals**2 / n, 0) * n / max(n - 1, 1))


def _add_squares(losses: Array, rows: Array | slice, errors: Array, shares: Array | None) -> None:
    if shares is None and isinstance(rows, slice):
        np.square(errors, out=losses[:, rows])
    else:
        losses[:, rows] += errors**2 * (1 if shares is None else shares)
