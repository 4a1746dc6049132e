"""A model's inputs as its reader thinks of them: each is one thing, whatever terms it is in."""

import ast
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regreport.arrays import Array
from regreport.formula.expression import Expression
from regreport.frame.columns import Kind
from regreport.frame.model_frame import ModelFrame
from regreport.frame.summary import FactorInfo

_QUANTITIES = {"number", "integer", "date", "duration"}


@dataclass(frozen=True)
class Variable:
    """A column, or what is derived from columns and cannot be moved by way of them."""

    name: str
    measure: Expression  # the column, a part of a date, or one of the factors
    factors: tuple[Expression, ...]  # those that move with it
    category: Expression | None  # whose levels it has, unless it is an amount
    has_values: bool  # as a factor of several columns, such as `bs(x.rank(), df=3)`, has not

    @property
    def is_column(self) -> bool:
        return self.measure.is_column

    @property
    def date_part(self) -> str | None:
        """Such as "month"."""
        return None if self.is_column else _date_part(self.measure.tree())

    def amounts(self, frame: ModelFrame) -> Array:
        """On the rows that were used."""
        is_whole = len(frame.kept) == len(frame.table.index)
        return frame.numbers(self.measure, slice(None) if is_whole else frame.kept)[0]

    def rows_like(self, values: Sequence[Any] | Array, frame: ModelFrame) -> Array:
        """For each value, a row that has it, or comes nearest. -1 if a level is on none."""
        if self.category is None:
            amounts = self.amounts(frame)
            return frame.kept[[np.abs(amounts - value).argmin() for value in values]]
        found = frame.categories(self.category)
        codes, firsts = np.unique(found.codes[frame.kept], return_index=True)
        rows = {found.levels[at]: row for at, row in zip(codes, frame.kept[firsts], strict=True)}
        return np.array([rows.get(value, -1) for value in values])


def find_variables(
    factors: Mapping[Expression, FactorInfo],
    kinds: Mapping[str, frozenset[Kind]],
    definitions: Mapping[Expression, Expression],
) -> list[Variable]:
    """`definitions` say what the columns that were made from others stand for."""
    uses = Counter(name for factor in factors for name in definitions.get(factor, factor).columns)
    moved: dict[Expression, list[Expression]] = {}
    for factor, info in factors.items():
        meant = definitions.get(factor, factor)
        is_sole = all(uses[name] == 1 for name in meant.columns)
        is_amount = any(kinds[name] <= _QUANTITIES for name in meant.columns)
        for measure in _measures(meant, info, is_sole, is_amount):
            moved.setdefault(measure, []).append(factor)

    def variable(measure: Expression, own: list[Expression]) -> Variable:
        column, *others = measure.columns
        coded = [factor for factor in own if factors[factor].levels]
        if measure.is_column:
            itself = None if kinds[column] <= _QUANTITIES else measure
            category = next((factor for factor in coded if factor.plain == measure), itself)
        else:
            category = own[0] if coded == own else None
        is_all_of_it = measure.is_column or (category and not others and uses[column] == 1)
        name = column if is_all_of_it else measure.label
        has_values = measure not in factors or len(factors[measure].suffixes) <= 1
        return Variable(name, measure, tuple(own), category, has_values)

    return [variable(measure, own) for measure, own in moved.items()]


def _measures(
    factor: Expression, info: FactorInfo, is_sole: bool, is_amount: bool
) -> list[Expression]:
    """What moves a factor: its columns, a part of a date, or else only the factor as a whole."""
    columns = [Expression.of_column(name) for name in factor.columns]
    if factor.plain.is_column:
        return columns
    nodes, is_single = list(ast.walk(factor.tree())), len(columns) == 1
    if info.depends_on_other_rows:
        # A lag follows its column to a new level. A change does not, and takes far smaller steps.
        is_lag = factor.follows_order and not (factor.accumulates or _is_change(nodes))
        return columns if is_single and is_lag else [factor]
    methods = [node.func for node in nodes if isinstance(node, ast.Call)]
    parts = {_date_part(node) for node in nodes if node not in methods} - {None}
    if is_single and len(parts) == 1:
        part = f".dt.{parts.pop()}"
        return [Expression(factor.columns[0] + part, factor.columns, columns[0].code + part)]
    # A step in the column might cross no boundary between the levels that are made from it.
    is_recoded = is_sole and (info.levels is not None or not is_amount)
    divides = any(isinstance(node, ast.Div | ast.FloorDiv) for node in nodes)
    is_ratio = is_sole and not is_single and divides  # whose parts move together
    is_gap_marker = info.levels is not None and not factor.required
    has_accessor = any(isinstance(n, ast.Attribute) and n.attr in ("dt", "str") for n in nodes)
    return [factor] if is_recoded or is_ratio or is_gap_marker or has_accessor else columns


def _is_change(nodes: list[ast.AST]) -> bool:
    """Whether it takes a difference, or reads its column twice, as `x - lag(x)` does."""
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    names += [node.attr for node in nodes if isinstance(node, ast.Attribute)]
    return "diff" in names or "pct_change" in names or names.count("_column0") > 1


def _date_part(node: ast.AST) -> str | None:
    match node:
        case ast.Attribute(ast.Attribute(ast.Name("_column0"), "dt"), part):
            return part
    return None
