"""How many rows back an expression reads each of its columns, from its syntax tree."""

import ast
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from numbers import Real

from regreport.formula.expression import Expression
from regreport.formula.vocabulary import METHODS, UNKNOWN, Trait, lag, traits_of
from regreport.limits import MAX_LAG
from regreport.sums import add

# By name, the shortest lag at which it is read: 0 is the row itself, and less is a lead.
Lags = dict[str, float]
AllLags = dict[str, frozenset[float]]
WHOLE_GROUP = -math.inf

_WINDOWS = ("rolling", "expanding", "ewm")
_ALL_BEFORE = MAX_LAG + 1


def shortest_lags(expression: Expression, *, is_row_wise: bool) -> Lags:
    """An unknown function could be a lag, so its inputs count only if the whole `is_row_wise`."""
    return {name: min(lags) for name, lags in _lags(expression, is_row_wise).items()}


def all_lags(expressions: Iterable[Expression]) -> AllLags:
    """Every lag at which they read each column. One above `MAX_LAG` stands for all beyond it."""
    return reduce(add, (_lags(expression, True) for expression in expressions), {})


def _lags(expression: Expression, is_row_wise: bool) -> AllLags:
    names = {f"_column{at}": {c: frozenset([0.0])} for at, c in enumerate(expression.columns)}
    if expression.is_column:
        return names["_column0"]
    return _Reader(expression.constants, is_row_wise, names).read(expression.tree())


@dataclass(frozen=True)
class _Reader:
    constants: Mapping[str, object]
    is_row_wise: bool
    names: Mapping[str, AllLags] = field(default_factory=dict)

    def read(self, node: ast.AST) -> AllLags:
        match node:
            case ast.Name(name):
                return self.names.get(name, {})
            case ast.Call(ast.Attribute(receiver, method)):
                return self._method(node, receiver, method)
            case ast.Call(ast.Name(name)):
                return self._function(node, self.constants.get(name))
        return self._all(ast.iter_child_nodes(node))

    def _all(self, nodes: Iterable[ast.AST]) -> AllLags:
        return reduce(add, map(self.read, nodes), {})

    def _function(self, call: ast.Call, function: object) -> AllLags:
        lags, traits = self._all([*call.args, *call.keywords]), traits_of(function)
        if Trait.LAGS in traits:
            operation = "lag" if function is lag else "diff"
            return _moved(lags, operation, self._argument(call, 1, "periods", 1))
        is_known = traits & (Trait.ROW_WISE | Trait.STATEFUL | Trait.ACROSS_ROWS)
        is_constant = Trait.STATISTIC in traits and not call.keywords
        return lags if is_known or (self.is_row_wise and not is_constant) else {}

    def _method(self, call: ast.Call, receiver: ast.expr, method: str) -> AllLags:
        lags, before = self.read(receiver), getattr(getattr(receiver, "func", None), "attr", "")
        match method, call.args:
            case "groupby", _:  # its keys only say which rows belong together
                return lags
            case "transform" | "agg", [ast.Constant(str(name)), *rest]:
                return self._method(ast.Call(call.func, rest, call.keywords), receiver, name)
            case "transform" | "apply" | "pipe", [ast.Lambda(ast.arguments(args=[x]), body)]:
                inner = replace(self, names={**self.names, x.arg: lags}).read(body)
                return inner or _later(lags, [WHOLE_GROUP if before == "groupby" else 0])
            case "transform" | "apply" | "pipe", [ast.Name() as function, *rest] if not (
                before in _WINDOWS or Trait.STATISTIC in traits_of(self.constants.get(function.id))
            ):
                return self.read(ast.Call(function, [receiver, *rest], call.keywords))
            case "shift" | "diff" | "pct_change", _:
                return _moved(lags, method, self._argument(call, 0, "periods", 1))
            case "rolling", _:
                return _later(lags, self._window(call))
        is_summary = Trait.STATISTIC in METHODS.get(method, UNKNOWN)
        if before == "groupby" and (is_summary or method in ("transform", "agg", "apply", "last")):
            return _later(lags, [WHOLE_GROUP])
        if is_summary and before not in _WINDOWS and not (call.keywords and self.is_row_wise):
            return {}  # one number for all rows
        lags = self._all([receiver, *call.args, *call.keywords])
        is_along = Trait.FOLLOWS_ORDER in METHODS.get(method, UNKNOWN)  # as `ewm` and `ffill` are
        return _later(lags, [0, _ALL_BEFORE]) if is_along else lags

    def _window(self, call: ast.Call) -> list[float]:
        """The lags that a call of `rolling` covers."""
        settings = {k.arg: getattr(k.value, "value", None) for k in call.keywords}
        first: float = 1 if settings.get("closed") in ("left", "neither") else 0
        if settings.get("center"):
            first -= (self._argument(call, 0, "window", 3) - 1) // 2
        window = self._argument(call, 0, "window", math.inf)
        steps = range(int(window) + 1) if 0 < window <= MAX_LAG else [0, 2 * _ALL_BEFORE]
        is_closed = settings.get("closed") == "both"
        return [first + step for step in steps if step != window or is_closed]

    def _argument(self, call: ast.Call, at: int, name: str, default: float) -> float:
        for node in [*call.args[at : at + 1], *(k.value for k in call.keywords if k.arg == name)]:
            used = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            if used <= self.constants.keys():  # so it has no column, and has been run before
                value = eval(ast.unparse(node), dict(self.constants))
                return float(value) if isinstance(value, Real) else default
        return default


def _moved(lags: AllLags, operation: str, periods: float) -> AllLags:
    """A difference reads the row itself as well."""
    return _later(lags, [periods] if operation in ("lag", "shift") else [0, periods])


def _later(lags: AllLags, periods: Collection[float]) -> AllLags:
    def sums(own: frozenset[float]) -> frozenset[float]:
        if len(own) * len(periods) > 10 * MAX_LAG:
            return frozenset([min(own) + min(periods), _ALL_BEFORE])
        return frozenset(min(back + more, _ALL_BEFORE) for back in own for more in periods)

    return {name: sums(own) for name, own in lags.items()}
