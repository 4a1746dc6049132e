"""A saved model's expressions, read again from their text, with what each had learned."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from regreport.formula.expression import Expression
from regreport.formula.names import Scope
from regreport.formula.parsing import Term
from regreport.formula.transforms import StatefulTransform
from regreport.frame.evaluation import Learned
from regreport.frame.summary import FactorInfo, Levels
from regreport.result.stored.entries import Entry

Factors = Sequence[tuple[Expression, FactorInfo]]

_HIGHEST_DEGREE = 19  # of a B-spline, beyond which SciPy has no room
_BOUNDS = {"df", "knots", "lower_bound", "upper_bound"}
_STATES = {
    **{name: [{"mean", "deviation"}] for name in ("center", "scale", "standardize")},
    **{name: [{*_BOUNDS, "constraints"}] for name in ("cc", "cr")},
    "bs": [{*_BOUNDS, "degree", "include_intercept"}],
    "poly": [{"degree"}, {"degree", "alpha", "beta"}],
    "te": [{"constraints"}],
}


def read_factor(entry: Entry, scope: Scope, is_trusted: bool) -> tuple[Expression, FactorInfo]:
    columns, source = entry["columns"].texts(scope.columns), entry["expression"]
    entry["columns"].require(columns)
    factor = scope.expression(source.text()) if source else Expression.of_column(columns[0])
    entry["columns"].require(factor.columns == columns)
    factor = replace(factor, label=entry["label"].text(), is_guarded=not is_trusted)

    suffixes, levels = entry["suffixes"].texts(), None
    if own := entry["levels"]:
        values = own["values"].levels()
        sizes = own["rows"].wholes(len(values), low=1).tolist()
        levels = Levels(dict(zip(values, sizes, strict=True)), values, False, None)
    entry["suffixes"].require(bool(suffixes) != bool(levels))
    learned = _learned(entry["learned"], factor, np.inf if is_trusted else len(suffixes) or 1)
    for name, own in entry["categories"].named().items():
        own.require(name in columns)
        dtype = {"categories": own["levels"].levels(), "ordered": own["ordered"].flag()}
        learned[f"_column{columns.index(name)}"] = dtype
    uses_other_rows = entry["uses_other_rows"].flag()
    return factor, FactorInfo(suffixes, levels, learned, uses_other_rows, np.ones(0))


def read_term(entry: Entry, factors: Factors) -> Term:
    return tuple(each.one_of(factors)[0] for each in entry["factors"].each())


def _learned(entry: Entry, factor: Expression, width: float) -> Learned:
    """No transform may be left to learn from the new rows."""
    keys, learned = factor.learners(), {}
    transforms = {key: found for key in keys if (found := _transform(key, factor))}
    for item in entry.each():
        if (key := item["call"].one_of(keys)) in transforms:
            learned[key] = _state(item["state"], transforms[key].name, width)
        else:
            learned[key] = item["value"].value()
            item.require(pd.api.types.is_scalar(learned[key]))
    entry.require(transforms.keys() <= learned.keys() or not factor.is_guarded)
    return learned


def _transform(call: str, factor: Expression) -> StatefulTransform | None:
    match ast.parse(call, mode="eval").body:
        case ast.Call(ast.Name(name)):
            function = factor.constants.get(name)
            return function if isinstance(function, StatefulTransform) else None
    return None


def _state(entry: Entry, transform: str, width: float) -> dict[str, Any]:
    """It may ask for no more columns than the factor has, and its constraints take away."""
    parts = entry.named()
    entry.require(set(parts) in _STATES[transform])
    constraints = parts.get("constraints")
    lost = len(constraints.each()) if constraints else 0
    most = int(min(width + lost + 2, 2**31))
    degree = min(most, _HIGHEST_DEGREE) if transform == "bs" else most
    readers: dict[str, Callable[[Entry], Any]] = {
        "df": lambda part: part.whole(1, most) if part else None,
        "degree": lambda part: part.whole(0, degree),
        "include_intercept": lambda part: bool(part.value()),
        "lower_bound": Entry.number,
        "upper_bound": Entry.number,
        "constraints": _constraints,
    }
    state = {key: readers.get(key, _list)(part) for key, part in parts.items()}
    entry.require(len(state.get("knots") or ()) <= most)
    return state


def _list(entry: Entry) -> list[float] | None:
    return entry.numbers(None).tolist() if entry else None


def _constraints(entry: Entry) -> list[Any] | None:
    is_table = entry and any(isinstance(row.raw, list) for row in entry.each())
    return entry.numbers(None, None).tolist() if is_table else _list(entry)
