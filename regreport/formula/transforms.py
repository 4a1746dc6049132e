"""Transforms that learn from the fitted rows, and treat new rows the same way."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
import patsy

from regreport.arrays import Array
from regreport.errors import FormulaError
from regreport.limits import MAX_COLUMNS
from regreport.sums import Spread, add

TransformState = dict[str, Any]  # numbers and lists of them, never rows


class NeedsAllRowsError(Exception):
    """A transform asked for rows that lie in other partitions."""


@dataclass(frozen=True)
class Seen:
    """A transform's input on the fitted rows. Partitions can pool only each column's spread."""

    spreads: list[Spread]
    rows: Array | None = None

    @classmethod
    def of(cls, rows: Array) -> Self:
        return cls([Spread.of(column) for column in np.atleast_2d(rows.T)], rows)

    def __add__(self, other: Self) -> Self:
        return type(self)(add(self.spreads, other.spreads))

    @property
    def values(self) -> Array:
        if self.rows is None:
            raise NeedsAllRowsError
        return self.rows


@dataclass(frozen=True)
class StatefulTransform:
    name: str
    learn: Callable[..., TransformState]  # from a `Seen` and the arguments as written
    apply: Callable[..., Any]  # to the input, with the state as keyword arguments
    crosses: bool = False  # whether its input is the product of all positional arguments

    def __reduce__(self) -> tuple[Any, ...]:
        """By name, so that it is still the same transform afterwards."""
        return _named, (self.name,)


def _named(name: str) -> StatefulTransform:
    return TRANSFORMS[name]


def tensor_product(*bases: Array) -> Array:
    _refuse_width(math.prod(math.prod(basis.shape[1:]) for basis in bases))
    return patsy.te(*bases)


def _refuse_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise FormulaError(
            f"has a spline or polynomial of {columns:,} columns, over the limit of "
            f"{MAX_COLUMNS:,}. Lower its `df` or its degree."
        )


def _learn_moments(
    seen: Seen, center: bool = True, rescale: bool = True, ddof: int = 0
) -> TransformState:
    deviations = (np.sqrt(np.divide(s.squares, s.count - ddof)) for s in seen.spreads)
    return {
        "mean": [float(spread.mean) if center else 0.0 for spread in seen.spreads],
        "deviation": [float(deviation or 1) if rescale else 1.0 for deviation in deviations],
    }


def _standardize(x: Array, mean: list[float], deviation: list[float]) -> Array:
    return (x - mean) / deviation


def _learn_polynomial(seen: Seen, degree: int = 1, raw: bool = False) -> TransformState:
    """The Stieltjes recurrence of orthonormal polynomials, which R's `poly` gives too."""
    _refuse_width(degree)
    if degree < 1:
        raise ValueError("its degree is below 1")
    if raw:
        return {"degree": degree}
    x, alpha, beta = seen.values, [], [math.sqrt(len(seen.values))]
    if degree >= len(pd.unique(x)):
        raise ValueError("its degree must be below the number of distinct values")
    before, last = np.zeros_like(x), np.ones_like(x) / beta[0]
    for _ in range(degree):
        alpha.append(float(x @ last**2))
        following = (x - alpha[-1]) * last - beta[-1] * before
        beta.append(float(np.linalg.norm(following)))
        before, last = last, following / beta[-1]
    return {"degree": degree, "alpha": alpha, "beta": beta}


def _polynomial(x: Array, degree: int, alpha: Any = None, beta: Any = None) -> pd.DataFrame:
    if alpha is None:
        return pd.DataFrame({power: x**power for power in range(1, degree + 1)})
    basis = [np.zeros_like(x), np.ones_like(x) / beta[0]]
    for at in range(degree):
        basis.append(((x - alpha[at]) * basis[-1] - beta[at] * basis[-2]) / beta[at + 1])
    return pd.DataFrame(dict(enumerate(basis[2:], 1)))


# A spline's state is the arguments that leave patsy nothing to learn. It checks them, too.
def _learn_b_spline(
    seen: Seen,
    df: int | None = None,
    knots: Any = None,
    degree: int = 3,
    include_intercept: bool = False,
    lower_bound: float | None = None,
    upper_bound: float | None = None,
) -> TransformState:
    _refuse_width(df or np.size(knots) + degree)
    if knots is None and df is not None:
        knots = _quantiles(seen.values, df - degree - include_intercept)
    state = _with_bounds(seen, lower_bound, upper_bound, df=df, knots=knots)
    return state | {"degree": degree, "include_intercept": include_intercept}


def _learn_cubic_spline(
    spline: Callable[..., Array],
    seen: Seen,
    df: int | None = None,
    knots: Any = None,
    lower_bound: float | None = None,
    upper_bound: float | None = None,
    constraints: Any = None,
) -> TransformState:
    _refuse_width(df or np.size(knots) + 1)
    state = _with_bounds(seen, lower_bound, upper_bound, knots=knots)
    if knots is None and df is not None:
        x = np.unique(seen.values)
        lost = 0 if constraints is None else len(np.atleast_2d(constraints))
        inside = x[(x >= state["lower_bound"]) & (x <= state["upper_bound"])]
        state["knots"] = _quantiles(inside, df + lost - (1 if spline is patsy.cc else 2))
    if _is_centring(constraints):
        constraints = spline(seen.values, **state).mean(axis=0)
    return state | {"df": df, "constraints": _plain(constraints)}


def _learn_tensor(seen: Seen, constraints: Any = None) -> TransformState:
    means = [spread.mean for spread in seen.spreads]
    return {"constraints": _plain(means if _is_centring(constraints) else constraints)}


def _spline(spline: Callable[..., Array], x: Array, **state: Any) -> Array:
    low, high = state["lower_bound"], state["upper_bound"]
    # A B-spline has no value beyond its outer knots. patsy cannot take an empty input.
    defined = (x >= low) & (x <= high) if spline is patsy.bs else np.isfinite(x)
    basis = spline(np.append(np.where(defined, x, low), low), **state)[:-1]
    return np.where(defined[:, None], basis, np.nan)


def _with_bounds(seen: Seen, low: float | None, high: float | None, **more: Any) -> TransformState:
    if len(seen.spreads) > 1:
        raise ValueError("a spline takes one column")
    low = seen.spreads[0].low if low is None else low
    high = seen.spreads[0].high if high is None else high
    return {k: _plain(v) for k, v in dict(more, lower_bound=low, upper_bound=high).items()}


def _quantiles(x: Array, count: int) -> list[float]:
    return np.percentile(x, np.linspace(0, 100, max(count, 0) + 2)[1:-1]).tolist()


def _is_centring(constraints: Any) -> bool:
    return isinstance(constraints, str) and constraints == "center"


def _plain(value: Any) -> Any:
    return np.asarray(value).tolist()


TRANSFORMS = {
    transform.name: transform
    for transform in (
        StatefulTransform("center", partial(_learn_moments, rescale=False), _standardize),
        StatefulTransform("standardize", _learn_moments, _standardize),
        StatefulTransform("scale", _learn_moments, _standardize),
        StatefulTransform("poly", _learn_polynomial, _polynomial),
        StatefulTransform("bs", _learn_b_spline, partial(_spline, patsy.bs)),
        StatefulTransform("cr", partial(_learn_cubic_spline, patsy.cr), partial(_spline, patsy.cr)),
        StatefulTransform("cc", partial(_learn_cubic_spline, patsy.cc), partial(_spline, patsy.cc)),
        StatefulTransform("te", _learn_tensor, patsy.te, crosses=True),
    )
}
