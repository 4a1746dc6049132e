"""From sums over the rows to each candidate's figures."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.design.coded import CodedCandidate
from regreport.design.responses import ResponseTransform
from regreport.design.shared_matrix import SharedMatrix
from regreport.fitting.back_transform import BackTransform
from regreport.fitting.batch import Batch
from regreport.fitting.coefficients import coefficients
from regreport.fitting.crosscheck import cross_check
from regreport.fitting.extremes import Extremes
from regreport.fitting.reduction import CellRows
from regreport.fitting.solution import Solution
from regreport.fitting.statsmodels_fit import StatsmodelsFit
from regreport.formula.parsing import Candidate
from regreport.inference.diagnostics import Moments, Steps, residual_tests, variance_inflation
from regreport.inference.estimates import Estimates
from regreport.metrics import adjust
from regreport.progress import tracked
from regreport.scoring.fit import AVERAGE, Baseline, Fit, HeldOut, Score
from regreport.scoring.method import Method
from regreport.scoring.plan import Plan
from regreport.validation.held_out import LossSums, loss_errors, pair_losses
from regreport.validation.paired_losses import PairedLosses
from regreport.validation.scheme import Validation


@dataclass(frozen=True)
class BatchSums:
    back: BackTransform
    losses: LossSums
    moments: Moments
    influence: Extremes
    steps: Steps
    scores: list[Any]  # of the covariance's own jobs
    converted_ssr: Array | None = None
    courses: list[Array] | None = None


class _Totals(NamedTuple):
    """Of a response: SStot on all rows, and SStot and weight on the rows that were tested."""

    total: float
    tested: float
    tested_weight: float
    drift: float


@dataclass(frozen=True)
class Fits:
    """All that judging needs. Baselines that are not fitted are numbered after all that is."""

    design: Design
    method: Method
    candidates: list[Fit]
    means: dict[ResponseTransform, Fit]
    effects_alone: dict[Candidate, Fit]
    baselines: list[Baseline]  # from the best
    paired: PairedLosses
    misses: Callable[[int], Array]  # the sizes of the held-out errors of some rows, unweighted

    @property
    def mean(self) -> Fit:
        """Guessing the average, on the scale of the comparison."""
        return self.means[self.design.outcome]

    @property
    def baseline(self) -> Baseline:
        return self.baselines[0]


class Assembler:
    def __init__(
        self,
        design: Design,
        plan: Plan,
        batches: Sequence[Batch],
        sums: Sequence[BatchSums],
        cell_rows: Mapping[SharedMatrix, CellRows],
    ) -> None:
        self._design, self._plan = design, plan
        validation = plan.validation
        self._places = {
            solution.coded.number: (found, at)
            for batch, found in zip(batches, sums, strict=True)
            for at, solution in enumerate(batch.solutions)
        }
        self._totals = {
            transform: self._totals_of(mean, cell_rows[mean.shared], validation)
            for transform, mean in design.means.items()
        }
        tested, order = sums[0].losses.tested_by_bucket, np.argsort(list(self._places))
        self._tested_rows, guesses = tested.sum(), validation.baselines()
        self._guessed = guesses.errors if guesses else {}
        by_bucket = np.vstack([found.losses.by_bucket for found in sums])[order]
        if guesses:
            losses = (guesses.weights * errors**2 for errors in guesses.errors.values())
            by_bucket = np.vstack(
                [by_bucket, *(np.bincount(guesses.units, each) for each in losses)]
            )
        self._paired = pair_losses(by_bucket, tested, validation)
        self._losses = self._paired.losses.sum(axis=1)
        errors = [loss_errors(found.losses, self._paired, validation) for found in sums]
        others = self._paired.standard_errors(self._paired.losses[len(order) :])
        self._loss_errors = np.r_[np.concatenate(errors)[order], others]

    def fits(
        self, solutions: Sequence[Solution], theirs: Mapping[Solution, StatsmodelsFit]
    ) -> Fits:
        design, outcome = self._design, self._design.outcome
        fits = [self._fit(s, theirs[s]) for s in tracked(solutions, "Scoring", len(solutions))]
        means = {transform: fits[coded.number] for transform, coded in design.means.items()}
        baselines = [Baseline(AVERAGE, means[outcome].coded.number, means[outcome].held_out)]
        for number, (name, errors) in enumerate(self._guessed.items(), len(fits)):
            score = self._score(number, float(errors @ errors), self._totals[outcome])
            baselines.append(Baseline(name, number, score))
        baselines.sort(key=lambda baseline: baseline.held_out.loss)
        return Fits(
            design=design,
            method=self._plan.method,
            candidates=fits[: len(design.candidates)],
            means=means,
            effects_alone={key: fits[coded.number] for key, coded in design.effects_alone.items()},
            baselines=baselines,
            paired=self._paired,
            misses=self._misses,
        )

    def _misses(self, number: int) -> Array:
        if number not in self._places:
            return np.abs(list(self._guessed.values())[number - len(self._places)])
        found, at = self._places[number]
        return np.sqrt(np.concatenate([block[at] for block in found.losses.sampled]))

    def _score(self, number: int, unweighted_loss: float, totals: _Totals) -> Score:
        loss = self._losses[number]
        return Score(
            loss=loss,
            loss_error=self._loss_errors[number],
            r2=1 - loss / totals.tested if totals.tested > 1e-20 * totals.total else math.nan,
            rmse=math.sqrt(loss / totals.tested_weight),
            unweighted_rmse=math.sqrt(unweighted_loss / self._tested_rows),
        )

    def _fit(self, solution: Solution, theirs: StatsmodelsFit) -> Fit:
        coded, reduced, df = solution.coded, solution.reduced, solution.df
        sums, at = self._places[coded.number]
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

        inference = self._plan.covariance.infer(solution, theirs, sums.scores, at)
        estimates, combinations = coefficients(solution, theirs.estimates)
        std_errors = np.where(solution.aliased, np.nan, inference.std_errors(*combinations))
        return Fit(
            solution=solution,
            ssr=ssr,
            r2=r2,
            adj_r2=adjust(r2, df.n - 1, df.resid),
            r2_uncentered=uncentred,
            r2_within=_r2_within(solution, ssr) if coded.candidate.absorbed else math.nan,
            rmse=math.sqrt(compared_ssr / reduced.weight),
            aic=theirs.aic + correction,
            bic=theirs.bic + correction,
            bias=sums.back.biases.get(at),
            is_perfect=is_perfect,
            check=cross_check(r2, None if solution.has_constant else uncentred, df, theirs, noise),
            held_out=self._held_out(coded, df.per_resid(compared_ssr)),
            coefficients=Estimates(estimates, std_errors, inference.df),
            combinations=combinations,
            inference=inference,
            tests=tests,
            inflation=variance_inflation(solution),
            influential=influential,
            course_sums=(sums.courses, at) if sums.courses else None,
            shifted=self._plan.validation.shifted_columns(coded),
        )

    def _held_out(self, coded: CodedCandidate, variance: float) -> HeldOut:
        found, at = self._places[coded.number]
        sums, own = found.losses, self._totals[coded.transform]
        compared = self._totals[self._design.outcome] if coded.converted else own
        predictable = 1 - sums.unpredictable_weight[at] / own.tested_weight
        own_total = own.tested * predictable if predictable > 1e-9 else math.nan
        worst = sums.worst.rows(at)
        worst_loss = sum(value for _, value in worst)
        # Beside a huge loss, what is left of the sum would be rounding.
        rest = max(sums.fitted[at] * (1 - 1e-13) - worst_loss, 0)
        return HeldOut(
            **vars(self._score(coded.number, sums.unweighted[at], compared)),
            penalty=variance * sums.inflation[at] * self._tested_rows / self._design.summary.n,
            unpredictable_rows=int(sums.unpredictable_rows[at]),
            r2_on_fitted_scale=1 - sums.fitted[at] / own_total,
            r2_without_worst=1 - rest / own_total,
            drift=own.drift,
            worst_rows=[row for row, value in worst if value > 0.1 * worst_loss],
        )

    def _totals_of(self, mean: CodedCandidate, rows: CellRows, validation: Validation) -> _Totals:
        sums, at = self._places[mean.number]
        total = tested = sums.moments.ssr(at)
        R = rows.R(validation.tested)
        if validation.tested is not None:
            tested = np.square(R[1:, mean.response]).sum()
        drift = max(1, sums.losses.fitted[at] / tested) if validation.cells else 1
        return _Totals(total, tested, R[0, 0] ** 2, drift)


def _r2_within(solution: Solution, ssr: float) -> float:
    reduced, response = solution.reduced, solution.coded.response
    if (left := np.linalg.norm(reduced.R[1:, response])) <= reduced.noise[response]:
        return math.nan
    return float(1 - ssr / left**2) if solution.rank > 1 else 0.0
