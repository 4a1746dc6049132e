"""Estimates with their standard errors. Every test and interval comes from here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import fdtrc, stdtr, stdtrit

from regreport.arrays import Array
from regreport.fitting.coefficients import Combinations
from regreport.inference.levels import LevelCovariance


@dataclass(frozen=True)
class Estimates:
    values: Array
    std_errors: Array
    df: int | Array

    @cached_property
    def statistics(self) -> Array:
        with np.errstate(all="ignore"):
            return self.values / self.std_errors

    @cached_property
    def p_values(self) -> Array:
        return 2 * stdtr(self.df, -np.abs(self.statistics))

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """The lower ends and the upper ends, by the t distribution."""
        distinct, each = np.unique(self.df, return_inverse=True)
        reach = stdtrit(distinct, (1 + level) / 2)[each] * self.std_errors
        return self.values - reach, self.values + reach

    def with_intervals(self) -> list[list[float]]:
        """Each value, with the ends of its 95% interval."""
        return np.column_stack([self.values, *self.interval()]).tolist()

    def times(self, factor: Array | float) -> "Estimates":
        return Estimates(self.values * factor, self.std_errors * np.abs(factor), self.df)


@dataclass(frozen=True)
class Inference:
    """A fit's coordinates on its orthonormal basis, and how uncertain they are."""

    coordinates: Array
    covariance: Array
    unknowable: Array | None  # directions whose variance rests on a row of leverage 1
    df: int
    is_hotelling: bool = False  # whether the covariance is a mean of `df` independent products
    # The parts of `covariance` and `unknowable` that concern an absorbed category's levels.
    levels: LevelCovariance | None = None
    unknowable_levels: LevelCovariance | None = None

    def f_test(self, wald: float, restrictions: int) -> tuple[float, float]:
        """F and its p-value, from a Wald statistic."""
        df = self.df - (restrictions - 1) * self.is_hotelling
        f = wald / restrictions * df / self.df
        return f, float(fdtrc(restrictions, df, f))

    def std_errors(self, on_coordinates: Array, on_levels: csr_array | None = None) -> Array:
        """Of each row's combination of the coordinates, and of the levels' means."""

        def variances(covariance: Array, levels: LevelCovariance | None) -> Array:
            own: Array = ((on_coordinates @ covariance) * on_coordinates).sum(axis=1)
            if levels and on_levels is not None:
                own += levels.variances(Combinations(on_coordinates, on_levels))
            return own

        found = np.maximum(variances(self.covariance, self.levels), 0)
        if on_levels is not None and not self.levels:  # not every covariance knows of them
            found[on_levels.power(2).sum(axis=1) > 0] = np.nan
        if self.unknowable is not None:
            resting = variances(self.unknowable, self.unknowable_levels)
            found[resting > 1e-12 * (on_coordinates**2).sum(axis=1)] = np.nan
        return np.sqrt(found)
