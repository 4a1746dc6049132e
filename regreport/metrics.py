"""The R² algebra, on plain numbers."""

import math
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from regreport.errors import RegreportError


class SumsOfSquares(NamedTuple):
    residual: float
    total: float


def sums_of_squares(y: ArrayLike, predicted: ArrayLike) -> SumsOfSquares:
    """The squared errors of `predicted`, and those of the mean of `y`, each summed."""
    actual, fitted = _vector("y", y), _vector("predicted", predicted)
    if len(actual) != len(fitted):
        raise RegreportError(
            f"`y` has {len(actual)} values and `predicted` has {len(fitted)}. "
            "Give one prediction for each value."
        )
    shifted = actual - actual[0]  # so that a constant gives exactly zero
    return SumsOfSquares(
        math.fsum((actual - fitted) ** 2), math.fsum((shifted - shifted.mean()) ** 2)
    )


def r_squared(y: ArrayLike, predicted: ArrayLike) -> float:
    """`1 - SSres/SStot`, about the mean. Negative when the mean predicts better."""
    residual, total = sums_of_squares(y, predicted)
    if total == 0:
        raise RegreportError("R² is undefined because `y` is constant. Give values that vary.")
    return 1 - residual / total


def adjusted_r_squared(r2: float, n: int, p: int) -> float:
    """R² adjusted for `p` predictors, besides the intercept, fitted to `n` rows."""
    _check_fit(r2, n)
    _check_count("p", p, least=0)
    if p > n - 2:
        raise RegreportError(
            f"Adjusted R² is undefined: {p} predictors and an intercept leave {n} rows no "
            f"residual degrees of freedom. Use at most {n - 2} predictors, or more rows."
        )
    return adjust(r2, n - 1, n - p - 1)


def penalty_gap(r2: float, n: int, p: int) -> float:
    """How far adjusted R² lies below R²."""
    return r2 - adjusted_r_squared(r2, n, p)


def max_predictors(r2: float, n: int) -> int:
    """The largest number of predictors at which adjusted R² is still above zero."""
    _check_fit(r2, n)
    if r2 <= 0:
        raise RegreportError(
            f"At an R² of {r2}, adjusted R² is never above zero. Give a positive `r2`."
        )
    # Above zero means p < r2 (n - 1). The margin undoes rounding in a product that is whole.
    return math.ceil(r2 * (n - 1) * (1 - 1e-14)) - 1


def adjust(r2: float, df_total: float, df_resid: float) -> float:
    """The adjustment for any degrees of freedom; NaN where none are left."""
    return 1 - (1 - r2) * df_total / df_resid if df_resid > 0 else math.nan


def _vector(name: str, values: ArrayLike) -> NDArray[np.float64]:
    try:
        vector = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise RegreportError(f"`{name}` must hold numbers only. Convert it first.") from None
    if vector.ndim != 1 or not vector.size:
        raise RegreportError(f"`{name}` must be a flat sequence of at least one number.")
    if not np.isfinite(vector).all():
        raise RegreportError(f"`{name}` has missing or infinite values. Drop those rows first.")
    return vector


def _check_fit(r2: float, n: int) -> None:
    if not (isinstance(r2, Real) and -math.inf < r2 <= 1):
        raise RegreportError(f"`r2` is {r2!r}. It must be a number no greater than 1.")
    _check_count("n", n, least=2)


def _check_count(name: str, count: float, least: int) -> None:
    if not (isinstance(count, Real) and count >= least and float(count).is_integer()):
        raise RegreportError(f"`{name}` is {count!r}. It must be a whole number from {least} up.")
