"""What a stranger's expression may say. It is read before any name in it is looked up.

Only columns and single values flow through it. Lists, mappings, types and contrasts may stand
only as the settings of a call, which are written out, and so can be measured.
"""

import ast
import builtins
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from regreport.formula.names import Scope
from regreport.formula.syntax import as_python
from regreport.formula.transforms import TRANSFORMS
from regreport.formula.vocabulary import VOCABULARY
from regreport.limits import MAX_COLUMNS

_LONGEST = 10_000  # characters


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_OF_NUMPY = _words("clip max mean median min nan_to_num nanmean nanmedian nanstd round std where")
_OF_PANDAS = _words("Timedelta Timestamp cut isna isnull notna notnull to_datetime to_numeric")
_TYPES = (bool, float, int, str)
# By the name that a saved model knows each by.
FUNCTIONS: dict[str, Any] = {
    **{
        f"np.{name}": each
        for name, each in sorted(vars(np).items())
        if name in _OF_NUMPY or (isinstance(each, np.ufunc) and each.signature is None)
        if each is not np.left_shift
    },
    **{f"pd.{name}": getattr(pd, name) for name in sorted(_OF_PANDAS)},
    **{name: each for name, each in VOCABULARY.items() if name not in ("np", "pd")},
    **{each.__name__: each for each in (abs, round, *_TYPES)},
}
NAMES = {id(each): name for name, each in reversed(FUNCTIONS.items())}

_CONTRASTS = _words("ContrastMatrix Diff Helmert Poly Sum Treatment")
_BASES = _words("bs cc cr poly te")  # of several columns
_WITH_SETTINGS = _words("C diff lag np.round pd.cut round") | {*TRANSFORMS} - {"te"}
_METHODS = _words(
    "abs between clip fillna groupby isna isnull mask max mean median min notna notnull std var "
    "where"
)
_METHODS_WITH_SETTINGS = _words(
    "astype diff isin map pct_change quantile replace rolling round shift"
)
_ACCESSORS = {
    "dt": _words(
        "date day day_name day_of_week day_of_year dayofweek dayofyear days days_in_month hour "
        "is_leap_year is_month_end is_month_start is_quarter_end is_quarter_start is_year_end "
        "is_year_start minute month month_name quarter second total_seconds weekday year"
    ),
    "str": _words("endswith len lower startswith strip title upper"),
    "cat": _words("codes"),
}
_KEYWORDS = _words(
    "a_max a_min bins center closed constraints contrast days ddof decimals degree df fill_value "
    "format hours include_intercept include_lowest inclusive knots labels levels lower lower_bound "
    "min_periods nan omit other periods q raw reference rescale right scores upper upper_bound "
    "value weeks window"
)
_DTYPES = (*_TYPES, *_words("Int64 bool category float float64 int int64 str string"))
_ARITHMETIC: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_VARIES = object()  # what is not written out


class _RefusedError(Exception):
    def __init__(self, node: ast.AST) -> None:
        super().__init__(ast.unparse(node))


def refused_part(source: str, scope: Scope) -> str | None:
    """The first part of an expression that is outside the vocabulary, if any is."""
    if source in scope or source.isidentifier():
        return None
    if len(source) > _LONGEST:
        return source
    try:
        _Vetter(scope).check(ast.parse(as_python(source), mode="eval").body, may_be_basis=True)
    except _RefusedError as refused:
        return str(refused)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source
    return None


class _Vetter:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def check(self, node: ast.expr, *, may_be_basis: bool = False) -> None:
        """That it is a column, a single value, or an allowed operation on those."""
        if (value := self._value(node)) is not _VARIES:
            return _require(pd.api.types.is_scalar(value), node)
        operands: list[ast.expr] = []
        match node:
            case ast.Name(name):  # any other that is no column gets the usual error
                is_free = not (name in VOCABULARY or name in vars(builtins) or name[0] == "_")
                _require(name in self._scope or is_free, node)
            case ast.Attribute() if ast.unparse(node) in self._scope:
                pass
            case ast.Attribute(ast.Attribute(x, accessor), name) if name in _ACCESSORS.get(
                accessor, ()
            ):
                operands = [self._receiver(x)]
            case ast.Subscript(ast.Attribute(x, "str"), ast.Slice() | ast.Constant() as part):
                _require(self._value(node.value) is _VARIES, node)
                for end in ast.iter_child_nodes(part):
                    self._setting(end)
                operands = [self._receiver(x)]
            case ast.UnaryOp(_, operand):
                operands = [operand]
            case ast.BinOp(left, sign, right) if not isinstance(sign, ast.LShift | ast.MatMult):
                operands = [left, right]
            case ast.Compare(left, _, others):
                operands = [left, *others]
            case ast.Call(ast.Name("Q"), [name_of_column], []):
                _require(isinstance(name_of_column, ast.Name | ast.Constant), node)
                self._setting(name_of_column)
            case ast.Call(_, _, keywords) if all(k.arg in _KEYWORDS for k in keywords):
                self._call(node, may_be_basis)
            case _:
                raise _RefusedError(node)
        for operand in operands:
            self.check(operand)

    def _call(self, call: ast.Call, may_be_basis: bool) -> None:
        named = [keyword.value for keyword in call.keywords]
        if name := self._function(call.func):
            _require(FUNCTIONS[name] not in _TYPES and (may_be_basis or name not in _BASES), call)
            is_set = name in _WITH_SETTINGS
            for operand in call.args[:1] if is_set else call.args:
                self.check(operand, may_be_basis=name == "te")
            if is_set or name == "te":
                return self._settings(name, call, call.args[1:] if is_set else [])
            operands = named
        else:
            match call.func:
                case ast.Attribute(ast.Attribute(_, accessor), name) if accessor in _ACCESSORS:
                    self.check(call.func)
                    return self._settings(name, call, call.args)
                case ast.Attribute(ast.Call(ast.Attribute(_, "rolling")) as x, "sum"):
                    operands = [x, *call.args, *named]
                case ast.Attribute(x, name) if name in _METHODS:
                    operands = [self._receiver(x), *call.args, *named]
                case ast.Attribute(x, name) if name in _METHODS_WITH_SETTINGS:
                    self._settings(name, call, call.args)
                    operands = [self._receiver(x)]
                case _:
                    raise _RefusedError(call.func)
        for operand in operands:
            self.check(operand)

    def _settings(self, name: str, call: ast.Call, unnamed: list[ast.expr]) -> None:
        """That they are written out, and ask for no more work than a formula would."""
        given = [self._setting(node) for node in unnamed]
        named = {keyword.arg: self._setting(keyword.value) for keyword in call.keywords}
        values, first = [*given, *named.values()], next(iter(given), None)
        sizes = [named.get(key) for key in ("decimals", "degree", "df")]
        if name in _BASES or name.endswith("round"):
            sizes += given[:1]
        is_sound = all(abs(size) <= MAX_COLUMNS for size in sizes if isinstance(size, int | float))
        match name:
            case "astype":
                is_sound = isinstance(first, str | type) and first in _DTYPES
            case "map":
                is_sound = isinstance(first, dict | pd.Series) or any(first is t for t in _TYPES)
            case "replace":  # on one text, it could multiply that
                is_sound = not any(isinstance(value, str | bytes) for value in values)
            case "pd.cut":
                is_sound = pd.api.types.is_list_like(named.get("bins", first))
            case "rolling":
                is_sound = len(given) < 4
        _require(
            is_sound and (name in ("C", "astype", "map") or not any(map(callable, values))), call
        )

    def _setting(self, node: Any) -> Any:
        _require((value := self._value(node)) is not _VARIES, node)
        return value

    def _receiver(self, node: ast.expr) -> ast.expr:
        _require(getattr(node, "id", "") not in ("np", "pd"), node)
        return node

    def _function(self, node: ast.expr) -> str | None:
        """Its name among `FUNCTIONS`, whatever the formula calls it."""
        if isinstance(node, ast.Name):
            try:
                return NAMES.get(id(self._scope.constant(node.id, is_called=True)))
            except KeyError:
                return None
        text = ast.unparse(node)
        return NAMES.get(id(self._scope.context.get(text, FUNCTIONS.get(text))))

    def _value(self, node: ast.expr) -> Any:
        """What is written out or stored. Arithmetic is done in floats, which cannot run away."""
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name) if name in self._scope:
                return _VARIES
            case ast.Name() | ast.Attribute() | ast.Subscript():
                text = ast.unparse(node)
                return self._scope.context.get(text, FUNCTIONS.get(text, _VARIES))
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return [self._data(item) for item in items]
            case ast.Dict(keys, items):
                return dict(enumerate(map(self._data, [*(key or node for key in keys), *items])))
            case ast.UnaryOp(sign, operand):
                return self._folded(node, sign, [operand])
            case ast.BinOp(left, sign, right):
                return self._folded(node, sign, [left, right])
            case ast.Call(function, arguments, keywords) if self._function(function) in _CONTRASTS:
                return [self._data(each) for each in (*arguments, *(k.value for k in keywords))]
            case ast.Call(function, [ast.Constant()], []) if (
                self._function(function) == "pd.Timestamp"
            ):
                return pd.NaT
        return _VARIES

    def _data(self, node: ast.expr) -> Any:
        _require(not callable(value := self._setting(node)), node)
        return value

    def _folded(self, node: ast.expr, sign: ast.AST, operands: list[ast.expr]) -> Any:
        values = [self._value(operand) for operand in operands]
        if not (type(sign) in _ARITHMETIC and all(isinstance(v, int | float) for v in values)):
            return _VARIES
        try:
            return _ARITHMETIC[type(sign)](*map(float, values))
        except (ArithmeticError, ValueError):
            raise _RefusedError(node) from None


def _require(is_allowed: bool, node: ast.AST) -> None:
    if not is_allowed:
        raise _RefusedError(node)
