"""Covariances for errors that are linked both within entities and across them in time."""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np

from regreport.arrays import Array
from regreport.execution.blocks import Groups, Order, Part
from regreport.fitting.scan import Job
from regreport.fitting.solution import Solution
from regreport.fitting.statsmodels_fit import StatsmodelsFit
from regreport.formula.parsing import Term
from regreport.inference.clustered import Clustered, cluster_job
from regreport.inference.covariance import Covariance
from regreport.inference.estimates import Inference
from regreport.inference.serial import Cosine


class TwoWayClustered(Clustered):
    """Cameron, Gelbach and Miller's V₁ + V₂ − V₁₂. As in fixest, G is the smaller count."""

    def __init__(self, first: Groups, second: Groups, nested: Collection[Term], part: Part) -> None:
        super().__init__(min(first, second, key=len), nested)
        cells = partial(_cells, first, second)
        self._ways = [(key, np.bincount(part[key])) for key in (first, second, cells)]
        self.description = (
            f"clustered by `{first.column}` and `{second.column}` "
            f"({len(first):,} and {len(second):,} clusters)"
        )

    def jobs(self, validation: Order) -> list[Job]:
        return [cluster_job(key, sizes, validation) for key, sizes in self._ways]

    def infer(self, solution: Solution, fit: StatsmodelsFit, sums: list[Any], at: int) -> Inference:
        first, second, both = (each.meat_of(solution, at) for each in sums)
        covariance = _repaired(first + second, both, solution) * self.correction(solution)
        return Inference(fit.coordinates, covariance, None, len(self.clusters) - 1)


def _cells(first: Groups, second: Groups, part: Part) -> Array:
    pairs = part[first].astype(np.int64) * len(second) + part[second]
    return np.unique(pairs, return_inverse=True)[1]


def _repaired(one_way: Array, overlap: Array, solution: Solution) -> Array:
    """The meat V₁ + V₂ − V₁₂, given the sum and the overlap. It need not be semidefinite.

    As in fixest, negative eigenvalues of the coefficients' covariance become zero. That leaves a
    negative variance near zero, which would claim certainty, so such coefficients add V₁ + V₂.
    """
    meat, rows = one_way - overlap, solution.to_coefficients[~solution.aliased_columns]
    if solution.coded.dummies:  # the absorbed levels have taken over the intercept
        rows = rows[1:]
    own = slice(solution.rank - len(rows), None)  # without the constant, if that is absorbed
    sizes = np.linalg.eigvalsh(meat[own, own])
    if not sizes.size or sizes[0] >= -1e-12 * sizes[-1]:
        return meat
    # With the largest first, coefficients in tiny units keep their digits.
    rows = rows[np.argsort(-np.linalg.norm(rows, axis=1))]

    def on_basis(by_coefficient: Array) -> Array:
        found = np.zeros((solution.rank, by_coefficient.shape[1]))
        found[own] = np.linalg.solve(rows[:, own], by_coefficient)
        return found

    covariance = rows @ meat @ rows.T
    sizes, directions = np.linalg.eigh(covariance)
    lacking = on_basis(directions * np.sqrt(np.maximum(-sizes, 0)))
    negative = on_basis(rows * (covariance.diagonal() < 0)[:, None])
    return meat + lacking @ lacking.T + negative @ one_way @ negative.T


class ClusteredAndSerial(Covariance):
    """The sum of the two. What they share counts twice, so it errs on the wide side."""

    name = "HAC"

    def __init__(self, clustered: Clustered, serial: Cosine) -> None:
        self._clustered, self._serial = clustered, serial
        self.description = f"{clustered.description}, and {serial.description}"

    def jobs(self, validation: Order) -> list[Job]:
        return [self._clustered.meat_job(validation), *self._serial.jobs(validation)]

    def infer(self, solution: Solution, fit: StatsmodelsFit, sums: list[Any], at: int) -> Inference:
        within = sums[0].meat_of(solution, at) * self._clustered.correction(solution)
        across = self._serial.infer(solution, fit, sums[1:], at)
        df = min(len(self._clustered.clusters) - 1, across.df)
        return Inference(fit.coordinates, within + across.covariance, None, df)
