"""How uncertain the mean of each level of an absorbed category is, without a square matrix."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from regreport.arrays import Array, row_dots
from regreport.design.fixed_effects import Absorbed
from regreport.design.projection import dummies
from regreport.fitting.batch import Evaluation
from regreport.fitting.coefficients import Combinations
from regreport.fitting.solution import Solution
from regreport.sums import Additive


class LevelCovariance(NamedTuple):
    root: csr_array  # its transpose times itself is the covariance of the means
    cross: Array  # their covariances with the fit's coordinates

    @classmethod
    def of_independent(cls, variances: Array, cross: Array) -> Self:
        levels = np.arange(len(variances))
        return cls(csr_array((np.sqrt(variances), (levels, levels))), cross)

    @classmethod
    def classical(cls, solution: Solution, variance: float) -> Self | None:
        if not (absorbed := with_dummies(solution)):
            return None
        weights = absorbed.projection.weights
        return cls.of_independent(variance / weights, np.zeros((len(weights), solution.rank)))

    def variances(self, of: Combinations) -> Array:
        """What the means add to the variance of each."""
        own = (of.on_levels @ self.root.T).power(2).sum(axis=1)
        return np.asarray(own + 2 * row_dots(of.on_levels @ self.cross, of.on_coordinates))

    def covariance(self, of: Combinations) -> Array:
        """And to their covariance matrix."""
        root, cross = of.on_levels @ self.root.T, of.on_levels @ self.cross @ of.on_coordinates.T
        return np.asarray((root @ root.T).toarray() + cross + cross.T)


def with_dummies(solution: Solution) -> Absorbed | None:
    """Only a category that is written as a term has coefficients for its levels."""
    return solution.coded.shared.absorbed if solution.coded.dummies else None


@dataclass(frozen=True)
class RowScores(Additive):
    """For a sandwich of independent rows."""

    squares: Array
    cross: Array

    @classmethod
    def of(cls, on: Evaluation, at: int, errors: Array) -> Self | None:
        if not (found := _scores(on, at, errors)):
            return None
        of_means, of_coordinates = found
        return cls(of_means.power(2).sum(axis=0), of_means.T @ of_coordinates)

    def covariance(self, correction: float = 1) -> LevelCovariance:
        return LevelCovariance.of_independent(self.squares * correction, self.cross * correction)


@dataclass(frozen=True)
class ClusterScores(Additive):
    """For a sandwich of clusters. Both are sparse, with a row for each cluster."""

    of_means: csr_array
    of_coordinates: csr_array

    @classmethod
    def of(cls, on: Evaluation, at: int, clusters: Array, count: int) -> Self | None:
        if not (found := _scores(on, at, on.residuals[at])):
            return None
        summing = csr_array(dummies(clusters[None], np.ones(len(clusters)), count).T)
        return cls(summing @ found[0], csr_array(summing @ found[1]))

    def covariance(self, correction: float) -> LevelCovariance:
        cross = self.of_means.T @ self.of_coordinates.toarray()
        return LevelCovariance(self.of_means * correction**0.5, cross * correction)


def _scores(on: Evaluation, at: int, errors: Array) -> tuple[csr_array, Array] | None:
    """How far each row's error moves the means, and the coordinates."""
    solution = on.batch.solutions[at]
    if not (absorbed := with_dummies(solution)):
        return None
    codes, weights = on.levels(absorbed), absorbed.projection.weights
    of_means = dummies(codes, errors * on.matrix[0] / weights[codes[0]], len(weights))
    return of_means, (on.matrix * errors).T @ solution.basis
