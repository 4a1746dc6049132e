"""Every figure of one candidate."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtr, stdtrit

from regreport.arrays import Array
from regreport.design.build import CodedCandidate
from regreport.fitting.crosscheck import CrossCheck
from regreport.fitting.extremes import Row
from regreport.fitting.solution import Solution
from regreport.formula.parsing import Term
from regreport.inference.diagnostics import Test


@dataclass(frozen=True)
class HeldOut:
    # On the scale of the comparison.
    loss: float
    loss_error: float  # its standard error
    r2: float
    rmse: float
    unpredictable_rows: int
    # For the cliff tests: on the fitted scale, without the unpredictable rows.
    r2_on_fitted_scale: float
    r2_without_worst: float
    worst_rows: list[Row]
    # How much worse than SStot the training mean does, when held-out rows differ as a whole.
    drift: float


@dataclass(frozen=True)
class Inference:
    estimates: Array  # NaN where aliased
    std_errors: Array
    coordinates: Array
    covariance: Array  # of the coordinates
    unknowable: Array | None  # directions whose variance rests on a row of leverage 1
    df: int

    @cached_property
    def statistics(self) -> Array:
        with np.errstate(all="ignore"):
            return self.estimates / self.std_errors

    @cached_property
    def p_values(self) -> Array:
        return 2 * stdtr(self.df, -np.abs(self.statistics))

    def critical_value(self, level: float = 0.95) -> float:
        return float(stdtrit(self.df, (1 + level) / 2))


def variances(combinations: Array, covariance: Array, unknowable: Array | None) -> Array:
    """Of each row's combination of coordinates."""
    found = np.maximum(((combinations @ covariance) * combinations).sum(axis=1), 0)
    if unknowable is not None:
        resting = ((combinations @ unknowable) * combinations).sum(axis=1)
        found[resting > 1e-12 * (combinations**2).sum(axis=1)] = np.nan
    return found


@dataclass(frozen=True, eq=False)
class Fit:
    solution: Solution
    n: int
    ssr: float
    r2: float
    adj_r2: float
    r2_uncentered: float
    rmse: float
    aic: float
    bic: float
    bias: float | None  # corrects the way back to the original units
    is_perfect: bool
    check: CrossCheck
    held_out: HeldOut
    inference: Inference
    tests: dict[str, Test]
    inflation: dict[Term, Test]
    influential: list[tuple[Row, float]]  # the rows with the largest Cook's distances

    @property
    def coded(self) -> CodedCandidate:
        return self.solution.coded

    @property
    def name(self) -> str:
        return self.solution.coded.candidate.name

    @cached_property
    def p(self) -> int:
        return self.solution.rank - self.solution.has_constant

    @property
    def df_resid(self) -> int:
        return self.n - self.solution.rank

    @property
    def standard_units(self) -> Array:
        """For each coefficient, the spread of its column over that of the response."""
        norms = self.solution.reduced.norms
        return norms[self.coded.columns] / norms[self.coded.response]

    @property
    def aicc(self) -> float:
        size = self.solution.rank + 1
        spare = self.n - size - 1
        return self.aic + 2 * size * (size + 1) / spare if spare > 0 else math.nan
