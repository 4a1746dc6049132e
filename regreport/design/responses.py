"""Responses that are transforms of one column, and the way back to its units."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.errors import FormulaError
from regreport.formula.expression import Expression
from regreport.frame.evaluation import evaluate
from regreport.frame.summary import DataSummary
from regreport.frame.table import Table
from regreport.frame.values import Numbers

Curve = Literal["linear", "log", "log1p", "sqrt"]
_CURVES: dict[Curve, np.ufunc] = {
    "linear": np.positive,
    "log": np.log,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
}
_LARGEST_LOG = 150  # keeps the fourth power of a wild prediction finite


@dataclass(frozen=True)
class ResponseTransform:
    """A response as `offset + slope * curve(base)`."""

    response: Expression
    base: Expression
    curve: Curve = "linear"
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
    """The scale of each response. Two spellings of one response get the same scale."""
    scales: dict[Expression, ResponseTransform] = {}
    for response in responses:
        scale = _identify(response, summary)
        scales[response] = next((s for s in scales.values() if s.matches(scale)), scale)
    return scales


def _identify(response: Expression, summary: DataSummary) -> ResponseTransform:
    """By what the response does to values across its column's range, however it is spelled."""
    base, unrelated = (
        Expression.of_column(response.columns[0]),
        ResponseTransform(response, response),
    )
    if response.is_column:
        return ResponseTransform(response, base)
    if len(response.columns) > 1 or base not in summary.spreads:
        return unrelated
    seen = summary.spreads[base]
    probe = np.r_[seen.low, seen.high, np.random.default_rng(0).random(30)]
    probe[2:] = seen.low + probe[2:] * (seen.high - seen.low)
    table = Table(pd.DataFrame({base.label: probe}))
    try:
        values = evaluate(response, table, summary.factors[response].learned).values
    except FormulaError:
        return unrelated
    if not isinstance(values, Numbers):
        return unrelated
    found = values.data[0]
    for curve, function in _CURVES.items():
        curved = function(probe)
        slope = (found[1] - found[0]) / (curved[1] - curved[0])
        misfit = np.abs(found - found[0] - slope * (curved - curved[0])).max()
        if misfit < 1e-9 * abs(found[1] - found[0]) + 1e-14 * abs(found[0]):
            return ResponseTransform(response, base, curve, found[0] - slope * curved[0], slope)
    return unrelated
