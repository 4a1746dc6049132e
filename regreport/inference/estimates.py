"""Estimates with their standard errors. Every test and interval comes from here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import fdtrc, stdtr, stdtrit

from regreport.arrays import Array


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

    def f_test(self, wald: float, restrictions: int) -> tuple[float, float]:
        """F and its p-value, from a Wald statistic."""
        df = self.df - (restrictions - 1) * self.is_hotelling
        f = wald / restrictions * df / self.df
        return f, float(fdtrc(restrictions, df, f))

    def std_errors(self, combinations: Array) -> Array:
        """Of each row's combination of the coordinates."""
        variances = np.maximum(((combinations @ self.covariance) * combinations).sum(axis=1), 0)
        if self.unknowable is not None:
            resting = ((combinations @ self.unknowable) * combinations).sum(axis=1)
            variances[resting > 1e-12 * (combinations**2).sum(axis=1)] = np.nan
        return np.sqrt(variances)
