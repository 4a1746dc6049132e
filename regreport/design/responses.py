"""Responses that are transforms of one column, and the way back to its units."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from regreport.arrays import Array, triangle
from regreport.formula.curves import CURVES, Curve, CurveKind
from regreport.formula.expression import Expression
from regreport.frame.summary import DataSummary

_LARGEST_LOG = 150  # keeps the fourth power of a wild prediction finite


@dataclass(frozen=True)
class ResponseTransform:
    """A response as `offset + slope * curve(base)`."""

    response: Expression
    base: Expression
    curve: CurveKind = "linear"
    offset: float = 0.0
    slope: float = 1.0

    @property
    def is_log(self) -> bool:
        return self.curve == "log"

    def matches(self, other: "ResponseTransform") -> bool:
        return (
            (self.base, self.curve) == (other.base, other.curve)
            and math.isclose(self.slope, other.slope, rel_tol=1e-7)
            and math.isclose(
                self.offset, other.offset, rel_tol=1e-7, abs_tol=1e-7 * abs(self.slope)
            )
        )

    def bias(self, residuals: Array) -> Array:
        """The quantity whose mean corrects a back-transform: Duan's smearing for a log."""
        scaled = residuals / self.slope
        return scaled**2 if self.curve == "sqrt" else np.exp(scaled)

    def restore(self, fitted: Array, bias: float | None) -> Array:
        """In the units of the base: its mean given the `bias`, or else a plain inverse."""
        value = (fitted - self.offset) / self.slope
        if self.curve == "linear":
            return value
        if self.curve == "sqrt":
            return np.maximum(value, 0) ** 2 if bias is None else value**2 + bias
        grown = np.exp(np.minimum(value, _LARGEST_LOG)) * (1 if bias is None else bias)
        return grown - (self.curve == "log1p")

    def log_jacobian(self, base: Array) -> float:
        """What the log-likelihood gains in the units of the base. Zeros have no density."""
        stretch = len(base) * math.log(abs(self.slope))
        if self.curve == "linear":
            return stretch
        if (base == 0).any():
            return math.nan
        shrink = 2 * np.sqrt(base) if self.curve == "sqrt" else base + (self.curve == "log1p")
        return stretch - float(np.log(shrink).sum())


def find_transforms(
    responses: Iterable[Expression], summary: DataSummary
) -> dict[Expression, ResponseTransform]:
    """Two spellings of one response get the same transform."""
    transforms: dict[Expression, ResponseTransform] = {}
    for response in responses:
        base, curve = Expression.of_column(response.columns[0]), curve_of(response, summary)
        own = ResponseTransform(response, base if curve else response, *curve or Curve())
        transforms[response] = next((t for t in transforms.values() if t.matches(own)), own)
    return transforms


def curve_of(response: Expression, summary: DataSummary) -> Curve | None:
    """From its text, or else the curve of its column that it follows on every usable row."""
    if not (response.is_column or Expression.of_column(response.columns[0]) in summary.spreads):
        return None
    if response not in summary.relations:
        return response.fitted_curve(summary.factors[response].learned)
    for kind, stacked in zip(CURVES, np.hstack(summary.relations[response]), strict=True):
        (ones, x_mean, y_mean), (_, x, y), (*_, misfit) = triangle(stacked)
        if abs(misfit) < 1e-11 * abs(y) + 1e-15 * abs(y_mean) < abs(y) and x:
            return Curve(kind, (y_mean - x_mean * y / x) / ones, y / x)
    return None
