"""The fit by statsmodels OLS, which supplies the coefficients and the classical inference."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.design.shared_matrix import SharedMatrix
from regreport.execution.blocks import Block
from regreport.execution.source import Rows
from regreport.execution.threads import THREADS, in_threads
from regreport.fitting.reduction import Reduced
from regreport.fitting.solution import Solution
from regreport.fitting.statsmodels_adapter import fit_as_if
from regreport.progress import tracked

# About 20 candidates of 10 columns on 1,000 rows. Beyond, the rows would take most of our time.
_ORDINARY_ROWS = 200_000
_ORDINARY_WORK = 2_000_000
_WIDE = 100


@dataclass(frozen=True)
class StatsmodelsFit:
    """What statsmodels found."""

    estimates: Array
    coordinates: Array
    covariance: Array  # of the coordinates
    variance: float  # of the errors
    r2: float
    adj_r2: float
    centred_r2: float
    aic: float
    bic: float


def gets_rows(design: Design) -> bool:
    """Whether statsmodels is given the rows themselves, or the triangle."""
    n, widths = design.summary.n, [len(coded.columns) for coded in design.candidates]
    return n * len(widths) <= _ORDINARY_ROWS and n * np.dot(widths, widths) <= _ORDINARY_WORK


def fit_with_statsmodels(
    solutions: Sequence[Solution], reduced: Mapping[SharedMatrix, Reduced], rows: Rows | None
) -> dict[Solution, StatsmodelsFit]:
    """Without the rows, it is given their triangle."""
    matrices = [part.R for part in reduced.values()]
    if rows:
        shifts = [(shared, part.shift) for shared, part in reduced.items()]
        matrices = rows.sweep(partial(_whitened, shifts), solutions[0].df.n, ())
    given = dict(zip(reduced, map(_with_level_constant, matrices), strict=True))

    def fit(solution: Solution) -> StatsmodelsFit:
        return _fit(solution, given[solution.coded.shared])

    # Narrow fits spend their time in Python, where threads only get in each other's way.
    threads = THREADS if max(solution.rank for solution in solutions) > _WIDE else 1
    found = tracked(in_threads(fit, solutions, threads), "Fitting with statsmodels", len(solutions))
    return dict(zip(solutions, found, strict=True))


def _fit(solution: Solution, rows: Array) -> StatsmodelsFit:
    """Our basis only conditions the columns that we kept. Its values cannot sway the fit."""
    taken = solution.reduced.absorbed[:, solution.coded.response]
    absorbed = float(taken @ taken)
    results = fit_as_if(rows @ solution.target, rows @ solution.basis, solution.df, absorbed)
    # One step of refinement wins back the digits that conditioning the columns cost.
    fitted = solution.basis @ results.params
    fitted += solution.basis @ (results.model.pinv_wexog @ (rows @ (solution.target - fitted)))
    is_saturated, log_weights = not solution.df.resid, solution.reduced.log_weights
    variance, r2 = math.nan if is_saturated else results.scale, results.rsquared
    return StatsmodelsFit(
        estimates=solution.uncentre(fitted, solution.reduced.shift[solution.coded.response]),
        coordinates=results.params,
        covariance=results.normalized_cov_params * variance,
        variance=variance,
        r2=r2,
        adj_r2=math.nan if is_saturated else results.rsquared_adj,
        centred_r2=r2 if solution.has_constant else 1 - results.ssr / results.centered_tss,
        aic=math.nan if is_saturated else results.aic - log_weights,
        bic=math.nan if is_saturated else results.bic - log_weights,
    )


def _whitened(shifts: Sequence[tuple[SharedMatrix, Array]], block: Block) -> list[Array]:
    return [block.whiten(block.raw(shared), shift).T for shared, shift in shifts]


def _with_level_constant(matrix: Array) -> Array:
    """Weighting and reducing bend the constant column. A reflection makes it constant again."""
    constant = matrix[:, 0]
    if (constant == constant[0]).all():
        return matrix
    level = -math.copysign(np.linalg.norm(constant) / math.sqrt(len(matrix)), constant.sum())
    normal = constant - level
    reflected: Array = matrix - np.outer(normal, 2 * (normal @ matrix) / (normal @ normal))
    reflected[:, 0] = level
    return reflected
