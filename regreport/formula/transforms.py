"""The functions that every formula may use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
import patsy
from formulaic.transforms import poly
from patsy.mgcv_cubic_splines import CC, CR
from patsy.splines import BS

from regreport.arrays import Array
from regreport.sums import Spread


@dataclass(frozen=True)
class Categorised:
    """What `C(...)` returns."""

    data: Any
    contrast: Any = None
    levels: Any = None


@dataclass(frozen=True)
class TransformState:
    """What a transform has seen of its input. Partitions can pool only the summary."""

    summary: Spread
    values: Array

    def pooled(self) -> Self:
        return replace(self, values=np.array([self.summary.low, self.summary.high]))

    def __add__(self, other: Self) -> Self:
        return replace(self, summary=self.summary + other.summary).pooled()


def _always(settings: Mapping[Any, str]) -> bool:
    return True


def _is_raw(settings: Mapping[Any, str]) -> bool:
    return settings.get("raw") == "True"


def _has_knots(settings: Mapping[Any, str]) -> bool:
    return "knots" in settings and "constraints" not in settings


@dataclass(frozen=True)
class StatefulTransform:
    """A transform that learns from the fitted rows, and treats new rows the same way."""

    apply: Callable[..., Any]
    # Whether, with these keyword arguments as written, a summary of the rows is enough.
    can_pool: Callable[[Mapping[Any, str]], bool] = _always


def _standardize(
    state: TransformState, x: Array, center: bool = True, rescale: bool = True, ddof: int = 0
) -> Array:
    seen = state.summary
    spread = np.sqrt(np.divide(seen.squares, seen.count - ddof)) if rescale else 1
    return (x - seen.mean if center else x) / (spread or 1)


def _polynomial(
    state: TransformState, x: Array, degree: int = 1, raw: bool = False
) -> pd.DataFrame:
    coefficients: dict[str, Any] = {}
    poly(state.values, degree, raw=raw, _state=coefficients)
    basis = np.array(poly(x, degree, raw=raw, _state=coefficients))
    return pd.DataFrame(basis, columns=range(1, degree + 1))


def _spline(kind: Any, state: TransformState, x: Array, *args: Any, **settings: Any) -> Array:
    spline, defined = kind(), np.isfinite(x)
    spline.memorize_chunk(state.values, *args, **settings)
    spline.memorize_finish()
    if kind is BS:  # it has no value beyond its outer knots
        defined &= x >= settings.get("lower_bound", state.summary.low)
        defined &= x <= settings.get("upper_bound", state.summary.high)
    basis = spline.transform(np.where(defined, x, state.summary.mean), *args, **settings)
    return np.where(defined[:, None], basis, np.nan)


def _identity(values: Any) -> Any:
    return values


def _lag(values: Any, periods: int = 1) -> pd.Series:
    return pd.Series(values).shift(periods)


# Contrasts and splines are patsy's, so that they mean what they mean in `smf.ols`.
VOCABULARY: dict[str, Any] = {
    "np": np,
    "pd": pd,
    "C": Categorised,
    "I": _identity,
    "lag": _lag,
    "center": StatefulTransform(partial(_standardize, rescale=False)),
    "standardize": StatefulTransform(_standardize),
    "scale": StatefulTransform(_standardize),
    "poly": StatefulTransform(_polynomial, _is_raw),
    "bs": StatefulTransform(partial(_spline, BS), _has_knots),
    "cr": StatefulTransform(partial(_spline, CR), _has_knots),
    "cc": StatefulTransform(partial(_spline, CC), _has_knots),
    **{name: getattr(np, name) for name in ("log", "log1p", "log2", "log10", "sqrt", "exp")},
    **{
        name: getattr(patsy, name)
        for name in ("te", "Treatment", "Sum", "Helmert", "Diff", "Poly", "ContrastMatrix")
    },
}

# Functions and methods that decide for themselves what a missing value means.
HANDLES_GAPS = {"fillna", "isna", "notna", "isnull", "notnull", "isnan", "isfinite", "isinf"}
HANDLES_GAPS |= {"nan_to_num", "combine_first", "fmax", "fmin", "ffill", "bfill", "interpolate"}

# Those that look along the rows, in the frame's order.
FOLLOWS_ORDER = {"shift", "lag", "diff", "pct_change", "rolling", "expanding", "ewm"}
FOLLOWS_ORDER |= {"ffill", "bfill", "interpolate"}

# Those whose value on a row need not come from that row.
USES_OTHER_ROWS = {"mean", "median", "sum", "min", "max", "std", "var", "quantile", "mode"}
USES_OTHER_ROWS |= {"nanmean", "nanmedian", "nanmin", "nanmax", "nanstd", "groupby", "rank", "qcut"}
USES_OTHER_ROWS |= {"cumsum", "cumprod", "cummin", "cummax", "cumcount", *FOLLOWS_ORDER}
