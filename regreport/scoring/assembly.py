"""From sums over the rows to each candidate's figures."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regreport.design.build import Design
from regreport.design.responses import ResponseTransform
from regreport.fitting.back_transform import BackTransform
from regreport.fitting.batch import Place
from regreport.fitting.crosscheck import cross_check
from regreport.fitting.solution import Solution
from regreport.fitting.statsmodels_fit import StatsmodelsFit
from regreport.inference.covariance import robust_covariance
from regreport.inference.diagnostics import residual_tests, variance_inflation
from regreport.metrics import adjust
from regreport.progress import tracked
from regreport.scoring.fit import Fit, HeldOut, Inference, variances
from regreport.scoring.scan import Scan, Sums


class _Totals(NamedTuple):
    """Of a response: SStot on all rows, and SStot and weight on the rows that were tested."""

    total: float
    tested: float
    tested_weight: float
    guessed: float  # the held-out loss of the training mean


def assemble(
    design: Design,
    scan: Scan,
    sums: Sums,
    references: Mapping[Solution, StatsmodelsFit],
    means: Mapping[ResponseTransform, Solution],
) -> dict[Solution, Fit]:
    spreads = {
        scale: _spread(design, mean, sums, scan.places[mean]) for scale, mean in means.items()
    }
    assembler = _Assembler(design, sums, scan.back_transforms, spreads)
    each = tracked(scan.places.items(), "Scoring", len(scan.places))
    return {s: assembler.fit(s, place, references[s]) for s, place in each}


def _spread(design: Design, mean: Solution, sums: Sums, place: Place) -> _Totals:
    folds, found = design.plan.folds, sums.batches[place.batch]
    total, guessed = found.moments.ssr(place.at), found.held_out.fitted[place.at]
    if not folds or folds.times_tested.all():
        return _Totals(total, total, mean.reduced.weight, guessed)
    tested = mean.reduced.of_cells(folds.times_tested > 0)
    spread = np.square(tested[1:, mean.coded.response]).sum()
    return _Totals(total, spread, tested[0, 0] ** 2, guessed)


@dataclass(frozen=True)
class _Assembler:
    design: Design
    sums: Sums
    back_transforms: Sequence[BackTransform]
    spreads: dict[ResponseTransform, _Totals]

    def fit(self, solution: Solution, place: Place, reference: StatsmodelsFit) -> Fit:
        coded, reduced, at = solution.coded, solution.reduced, place.at
        found, back = self.sums.batches[place.batch], self.back_transforms[place.batch]
        n, ssr, total = (
            self.design.summary.n,
            found.moments.ssr(at),
            self.spreads[coded.transform].total,
        )
        df_resid, noise = n - solution.rank, solution.rounding**2 / total
        is_mean = solution.has_constant and solution.rank == 1
        r2 = 0.0 if is_mean else 1 - ssr / total
        uncentred = 1 - ssr / (total + reduced.weight * reduced.shift[coded.response] ** 2)
        check = cross_check(
            r2, None if solution.has_constant else uncentred, n, df_resid, reference, noise
        )
        is_perfect = not df_resid or 1 - r2 <= max(noise, 1e-13)
        squares = ssr if found.compared_squares is None else found.compared_squares[at]
        correction = -2 * back.log_jacobians.get(at, 0.0)
        tests, influential = {}, []
        if not is_perfect:  # residuals of pure rounding say nothing
            tests = residual_tests(solution, found.moments, self.sums.steps[place.batch], at, n)
            influential = found.influence.rows(at, df_resid / (solution.rank * ssr))
        return Fit(
            solution=solution,
            n=n,
            ssr=ssr,
            r2=r2,
            adj_r2=adjust(r2, n - 1, df_resid),
            r2_uncentered=uncentred,
            rmse=math.sqrt(squares / reduced.weight),
            aic=reference.aic + correction,
            bic=reference.bic + correction,
            bias=back.biases.get(at),
            is_perfect=is_perfect,
            check=check,
            held_out=self._held_out(solution, place),
            inference=self._inference(solution, place, reference),
            tests=tests,
            inflation=variance_inflation(solution),
            influential=influential,
        )

    def _held_out(self, solution: Solution, place: Place) -> HeldOut:
        coded, at, products = solution.coded, place.at, self.sums.losses
        sums = self.sums.batches[place.batch].held_out
        own = self.spreads[coded.transform]
        compared = self.spreads[self.design.outcome] if coded.converted else own
        predictable = 1 - sums.unpredictable_weight[at] / own.tested_weight
        own_total = own.tested * predictable if predictable > 1e-9 else math.nan
        loss, worst = sums.compared[at], sums.worst.rows(at)
        worst_loss = sum(value for _, value in worst)
        return HeldOut(
            loss=loss,
            loss_error=products.standard_error(loss, products.square(place)),
            r2=1 - loss / compared.tested if compared.tested > 1e-20 * compared.total else math.nan,
            rmse=math.sqrt(loss / compared.tested_weight),
            unpredictable_rows=int(sums.unpredictable_rows[at]),
            r2_on_fitted_scale=1 - sums.fitted[at] / own_total,
            r2_without_worst=1 - (sums.fitted[at] - worst_loss) / own_total,
            drift=max(1, own.guessed / own.tested) if self.design.plan.folds else 1,
            worst_rows=[row for row, value in worst if value > 0.1 * worst_loss],
        )

    def _inference(self, solution: Solution, place: Place, reference: StatsmodelsFit) -> Inference:
        options, summary = self.design.options, self.design.summary
        clusters = len(summary.groupings[options.cluster].counts) if options.cluster else None
        covariance, unknowable = reference.covariance, None
        if scores := self.sums.batches[place.batch].scores:
            covariance = robust_covariance(
                solution, scores, place.at, summary.n, options.cov_type, clusters
            )
            unknowable = scores.unknowable.get(place.at)
        estimates = reference.estimates
        std_errors = np.sqrt(variances(solution.to_coefficients, covariance, unknowable))
        estimates[solution.aliased] = std_errors[solution.aliased] = np.nan
        df = clusters - 1 if clusters else summary.n - solution.rank
        return Inference(estimates, std_errors, reference.coordinates, covariance, unknowable, df)
