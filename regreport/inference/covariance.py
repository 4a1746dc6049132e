"""Robust covariances. In orthonormal coordinates the sandwich is all filling."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from regreport.arrays import Array
from regreport.fitting.batch import Evaluation
from regreport.fitting.grouped import Runs, Unfinished
from regreport.fitting.solution import Solution
from regreport.sums import Additive


@dataclass(frozen=True)
class ScoreSums(Additive):
    products: list[Array]  # for each candidate, of the scores of rows or whole clusters
    unfinished: Unfinished | None  # candidates by shared matrix by clusters
    unknowable: dict[int, Array]  # by candidate: products of the rows of leverage 1


def row_scores(on: Evaluation, left_out: Array, lone: Array | None, cov_type: str) -> ScoreSums:
    """`left_out` holds the leave-one-out errors."""
    errors = left_out if cov_type == "HC3" else on.residuals
    if cov_type == "HC2":
        errors = np.sqrt(on.residuals * left_out)
    products, unknowable = [], {}
    for at, solution in enumerate(on.batch.solutions):
        scores = solution.basis.T @ on.matrix
        if lone is not None and cov_type in ("HC2", "HC3"):
            unknowable[at] = scores[:, lone[at]] @ scores[:, lone[at]].T
        scores *= errors[at]
        products.append(scores @ scores.T)
    return ScoreSums(products, None, unknowable)


def cluster_scores(on: Evaluation, runs: Runs) -> ScoreSums:
    candidates, rows = on.residuals.shape
    # One sparse product sums residual times row, for every candidate and cluster.
    bounds = np.append(runs.starts + rows * np.arange(candidates)[:, None], candidates * rows)
    places = np.tile(np.arange(rows)[runs.order], candidates)
    by_cluster = csr_array((on.residuals[:, runs.order].ravel(), places, bounds))
    sums = (by_cluster @ on.matrix.T).reshape(candidates, len(runs.starts), -1)
    whole, unfinished = runs.split(sums.transpose(0, 2, 1))
    products = [_product(solution, whole[at]) for at, solution in enumerate(on.batch.solutions)]
    return ScoreSums(products, unfinished, {})


def robust_covariance(
    solution: Solution, sums: ScoreSums, at: int, n: int, cov_type: str, clusters: int | None
) -> Array:
    """With statsmodels' small-sample corrections."""
    covariance, df_resid = sums.products[at], np.float64(n - solution.rank or np.nan)
    if clusters and sums.unfinished:
        covariance = covariance + _product(solution, sums.unfinished.sums[at])
        return covariance * clusters / (clusters - 1) * (n - 1) / df_resid
    return covariance * (n if cov_type == "HC1" else df_resid) / df_resid


def _product(solution: Solution, sums: Array) -> Array:
    scores = solution.basis.T @ sums
    return scores @ scores.T
