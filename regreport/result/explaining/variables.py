"""A model's inputs as its reader thinks of them: each is one thing, whatever terms it is in."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from regreport.formula.expression import Expression
from regreport.frame.columns import Kind
from regreport.frame.summary import FactorInfo

_DATE_PART = re.compile(r"_column0\.dt\.\w+\b(?!\()")
_CHANGE = re.compile(r"\b(diff|pct_change)\(|_column0.*_column0")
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
        found = _DATE_PART.fullmatch(self.measure.code)
        return found and found[0].rpartition(".")[2]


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
        name, *others = measure.columns
        coded = [factor for factor in own if factors[factor].levels]
        if measure.is_column:
            itself = None if kinds[name] <= _QUANTITIES else measure
            category = next((factor for factor in coded if factor.plain == measure), itself)
        else:
            category = own[0] if coded == own else None
        is_all_of_it = measure.is_column or (category and not others and uses[name] == 1)
        name = name if is_all_of_it else measure.label
        is_single = measure not in factors or len(factors[measure].suffixes) <= 1
        return Variable(name, measure, tuple(own), category, is_single)

    return [variable(measure, own) for measure, own in moved.items()]


def _measures(
    factor: Expression, info: FactorInfo, is_sole: bool, is_amount: bool
) -> list[Expression]:
    columns = [Expression.of_column(name) for name in factor.columns]
    if factor.plain.is_column:
        return columns
    is_single = len(columns) == 1
    if info.depends_on_other_rows:
        # A lag follows its column to a new level. A change does not, and takes far smaller steps.
        is_lag = factor.follows_order and not (factor.accumulates or _CHANGE.search(factor.code))
        return columns if is_single and is_lag else [factor]
    if is_single and len(parts := {*_DATE_PART.findall(factor.code)}) == 1:
        code = parts.pop()
        return [Expression(code.replace("_column0", factor.columns[0]), factor.columns, code)]
    # A step in the column might cross no boundary between the levels that are made from it.
    is_recoded = is_sole and (info.levels is not None or not is_amount)
    is_ratio = is_sole and not is_single and "/" in factor.code  # whose parts move together
    is_gap_marker = info.levels is not None and not factor.required
    is_accessor = re.search(r"\.(dt|str)\.", factor.code)
    return [factor] if is_recoded or is_ratio or is_gap_marker or is_accessor else columns
