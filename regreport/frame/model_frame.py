"""One frame, or one partition of a frame, with the rows that every candidate can use."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from regreport.arrays import Array
from regreport.errors import FormulaError, RegreportError
from regreport.formula.expression import Expression
from regreport.frame.evaluation import Cause, Evaluated, Learned, evaluate, input_gaps
from regreport.frame.locality import depends_on_other_rows
from regreport.frame.structure import Structure
from regreport.frame.table import Table
from regreport.frame.timeline import Timeline
from regreport.frame.values import Categories, Numbers, Values
from regreport.missing import Missing


@dataclass(frozen=True, eq=False)
class Recipe:
    """What to evaluate on each part of the data."""

    expressions: tuple[Expression, ...]
    weights: str | None = None
    groupings: tuple[str, ...] = ()
    learned: Mapping[Expression, Learned] = field(default_factory=dict)
    only_listen: bool = False  # transforms note what they see, for partitions to pool
    structure: Structure = field(default_factory=Structure)
    missing: Missing | None = None  # for a partition, whose table is yet to be made
    is_new: bool = False  # whether the rows are to be predicted, and not fitted

    @property
    def columns(self) -> list[str]:
        """All that it reads."""
        names = [*(name for e in self.expressions for name in e.columns), self.weights]
        return [n for n in (*names, *self.groupings, *self.structure.columns) if n is not None]


class ModelFrame:
    def __init__(self, table: Table, recipe: Recipe, part: int = 0) -> None:
        self.table, self.recipe, self.part = table, recipe, part
        self.evaluated: dict[Expression, Evaluated] = {}
        self.faults: dict[Expression, str] = {}
        self.gaps: dict[Cause, Array] = {}
        self._lookups: dict[Expression | str, Array] = {}
        self._dependent: dict[Expression, bool] = {}

        for name in filter(None, [recipe.weights, *recipe.groupings, *recipe.structure.columns]):
            self.gaps |= {Cause(name, why): rows for why, rows in table[name].gaps.items()}
        if calendar := recipe.structure.calendar:
            unread = np.isnan(calendar.instants(table)) & self._usable()
            if unread.any():
                self.gaps[Cause(calendar.columns[0], "not a time")] = unread
        if recipe.weights is not None and (zero := self._checked_weights() == 0).any():
            self.gaps[Cause(recipe.weights, "zero")] = zero

        # Transforms that learn come last, to learn from the rows that will be fitted.
        stateful = [expression for expression in recipe.expressions if expression.is_stateful]
        self._evaluate((e for e in recipe.expressions if not e.is_stateful), None)
        for expression in stateful:
            self.gaps |= input_gaps(expression, table)
        if stateful:
            self._evaluate(stateful, usable := self._usable())
            if (fewer := self._usable()).sum() < usable.sum():  # they cost rows of their own
                self._evaluate(stateful, fewer)

    @cached_property
    def kept(self) -> Array:
        """The positions of the usable rows."""
        return np.flatnonzero(self._usable())

    def only(self, expressions: Iterable[Expression], structure: Structure | None = None) -> Self:
        """The same rows, with no columns but these expressions' and those that options name."""
        wanted, recipe = dict.fromkeys(expressions), self.recipe
        learned = {e: state for e, state in recipe.learned.items() if e in wanted}
        structure = recipe.structure if structure is None else structure
        narrow = copy(self)
        narrow.recipe = replace(
            recipe, expressions=tuple(wanted), learned=learned, structure=structure
        )
        narrow.kept, narrow.table = self.kept, self.table.only(narrow.recipe.columns)
        # A bare column's values are a view of the frame, and cost nothing to look up again.
        narrow.evaluated = {e: self.evaluated[e] for e in wanted if not e.is_column}
        narrow.faults, narrow.gaps, narrow._lookups, narrow._dependent = {}, {}, {}, {}
        return narrow

    def depends_on_other_rows(self, expression: Expression) -> bool:
        if expression not in self._dependent:
            found = self.evaluated[expression]
            self._dependent[expression] = depends_on_other_rows(expression, self.table, found)
        return self._dependent[expression]

    def values(self, expression: Expression) -> Values:
        if expression not in self.evaluated:  # a bare column, which has no more gaps
            self.evaluated[expression] = evaluate(expression, self.table)
        return self.evaluated[expression].values

    def numbers(self, expression: Expression, rows: Array | slice) -> Array:
        """Columns by rows. True and False count as 1 and 0."""
        values = self.values(expression)
        if isinstance(values, Numbers):
            return values.data[:, rows] if isinstance(rows, slice) else values.data.take(rows, 1)
        return np.array(values.levels, dtype=float)[None, values.codes[rows]]

    def categories(self, factor: Expression | str) -> Categories:
        """The categories of an expression, or of a grouping column."""
        if isinstance(factor, str):
            return Categories(*self.table[factor].factorized, keep_order=False, is_guess=False)
        values = self.values(factor)
        if isinstance(values, Numbers):
            raise RegreportError(
                f"`{factor.label}` holds numbers here but categories in the rows that were "
                "fitted. Give it one type throughout."
            )
        return values

    def codes(
        self, factor: Expression | str, levels: Mapping[Any, int], rows: Array | slice
    ) -> Array:
        """Each row's place among the levels of all parts; -1 for a level not among them."""
        own = self.categories(factor)
        if factor not in self._lookups:
            self._lookups[factor] = np.array([levels.get(level, -1) for level in own.levels], int)
        return self._lookups[factor].take(own.codes[rows])

    def weights(self, rows: Array | slice) -> Array | None:
        name = self.recipe.weights
        return None if name is None else self.table[name].numbers[rows]

    def _checked_weights(self) -> Array:
        name = str(self.recipe.weights)
        column = self.table[name]
        if column.kind not in ("number", "integer", "boolean"):
            raise RegreportError(f"The weights `{name}` are not numbers. Convert them first.")
        if (negative := column.numbers < 0).any():
            raise RegreportError(
                f"The weights `{name}` are negative in row {self.table.index[negative][0]}. "
                "Correct them, or use a weight of zero to leave a row out."
            )
        return column.numbers

    def _evaluate(self, expressions: Iterable[Expression], learning_rows: Array | None) -> None:
        timeline = Timeline(self.table, self.recipe.structure)
        for expression in expressions:
            learned = self.recipe.learned.get(expression)
            try:
                self.evaluated[expression] = evaluate(
                    expression,
                    self.table,
                    learned,
                    learning_rows,
                    only_listen=self.recipe.only_listen,
                    timeline=timeline,
                    is_new=self.recipe.is_new,
                )
            except FormulaError as fault:
                self.faults[expression] = str(fault)
            else:
                for cause, rows in self.evaluated[expression].gaps.items():
                    self.gaps[cause] = rows | self.gaps[cause] if cause in self.gaps else rows

    def _usable(self) -> Array:
        usable = np.ones(len(self.table.index), dtype=bool)
        for rows in self.gaps.values():
            usable &= ~rows
        return usable
