"""Liang and Zeger's covariance, for errors that are linked within clusters."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from regreport.arrays import Array, run_starts
from regreport.design.build import Design
from regreport.execution.blocks import Groups, Key, Order, Part
from regreport.fitting.batch import Evaluation
from regreport.fitting.scan import Job
from regreport.fitting.solution import Solution
from regreport.fitting.statsmodels_fit import StatsmodelsFit
from regreport.formula.parsing import Term
from regreport.inference.covariance import Covariance
from regreport.inference.estimates import Inference
from regreport.inference.levels import ClusterScores
from regreport.sums import add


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
        scores = np.add.reduceat(scores, starts, axis=1)
        return type(self)(add(self.meat, other.meat), clusters[order][starts], scores)

    def meat_of(self, solution: Solution, at: int) -> Array:
        return self.meat[at] + _meat(solution, self.scores[at])


class Clustered(Covariance):
    """Σ (Q'e)(Q'e)' over the clusters, with statsmodels' small-sample correction."""

    name = "cluster"

    def __init__(self, clusters: Groups, nested: Collection[Term]) -> None:
        """`nested` are the terms after a bar that have each level within one cluster."""
        self.clusters, self._nested = clusters, nested
        self.description = f"clustered by `{clusters.column}` ({len(clusters):,} clusters)"

    def jobs(self, validation: Order) -> list[Job]:
        job = self.meat_job(validation)
        return [job, Job(partial(_sum_level_scores, self.clusters), job.order)]

    def meat_job(self, validation: Order) -> Job:
        return cluster_job(self.clusters, self.clusters.levels.sizes, validation)

    def infer(self, solution: Solution, fit: StatsmodelsFit, sums: list[Any], at: int) -> Inference:
        meats, level_scores = sums
        correction, scores = self.correction(solution), level_scores[at]
        covariance = meats.meat_of(solution, at) * correction
        levels = scores.covariance(correction) if scores else None
        return Inference(fit.coordinates, covariance, None, len(self.clusters) - 1, levels=levels)

    def correction(self, solution: Solution) -> float:
        """G/(G − 1) · (n − 1)/(n − K), for one way of clustering or two."""
        clusters, df, coded = len(self.clusters), solution.df, solution.coded
        if coded.candidate.absorbed and coded.shared.absorbed:  # K as fixest counts it
            sets = coded.shared.absorbed.effects.sets
            k = solution.rank + sum(each.size - 1 for each in sets if each.term not in self._nested)
            if k < df.n and df.resid:
                df = df._replace(resid=df.n - k)
        return clusters / (clusters - 1) * df.per_resid(df.n - 1)


def nested_effects(design: Design, part: Part | None, ways: Sequence[Groups]) -> set[Term]:
    """The terms after a bar that have each level within one cluster, of either way."""
    if part is None:  # effects need the rows in memory
        return set()
    after_bars = (c.shared.absorbed for c in design.candidates if c.candidate.absorbed)
    sets = {each for absorbed in after_bars if absorbed for each in absorbed.effects.sets}
    return {
        each.term
        for each in sets
        if any(each.lies_within(part[clusters], part.model_frame) for clusters in ways)
    }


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


def _sum_level_scores(clusters: Groups, on: Evaluation) -> list[ClusterScores | None]:
    codes = on.block[clusters]
    return [ClusterScores.of(on, at, codes, len(clusters)) for at in range(len(on.batch))]


def _meat(solution: Solution, scores: Array) -> Array:
    on_basis = scores @ solution.basis
    return on_basis.T @ on_basis
