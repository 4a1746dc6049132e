"""Checks on a stranger's arithmetic as it runs, where only the values can show its cost."""

import ast
import operator
from typing import Any

import numpy as np
import pandas as pd

_OPERATORS = {"Mult": operator.mul, "Mod": operator.mod, "Pow": operator.pow}
# What can repeat text, pad it, or give Python's own integers any number of digits.
_IN_FLOATS: dict[Any, np.ufunc] = {
    **{each: each for each in (np.multiply, np.remainder, np.power, np.square)},
    operator.mul: np.multiply,
    operator.mod: np.remainder,
    operator.pow: np.power,
}
_NUMBERS = ("integer", "integer-na", "floating", "mixed-integer-float", "boolean", "empty")


class Guarding(ast.NodeTransformer):
    """Sends those operators, and every call of a function, through `guarded`."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if (name := type(node.op).__name__) not in _OPERATORS:
            return node
        return _through_guard([ast.Constant(name), node.left, node.right], [])

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        is_function = isinstance(node.func, ast.Name)
        return _through_guard([node.func, *node.args], node.keywords) if is_function else node


def _through_guard(arguments: list[ast.expr], keywords: list[ast.keyword]) -> ast.Call:
    return ast.Call(ast.Name("_guarded", ast.Load()), arguments, keywords)


def guarded(function: Any, /, *operands: Any, **named: Any) -> Any:
    """The call, once a trial in floats shows that its result is of a sane size."""
    function = _OPERATORS.get(function, function)
    if in_floats := _IN_FLOATS.get(function):
        arrays = [np.asarray(each) for each in operands if not isinstance(each, pd.Timedelta)]
        objects = [array.ravel() for array in arrays if array.dtype.kind in "OSTU"]
        if not all(pd.api.types.infer_dtype(array) in _NUMBERS for array in objects):
            raise ValueError("it does arithmetic on what is not a number")
        if objects or all(isinstance(each, int) for each in operands):
            floats = (np.where(pd.isna(array), np.nan, array).astype(float) for array in arrays)
            if np.isinf(in_floats(*floats)).any():
                raise ValueError("its numbers grow too large")
    return function(*operands, **named)
