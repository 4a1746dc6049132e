"""The fit by statsmodels OLS, which supplies the coefficients and the classical inference."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from statsmodels.regression.linear_model import OLS

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.design.shared_matrix import SharedMatrix
from regreport.execution.blocks import THREADS, Block, in_threads
from regreport.fitting.reduction import Reduced
from regreport.fitting.solution import Solution
from regreport.progress import tracked

# About 20 candidates on 10,000 rows, or fewer rows if the candidates are many or wide.
_ORDINARY_ROWS = 200_000
_ORDINARY_WORK = 150_000_000
_WIDE = 100


@dataclass(frozen=True)
class StatsmodelsFit:
    """What statsmodels found."""

    estimates: Array
    coordinates: Array
    covariance: Array  # of the coordinates
    r2: float
    adj_r2: float
    centred_r2: float
    aic: float
    bic: float


def gets_rows(design: Design) -> bool:
    """Whether statsmodels is given the rows themselves, or the triangle."""
    n, widths = design.summary.n, [len(coded.columns) for coded in design.candidates]
    is_ordinary = n * len(widths) <= _ORDINARY_ROWS
    return design.rows.in_memory and is_ordinary and n * np.dot(widths, widths) <= _ORDINARY_WORK


def fit_with_statsmodels(
    design: Design,
    reduced: dict[SharedMatrix, Reduced],
    solutions: Sequence[Solution],
    log_weights: float,
) -> dict[Solution, StatsmodelsFit]:
    rows = _rows(design, reduced)

    def fit(solution: Solution) -> StatsmodelsFit:
        return _fit(solution, rows[solution.coded.shared], design.summary.n, log_weights)

    # Narrow fits spend their time in Python, where threads only get in each other's way.
    threads = THREADS if max(solution.rank for solution in solutions) > _WIDE else 1
    found = tracked(in_threads(fit, solutions, threads), "Fitting with statsmodels", len(solutions))
    return dict(zip(solutions, found, strict=True))


def _rows(design: Design, reduced: dict[SharedMatrix, Reduced]) -> dict[SharedMatrix, Array]:
    if gets_rows(design):
        shifts = [(shared, part.shift) for shared, part in reduced.items()]
        matrices = design.sweep(partial(_whitened, shifts), design.summary.n, "neighbours")
    else:
        matrices = [part.R for part in reduced.values()]
    return dict(zip(reduced, map(_with_level_constant, matrices), strict=True))


def _fit(solution: Solution, rows: Array, n: int, log_weights: float) -> StatsmodelsFit:
    """Our basis only conditions the columns that we kept. Its values cannot sway the fit."""
    model = OLS(rows @ solution.target, rows @ solution.basis, hasconst=solution.has_constant)
    model.nobs, model.df_resid = np.float64(n), np.float64(n - solution.rank)
    results = model.fit()._results  # the wrapper only adds pandas labels, at a price
    results._cache["nobs"] = model.nobs
    # One step of refinement wins back the digits that conditioning the columns cost.
    fitted = solution.basis @ results.params
    fitted += solution.basis @ (model.pinv_wexog @ (rows @ (solution.target - fitted)))
    is_saturated = n == solution.rank
    return StatsmodelsFit(
        estimates=solution.uncentre(fitted, solution.reduced.shift[solution.coded.response]),
        coordinates=results.params,
        covariance=results.normalized_cov_params * (math.nan if is_saturated else results.scale),
        r2=results.rsquared,
        adj_r2=math.nan if is_saturated else results.rsquared_adj,
        centred_r2=results.rsquared
        if solution.has_constant
        else 1 - results.ssr / results.centered_tss,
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
