"""The functions that every formula may use, and what is known of any function or method."""

import dis
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Flag, auto
from functools import partial
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd
import patsy

from regreport.formula.transforms import TRANSFORMS, StatefulTransform

Shift = Callable[[Any, int], Any]


@dataclass(frozen=True)
class Categorised:
    """What `C(...)` returns."""

    data: Any
    contrast: Any = None
    levels: Any = None


def identity(values: Any) -> Any:
    return values


def lag(values: Any, periods: int = 1, *, shift: Shift = pd.Series.shift) -> Any:
    """A formula supplies a `shift` that follows time."""
    return shift(_labelled(values), periods)


def diff(values: Any, periods: int = 1, *, shift: Shift = pd.Series.shift) -> Any:
    values = _labelled(values)
    values = values.astype(float) if pd.api.types.is_bool_dtype(values) else values
    return values - shift(values, periods)


def _labelled(values: Any) -> Any:
    return pd.DataFrame(values) if np.ndim(values) == 2 else pd.Series(values)


# Contrasts are patsy's, so that they mean what they mean in `smf.ols`.
VOCABULARY: dict[str, Any] = {
    "np": np,
    "pd": pd,
    "C": Categorised,
    "I": identity,
    "lag": lag,
    "diff": diff,
    **TRANSFORMS,
    **{name: getattr(np, name) for name in ("log", "log1p", "log2", "log10", "sqrt", "exp")},
    **{
        n: getattr(patsy, n)
        for n in ("Treatment", "Sum", "Helmert", "Diff", "Poly", "ContrastMatrix")
    },
}


class Trait(Flag):
    """What is known of a call. With none of the first three, only a trial can tell its reach."""

    ROW_WISE = auto()  # its value on a row comes from that row
    ACROSS_ROWS = auto()  # it comes from other rows too
    STATEFUL = auto()  # it comes from that row and from what was learned
    STATISTIC = auto()  # usually one number for all rows
    FOLLOWS_ORDER = auto()  # it looks along the rows: in the frame's order, unless it lags
    LAGS = auto()  # it follows time, within the entity
    ACCUMULATES = auto()  # its value rests on where the rows begin
    HANDLES_GAPS = auto()  # it decides for itself what a missing value means
    LOOKS_UP = auto()  # its arguments are tables or functions, not values for each row
    CATEGORISES = auto()


UNKNOWN = Trait(0)
_ALONG = Trait.ACROSS_ROWS | Trait.FOLLOWS_ORDER

# Methods of pandas' columns, and the functions of NumPy and pandas that go by the same names.
METHODS = {
    name: traits
    for traits, names in {
        Trait.ROW_WISE: "abs add astype between clip div mask mul pow round sub to_numpy where",
        Trait.ROW_WISE | Trait.LOOKS_UP: "apply isin map replace",
        Trait.ROW_WISE | Trait.HANDLES_GAPS: "combine_first fillna fmax fmin isfinite isinf isna "
        "isnan isnull nan_to_num notna notnull",
        Trait.STATISTIC: "max mean median min mode nanmax nanmean nanmedian nanmin nanstd "
        "percentile quantile std sum var",
        Trait.ACROSS_ROWS: "groupby qcut rank",
        _ALONG | Trait.ACCUMULATES: "cumcount cummax cummin cumprod cumsum",
        _ALONG: "diff ewm expanding pct_change rolling shift",
        _ALONG | Trait.HANDLES_GAPS: "bfill ffill interpolate",
    }.items()
    for name in names.split()
}
_FUNCTIONS = {
    id(getattr(library, name)): traits
    for name, traits in METHODS.items()
    for library in (np, pd)
    if name in vars(library)
} | {
    id(Categorised): Trait.ROW_WISE | Trait.CATEGORISES,
    id(identity): Trait.ROW_WISE,
    id(abs): Trait.ROW_WISE,
    id(lag): _ALONG | Trait.LAGS,
    id(diff): _ALONG | Trait.LAGS,
}


def traits_of(function: Any) -> Trait:
    """By what it is, whatever the formula calls it."""
    if id(function) in _FUNCTIONS:
        return _FUNCTIONS[id(function)]
    if isinstance(function, StatefulTransform):
        return Trait.STATEFUL
    if isinstance(function, np.ufunc) and function.signature is None:
        return Trait.ROW_WISE
    return Trait.HANDLES_GAPS if _looks_for_gaps(function, set()) else UNKNOWN


def _looks_for_gaps(function: Any, visited: set[int]) -> bool:
    """Whether the analyst's own code calls `fillna`, `isna` or the like, however deep down.

    Its result cannot tell: `v > 5` gives a value on a missing row, just as `v.fillna(0)` does.
    """
    if id(function) in _FUNCTIONS:
        return Trait.HANDLES_GAPS in _FUNCTIONS[id(function)]
    if id(function) in visited or not callable(function):
        return False
    visited.add(id(function))
    if isinstance(function, partial | np.vectorize):
        inner = function.func if isinstance(function, partial) else function.pyfunc
        return _looks_for_gaps(inner, visited)
    if not inspect.isroutine(function):
        function = type(function).__call__
    code = getattr(function, "__code__", None)
    if code is None or str(function.__module__).startswith(("numpy", "pandas", "scipy", "patsy")):
        return False
    steps = [step for step in _steps(code) if step.opcode in dis.hasname]
    outer = [function.__globals__.get(s.argval) for s in steps if s.opname == "LOAD_GLOBAL"]
    attributes = {step.argval for step in steps if step.opname != "LOAD_GLOBAL"}
    outer += inspect.getclosurevars(function).nonlocals.values()
    return (
        any(Trait.HANDLES_GAPS in METHODS.get(name, UNKNOWN) for name in attributes)
        or attributes >= {"replace", "nan"}
        or any(_looks_for_gaps(other, visited) for other in outer)
    )


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    for step in dis.get_instructions(code):
        yield from _steps(step.argval) if isinstance(step.argval, CodeType) else [step]
