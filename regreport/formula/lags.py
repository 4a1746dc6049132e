"""How many rows back an expression reads each of its columns, from its syntax tree."""

import ast
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real

from regreport.formula.expression import Expression
from regreport.formula.vocabulary import METHODS, UNKNOWN, VOCABULARY, Trait, traits_of

# By name, the shortest lag at which it is read: 0 is the row itself, and less is a lead.
Lags = dict[str, float]
WHOLE_GROUP = -math.inf

_WINDOWS = ("rolling", "expanding", "ewm")


def shortest_lags(expression: Expression, *, is_row_wise: bool) -> Lags:
    """An unknown function could be a lag, so its inputs count only if the whole `is_row_wise`."""
    if expression.is_column:
        return {expression.columns[0]: 0}
    names: dict[str, Lags] = {f"_column{at}": {c: 0} for at, c in enumerate(expression.columns)}
    return _Reader(expression.constants, is_row_wise, names).read(expression.tree())


@dataclass(frozen=True)
class _Reader:
    constants: Mapping[str, object]
    is_row_wise: bool
    names: Mapping[str, Lags] = field(default_factory=dict)

    def read(self, node: ast.AST) -> Lags:
        match node:
            case ast.Name(name):
                return self.names.get(name, {})
            case ast.Call(ast.Attribute(receiver, method)):
                return self._method(node, receiver, method)
            case ast.Call(ast.Name(name)):
                return self._function(node, self.constants.get(name))
        return self._all(ast.iter_child_nodes(node))

    def _all(self, nodes: Iterable[ast.AST]) -> Lags:
        lags: Lags = {}
        for node in nodes:
            lags |= {name: min(k, lags.get(name, k)) for name, k in self.read(node).items()}
        return lags

    def _function(self, call: ast.Call, function: object) -> Lags:
        lags, traits = self._all([*call.args, *call.keywords]), traits_of(function)
        for name in "lag", "diff":
            if function is VOCABULARY.get(name, ...):
                return _moved(lags, name, self._argument(call, 1, ("periods", "k"), 1))
        is_known = traits & (Trait.ROW_WISE | Trait.STATEFUL | Trait.ACROSS_ROWS)
        is_constant = Trait.STATISTIC in traits and not call.keywords
        return lags if is_known or (self.is_row_wise and not is_constant) else {}

    def _method(self, call: ast.Call, receiver: ast.expr, method: str) -> Lags:
        lags, before = self.read(receiver), getattr(getattr(receiver, "func", None), "attr", "")
        match method, call.args:
            case "groupby", _:  # its keys only say which rows belong together
                return lags
            case "transform" | "agg", [ast.Constant(str(name)), *rest]:
                return self._method(ast.Call(call.func, rest, call.keywords), receiver, name)
            case "transform" | "apply" | "pipe", [ast.Lambda(ast.arguments(args=[x]), body)]:
                inner = replace(self, names={**self.names, x.arg: lags}).read(body)
                return inner or _later(lags, WHOLE_GROUP if before == "groupby" else 0)
            case "transform" | "apply" | "pipe", [ast.Name() as function, *rest] if not (
                before in _WINDOWS or Trait.STATISTIC in traits_of(self.constants.get(function.id))
            ):
                return self.read(ast.Call(function, [receiver, *rest], call.keywords))
            case "shift" | "diff" | "pct_change", _:
                return _moved(lags, method, self._argument(call, 0, ("periods",), 1))
            case "rolling", _:
                settings = {k.arg: getattr(k.value, "value", None) for k in call.keywords}
                ahead = (self._argument(call, 0, ("window",), 3) - 1) // 2
                is_open = settings.get("closed") in ("left", "neither")
                return _later(lags, is_open - (ahead if settings.get("center") else 0))
        is_summary = Trait.STATISTIC in METHODS.get(method, UNKNOWN)
        if before == "groupby" and (is_summary or method in ("transform", "agg", "apply", "last")):
            return _later(lags, WHOLE_GROUP)
        if is_summary and before not in _WINDOWS and not (call.keywords and self.is_row_wise):
            return {}  # one number for all rows
        return self._all([receiver, *call.args, *call.keywords])

    def _argument(self, call: ast.Call, at: int, names: tuple[str, ...], default: float) -> float:
        for node in [*call.args[at : at + 1], *(k.value for k in call.keywords if k.arg in names)]:
            used = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            if used <= self.constants.keys():  # so it has no column, and has been run before
                value = eval(ast.unparse(node), dict(self.constants))
                return float(value) if isinstance(value, Real) else default
        return default


def _moved(lags: Lags, operation: str, periods: float) -> Lags:
    """A difference reads the row itself as well."""
    return _later(lags, periods if operation in ("lag", "shift") else min(periods, 0))


def _later(lags: Lags, periods: float) -> Lags:
    return {name: lag + periods for name, lag in lags.items()}
