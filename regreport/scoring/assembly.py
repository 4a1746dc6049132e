"""From sums over the rows to each candidate's figures."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from regreport.arrays import Array
from regreport.design.build import CodedCandidate, Design
from regreport.design.shared_matrix import SharedMatrix
from regreport.fitting.back_transform import BackTransform
from regreport.fitting.batch import Batch
from regreport.fitting.crosscheck import cross_check
from regreport.fitting.extremes import Extremes
from regreport.fitting.reduction import CellRows
from regreport.fitting.solution import Solution
from regreport.fitting.statsmodels_fit import StatsmodelsFit
from regreport.inference.covariance import Covariance
from regreport.inference.diagnostics import Moments, Steps, residual_tests, variance_inflation
from regreport.inference.estimates import Estimates
from regreport.metrics import adjust
from regreport.scoring.fit import Fit, HeldOut
from regreport.validation.held_out import LossSums, loss_errors, pair_losses
from regreport.validation.scheme import Validation


@dataclass(frozen=True)
class BatchSums:
    back: BackTransform
    losses: LossSums
    moments: Moments
    influence: Extremes
    steps: Steps
    scores: Any  # the covariance's own
    converted_ssr: Array | None = None


class _Totals(NamedTuple):
    """Of a response: SStot on all rows, and SStot and weight on the rows that were tested."""

    total: float
    tested: float
    tested_weight: float
    drift: float


class Assembler:
    def __init__(
        self,
        design: Design,
        batches: Sequence[Batch],
        sums: Sequence[BatchSums],
        cell_rows: Mapping[SharedMatrix, CellRows],
        validation: Validation,
        covariance: Covariance,
    ) -> None:
        self._outcome, self._covariance = design.outcome, covariance
        self._places = {
            solution.coded: (found, at)
            for batch, found in zip(batches, sums, strict=True)
            for at, solution in enumerate(batch.solutions)
        }
        self._totals = {
            transform: self._totals_of(mean, cell_rows[mean.shared], validation)
            for transform, mean in design.means.items()
        }
        order = np.argsort([coded.number for coded in self._places])
        self.paired = pair_losses([found.losses for found in sums], order, validation)
        self._losses = self.paired.losses.sum(axis=1)
        errors = [loss_errors(found.losses, self.paired, validation) for found in sums]
        self._loss_errors = np.concatenate(errors)[order]

    def fit(self, solution: Solution, theirs: StatsmodelsFit) -> Fit:
        coded, reduced, df = solution.coded, solution.reduced, solution.df
        sums, at = self._places[coded]
        ssr, total = sums.moments.ssr(at), self._totals[coded.transform].total
        noise = solution.rounding**2 / total
        r2 = 1 - ssr / total if df.model else 0.0
        uncentred = 1 - ssr / (total + reduced.weight * reduced.shift[coded.response] ** 2)
        is_perfect = not df.resid or 1 - r2 <= max(noise, 1e-13)
        compared_ssr = ssr if sums.converted_ssr is None else sums.converted_ssr[at]
        correction = -2 * sums.back.log_jacobians.get(at, 0.0)
        tests, influential = {}, []
        if not is_perfect:  # residuals of pure rounding say nothing
            tests = residual_tests(solution, sums.moments, sums.steps, at)
            influential = sums.influence.rows(at, 1 / (df.rank * df.per_resid(ssr)))

        inference = self._covariance.infer(solution, theirs, sums.scores, at)
        estimates, std_errors = theirs.estimates, inference.std_errors(solution.to_coefficients)
        estimates[solution.aliased] = std_errors[solution.aliased] = np.nan
        return Fit(
            solution=solution,
            ssr=ssr,
            r2=r2,
            adj_r2=adjust(r2, df.n - 1, df.resid),
            r2_uncentered=uncentred,
            rmse=math.sqrt(compared_ssr / reduced.weight),
            aic=theirs.aic + correction,
            bic=theirs.bic + correction,
            bias=sums.back.biases.get(at),
            is_perfect=is_perfect,
            check=cross_check(r2, None if solution.has_constant else uncentred, df, theirs, noise),
            held_out=self._held_out(coded),
            coefficients=Estimates(estimates, std_errors, inference.df),
            inference=inference,
            tests=tests,
            inflation=variance_inflation(solution),
            influential=influential,
        )

    def _held_out(self, coded: CodedCandidate) -> HeldOut:
        found, at = self._places[coded]
        sums, own = found.losses, self._totals[coded.transform]
        compared = self._totals[self._outcome] if coded.converted else own
        predictable = 1 - sums.unpredictable_weight[at] / own.tested_weight
        own_total = own.tested * predictable if predictable > 1e-9 else math.nan
        loss, worst = self._losses[coded.number], sums.worst.rows(at)
        worst_loss = sum(value for _, value in worst)
        return HeldOut(
            loss=loss,
            loss_error=self._loss_errors[coded.number],
            r2=1 - loss / compared.tested if compared.tested > 1e-20 * compared.total else math.nan,
            rmse=math.sqrt(loss / compared.tested_weight),
            unpredictable_rows=int(sums.unpredictable_rows[at]),
            r2_on_fitted_scale=1 - sums.fitted[at] / own_total,
            r2_without_worst=1 - (sums.fitted[at] - worst_loss) / own_total,
            drift=own.drift,
            worst_rows=[row for row, value in worst if value > 0.1 * worst_loss],
        )

    def _totals_of(self, mean: CodedCandidate, rows: CellRows, validation: Validation) -> _Totals:
        sums, at = self._places[mean]
        total = tested = sums.moments.ssr(at)
        R = rows.R(validation.tested)
        if validation.tested is not None:
            tested = np.square(R[1:, mean.response]).sum()
        drift = max(1, sums.losses.fitted[at] / tested) if validation.cells else 1
        return _Totals(total, tested, R[0, 0] ** 2, drift)
