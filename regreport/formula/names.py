"""What each name in a formula stands for."""

import ast
import builtins
import re
import unicodedata
from collections import ChainMap, Counter
from collections.abc import Mapping, Sequence
from copy import deepcopy
from types import ModuleType
from typing import Any

import pandas as pd
from patsy import EvalFactor

from regreport.errors import FormulaError, suggestion
from regreport.formula.expression import Expression
from regreport.formula.syntax import as_python
from regreport.formula.vocabulary import METHODS, UNKNOWN, VOCABULARY, Trait, traits_of

_FROM_ELSEWHERE = {"factor": "C", "ln": "log", "ns": "cr"}


class Scope:
    """The names that formulas can see: the columns, the caller's names and our vocabulary."""

    def __init__(
        self,
        columns: Sequence[str],
        context: Mapping[str, Any],
        rows: int | None,
        index_names: Sequence[object] = (),
    ) -> None:
        self.columns, self.rows = columns, rows
        self.context, self._index_names = context, index_names
        self._counts = Counter(columns)
        self._expressions: dict[str, Expression] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._counts

    def expression(self, source: str) -> Expression:
        if source not in self._expressions:
            self._expressions[source] = self._resolve(source)
        return self._expressions[source]

    def column(self, name: str, *, exactly: bool = False) -> str:
        """The column of that name, which Python's parser may have normalised."""
        if name not in self and not exactly:
            alike = (c for c in self.columns if _normal(c) == _normal(name))
            name = next(alike, name)
        if name not in self and name in self._index_names:
            raise FormulaError(f"uses `{name}`, which is in the index. Call `reset_index()` first.")
        if name not in self:
            raise FormulaError(
                f"uses `{name}`, which is not a column. {suggestion(name, self.columns)}"
            )
        if self._counts[name] > 1:
            raise FormulaError(
                f"uses `{name}`, but {self._counts[name]} columns have that name. "
                "Rename or drop the duplicates."
            )
        return name

    def constant(self, name: str, *, is_called: bool) -> Any:
        """The caller's value for `name`, else ours, else Python's. Raises KeyError."""
        theirs = self.context.get(name)
        # A notebook's `C = 1.0` or `from math import log` is not meant for formulas.
        library = str(getattr(theirs, "__module__", "")).partition(".")[0]
        unfit = (is_called and not callable(theirs)) or library in ("math", "patsy", "formulaic")
        if name in VOCABULARY and (unfit or (is_called and name in ("C", "I"))):
            return VOCABULARY[name]
        return ChainMap(self.context, VOCABULARY, vars(builtins))[name]  # type: ignore[arg-type]

    def _resolve(self, source: str) -> Expression:
        if source in self or source.isidentifier():
            return Expression.of_column(self.column(source))
        if source[0] == source[-1] == "`" and source.count("`") == 2:
            return Expression.of_column(self.column(source[1:-1]))
        python = as_python(source)
        try:
            tree = ast.parse(python, mode="eval")
        except (SyntaxError, ValueError):
            raise FormulaError(
                f"has a syntax error in `{source}`. Join terms with +, and put a column name "
                "with spaces or symbols in backticks."
            ) from None
        resolver = _Resolver(self, tree)
        tree = resolver.visit(tree)
        _refuse_caret(tree, source)
        _refuse_stray_arrays(tree, resolver, self.rows)
        if not resolver.columns:
            raise FormulaError(f"has `{source}`, which uses no column. Add it to the frame.")
        label = source if "`" in source else EvalFactor(python).name()
        used = (node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
        constants = {n: _frozen(resolver.constants[n]) for n in used if n in resolver.constants}
        spelled = {resolver.texts.get(name, name): value for name, value in constants.items()}
        spelled |= resolver.quoted
        columns = tuple(resolver.columns)
        return Expression(label, columns, ast.unparse(tree), constants, source, spelled)


class _Resolver(ast.NodeTransformer):
    """Replaces columns with placeholders, and collects the values of all other names."""

    def __init__(self, scope: Scope, tree: ast.AST) -> None:
        self.scope = scope
        self.columns: list[str] = []
        self.constants: dict[str, Any] = {}
        self.written: dict[str, str] = {}  # the name that a constant was reached from
        self.texts: dict[str, str] = {}  # and the whole way to it, such as `settings['knots']`
        self.quoted: dict[str, Any] = {}  # the variables that name a column, in `Q(variable)`
        self.local = _bound_names(tree)

    def visit(self, node: ast.AST) -> Any:
        """A saved model's context has `settings['knots']` under that very text."""
        if not isinstance(node, ast.Attribute | ast.Subscript):
            return super().visit(node)
        text, context = ast.unparse(node), self.scope.context
        found = self._constant(context[text], text) if text in context else super().visit(node)
        if isinstance(found, ast.Name) and found.id in self.written:
            self.texts[found.id] = text
        return found

    def visit_Call(self, node: ast.Call) -> ast.expr:
        match node:
            case ast.Call(ast.Name("Q"), [ast.Constant(name)]):
                return self._column(str(name))
            case ast.Call(ast.Name("Q"), [ast.Name(variable)]) if self._keep(variable):
                self.quoted[variable] = str(self.constants[variable])
                return self._column(self.quoted[variable])
            case ast.Call(ast.Name(name)):
                if name not in self.local and not self._keep(name, is_called=True):
                    raise FormulaError(
                        f"calls `{name}`, which is not defined. Define it or pass it in "
                        f"`context`. {suggestion(_FROM_ELSEWHERE.get(name, name), VOCABULARY)}"
                    )
            case _:
                node.func = self.visit(node.func)
        node.args = [self.visit(argument) for argument in node.args]
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        dotted = ast.unparse(node)
        if dotted in self.scope:  # a name from R, such as Solar.R
            return self._column(dotted)
        if isinstance(node.value, ast.Name):
            name = node.value.id
            if isinstance(VOCABULARY.get(name), ModuleType):
                return self._folded(node, VOCABULARY[name])
            is_stem = any(column.startswith(f"{name}.") for column in self.scope.columns)
            if is_stem and not (name in self.scope or self._keep(name)):
                return self._column(dotted)
        return self.visit_Subscript(node)

    def visit_Subscript(self, node: ast.Attribute | ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        name = getattr(node.value, "id", "")
        return self._folded(node, self.constants[name]) if name in self.constants else node

    def _folded(self, node: ast.Attribute | ast.Subscript, owner: Any) -> ast.AST:
        """`np.log` or `settings["knots"]` as one constant, so that the rest is not kept."""
        try:
            if isinstance(node, ast.Attribute):
                value = getattr(owner, node.attr)
            else:
                key = getattr(node.slice, "id", "")
                value = owner[self.constants[key] if key else ast.literal_eval(node.slice)]
        except AttributeError as error:
            raise FormulaError(
                f"uses `{getattr(node, 'attr', '')}`, but {error}. Check it."
            ) from None
        except (LookupError, TypeError, ValueError):  # it needs a column, or fails when evaluated
            return node
        if callable(value) and pd.api.types.is_list_like(owner) and isinstance(node, ast.Attribute):
            return node  # a method of what may be stray data
        return self._constant(value, getattr(node.value, "id", ""))

    def _constant(self, value: Any, stem: str) -> ast.Name:
        name = f"_constant{len(self.written)}"
        self.constants[name], self.written[name] = value, self.written.get(stem, stem)
        return ast.Name(name, ast.Load())

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self.local or (node.id not in self.scope and self._keep(node.id)):
            return node
        return self._column(node.id)

    def _keep(self, name: str, *, is_called: bool = False) -> bool:
        try:
            self.constants[name] = self.scope.constant(name, is_called=is_called)
        except KeyError:
            return False
        return True

    def _column(self, name: str) -> ast.Name:
        name = self.scope.column(name)
        if name not in self.columns:
            self.columns.append(name)
        return ast.Name(f"_column{self.columns.index(name)}", ast.Load())


def _bound_names(tree: ast.AST) -> set[str]:
    """Those that its own lambdas and comprehensions define."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.arg(name) | ast.Name(name, ast.Store()):
                names.add(name)
    return names


def _normal(name: str) -> str:
    return unicodedata.normalize("NFKC", name)


def _frozen(value: Any) -> Any:
    """A copy, so that editing a list of knots after the fit changes nothing."""
    try:
        return deepcopy(value)
    except Exception:  # noqa: BLE001 (a module, a connection or the like)
        return value


def _refuse_caret(tree: ast.AST, source: str) -> None:
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(left, ast.BitXor(), right) if not (
                isinstance(left, ast.Compare) or isinstance(right, ast.Compare)
            ):
                power = re.sub(r" *\^ *", " ** ", source)
                raise FormulaError(
                    f"has `{source}`, but in Python ^ is exclusive or. Write `{power}`."
                )


def _refuse_stray_arrays(tree: ast.AST, resolver: _Resolver, rows: int | None) -> None:
    """Knots, levels and lookups may come from the caller. Data may not: its rows could be stale."""
    for parent in ast.walk(tree):
        is_lookup = isinstance(parent, ast.keyword) or (
            isinstance(parent, ast.Call) and _takes_lookup(parent.func, resolver.constants)
        )
        for child in ast.iter_child_nodes(parent):
            if is_lookup or not isinstance(child, ast.Name):
                continue
            value, name = resolver.constants.get(child.id), resolver.written.get(child.id, child.id)
            if isinstance(value, pd.Series | pd.DataFrame) or (
                pd.api.types.is_list_like(value) and getattr(value, "__len__", int)() == rows
            ):
                raise FormulaError(
                    f"uses `{name}`, which is data from outside the frame, so its rows may "
                    "not match. Make it a column, and use the column's name."
                )


def _takes_lookup(function: ast.expr, constants: Mapping[str, Any]) -> bool:
    if isinstance(function, ast.Name):
        return Trait.LOOKS_UP in traits_of(constants.get(function.id))
    return Trait.LOOKS_UP in METHODS.get(getattr(function, "attr", ""), UNKNOWN)
