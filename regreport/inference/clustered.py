"""Liang and Zeger's covariance, for errors that are linked within clusters."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from regreport.arrays import Array, run_starts
from regreport.execution.blocks import Groups, Key, Order
from regreport.fitting.batch import Evaluation
from regreport.fitting.scan import Job
from regreport.fitting.solution import Solution
from regreport.fitting.statsmodels_fit import StatsmodelsFit
from regreport.inference.covariance import Covariance
from regreport.inference.estimates import Inference


@dataclass(frozen=True)
class _Sums:
    """Only a cluster that runs on into other blocks keeps a sum of its own."""

    meat: list[Array]  # by candidate, of the whole clusters
    unfinished: Array
    scores: Array  # candidates by unfinished clusters by columns

    def __add__(self, other: Self) -> Self:
        clusters = np.concatenate([self.unfinished, other.unfinished])
        order = np.argsort(clusters, kind="stable")
        starts = run_starts(clusters[order])
        scores = np.concatenate([self.scores, other.scores], axis=1)[:, order]
        meat = [ours + theirs for ours, theirs in zip(self.meat, other.meat, strict=True)]
        return type(self)(meat, clusters[order][starts], np.add.reduceat(scores, starts, axis=1))

    def meat_of(self, solution: Solution, at: int) -> Array:
        return self.meat[at] + _meat(solution, self.scores[at])


class Clustered(Covariance):
    """Σ (Q'e)(Q'e)' over the clusters, with statsmodels' small-sample correction."""

    name = "cluster"

    def __init__(self, clusters: Groups) -> None:
        self.clusters = clusters
        self.description = f"clustered by `{clusters.column}` ({len(clusters):,} clusters)"

    def jobs(self, validation: Order) -> list[Job]:
        return [cluster_job(self.clusters, self.clusters.levels.sizes, validation)]

    def infer(self, solution: Solution, fit: StatsmodelsFit, sums: list[Any], at: int) -> Inference:
        covariance = sums[0].meat_of(solution, at) * self.correction(solution)
        return Inference(fit.coordinates, covariance, None, len(self.clusters) - 1)

    def correction(self, solution: Solution) -> float:
        """G/(G − 1) · (n − 1)/(n − K), for one way of clustering or two."""
        clusters, df = len(self.clusters), solution.df
        return clusters / (clusters - 1) * df.per_resid(df.n - 1)


def cluster_job(clusters: Key, sizes: Array, validation: Order) -> Job:
    order = validation if clusters in validation else (clusters,)
    return Job(partial(_sum_scores, clusters, sizes), order)


def _sum_scores(clusters: Key, sizes: Array, on: Evaluation) -> _Sums:
    (candidates, rows), codes = on.residuals.shape, on.block[clusters]
    starts = run_starts(codes)
    # One sparse product sums residual times row, for every candidate and cluster.
    bounds = np.append(starts + rows * np.arange(candidates)[:, None], candidates * rows)
    by_cluster = csr_array((on.residuals.ravel(), np.tile(np.arange(rows), candidates), bounds))
    scores = (by_cluster @ on.matrix.T).reshape(candidates, len(starts), -1)
    whole = np.diff(starts, append=rows) == sizes[codes[starts]]
    meat = list(map(_meat, on.batch.solutions, scores[:, whole]))
    return _Sums(meat, codes[starts][~whole], scores[:, ~whole])


def _meat(solution: Solution, scores: Array) -> Array:
    on_basis = scores @ solution.basis
    return on_basis.T @ on_basis
