"""Reading `offset + slope * kind(column)` from an expression's syntax tree."""

import ast
import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from regreport.formula.vocabulary import identity

CurveKind = Literal["linear", "log", "log1p", "sqrt"]
CURVES: dict[CurveKind, np.ufunc] = {
    "linear": np.positive,
    "log": np.log,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
}
_LOG_OF_BASE = {id(np.log): 1.0, id(np.log2): math.log(2), id(np.log10): math.log(10)}


class Curve(NamedTuple):
    """`offset + slope * kind(column)`, where `log` is the natural logarithm."""

    kind: CurveKind = "linear"
    offset: float = 0.0
    slope: float = 1.0


class _NoCurveError(ValueError):
    pass


def read_curve(
    tree: ast.expr, constants: Mapping[str, Any], learned: Mapping[str, Any]
) -> Curve | None:
    """With what was `learned` at the fit, `center(y)` and `y / y.mean()` are curves too."""

    def read(node: ast.expr) -> Curve:
        state = learned.get(ast.unparse(node)) if learned else None
        match node:
            case ast.Name("_column0"):
                return Curve()
            case ast.Name(name):
                return _constant(constants.get(name))
            case ast.Constant(value):
                return _constant(value)
            case ast.UnaryOp(ast.USub(), operand):
                return _times(read(operand), -1)
            case ast.BinOp(left, operator, right):
                return _combined(read(left), operator, read(right))
            case ast.Call(_, [x, *_]) if isinstance(state, dict) and "deviation" in state:
                return _times(_plus(read(x), -state["mean"][0]), 1 / state["deviation"][0])
            case ast.Call(ast.Name(name), [x], []) if state is None:
                return _applied(constants.get(name), read(x))
        return _constant(state)

    try:
        curve = read(tree)
    except (ValueError, ArithmeticError):
        return None
    return curve if curve.slope and math.isfinite(curve.offset + curve.slope) else None


def _constant(value: Any) -> Curve:
    if not isinstance(value, Real):
        raise _NoCurveError
    return Curve("linear", float(value), 0.0)


def _plus(curve: Curve, amount: float) -> Curve:
    return curve._replace(offset=curve.offset + amount)


def _times(curve: Curve, factor: float) -> Curve:
    return Curve(curve.kind, curve.offset * factor, curve.slope * factor)


def _combined(left: Curve, operator: ast.operator, right: Curve) -> Curve:
    if not left.slope and isinstance(operator, ast.Add | ast.Mult):
        left, right = right, left
    match operator:
        case ast.Sub():
            return _combined(left, ast.Add(), _times(right, -1))
        case ast.Add() if not right.slope or left.kind == right.kind:
            return Curve(left.kind, left.offset + right.offset, left.slope + right.slope)
        case ast.Mult() if not right.slope:
            return _times(left, right.offset)
        case ast.Div() if not right.slope:
            return _times(left, 1 / right.offset)
        case ast.Pow() if not (left.slope or right.slope):
            return _constant(math.pow(left.offset, right.offset))
        case ast.Pow() if right == _constant(0.5):
            return _applied(np.sqrt, left)
    raise _NoCurveError


def _applied(function: Any, inner: Curve) -> Curve:
    if function is identity:
        return inner
    if function is np.log1p:
        function, inner = np.log, _plus(inner, 1)
    kind, offset, slope = inner
    if function is np.sqrt and kind == "linear" and not (offset and slope):
        return Curve("sqrt" if slope else kind, math.sqrt(offset), math.sqrt(slope))
    if id(function) not in _LOG_OF_BASE or kind != "linear" or (slope and offset not in (0, slope)):
        raise _NoCurveError
    natural = Curve("log1p" if offset else "log", math.log(slope or offset))
    return _times(natural if slope else _constant(natural.offset), 1 / _LOG_OF_BASE[id(function)])
