"""A model's inputs as they were at the fit, and new rows held to them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.errors import FormulaError, RegreportError
from regreport.formula.expression import Expression
from regreport.formula.names import Scope
from regreport.frame.columns import Kind
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.structure import Structure
from regreport.frame.summary import FactorInfo, Range, ranged
from regreport.frame.table import Table
from regreport.frame.values import Numbers
from regreport.missing import Missing
from regreport.wording import code, listing

UNSEEN_REMEDY = 'pass `unseen="nan"` or `unseen="average"`'
_KIND_NAMES: dict[Kind, str] = {
    "number": "numbers",
    "integer": "numbers",
    "date": "dates, with `pd.to_datetime`",
    "duration": "durations, with `pd.to_timedelta`",
    "boolean": "True and False",
    "category": "the fitted levels",
    "text": "text",
}


@dataclass(frozen=True, eq=False)
class NewRows:
    """The rows to predict come last in the table. Any before them only supply their lags."""

    table: Table
    structure: Structure  # as far as these rows show it
    index: pd.Index  # of the rows to predict

    @property
    def start(self) -> int:
        return len(self.table.index) - len(self.index)


def table_of(data: Any, missing: Missing) -> Table:
    """A Series is one case, and so is a dict, unless it holds whole columns."""
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.Series):
        index = pd.Index([0 if data.name is None else data.name], tupleize_cols=False)
        data = pd.DataFrame([data.tolist()], index, data.index)
    elif isinstance(data, Mapping):
        has_columns = any(map(pd.api.types.is_list_like, data.values()))
        try:
            data = pd.DataFrame(dict(data), None if has_columns else [0])
        except (TypeError, ValueError) as error:
            raise RegreportError(
                f"These values do not make a table ({error}). Give one value for each column, "
                "or lists of one length."
            ) from None
    return Table(data, missing)


@dataclass(frozen=True)
class Inputs:
    model: str
    factors: dict[Expression, FactorInfo]
    kinds: dict[str, frozenset[Kind]]  # of each column
    ranges: dict[Expression, Range]
    weights: str | None
    missing: Missing
    structure: Structure  # that its lags follow, if it has any
    # Columns to treat as the response so many periods earlier, where that is not known.
    shifted: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, model: str, expressions: Sequence[Expression], design: Design) -> Self:
        summary, options = design.summary, design.options
        factors = {factor: summary.factors[factor] for factor in expressions}
        kinds = {name: summary.kinds[name] for factor in factors for name in factor.columns}
        ranges = {e: summary.ranges[e] for e in ranged(factors) if e in summary.ranges}
        structure = design.structure if any(f.follows_order for f in factors) else Structure()
        return cls(model, factors, kinds, ranges, options.weights, options.missing, structure)

    @property
    def unrepeatable(self) -> str | None:
        """Why no new row can be given a value, if none can."""
        for factor, info in self.factors.items():
            if info.depends_on_other_rows and (factor.accumulates or not factor.follows_order):
                return (
                    f"has `{factor.label}`, whose value depends on the other rows, so it would "
                    "mean something else on new ones. Make it a column of both frames."
                )
        return None

    @contextmanager
    def naming_faults(self) -> Iterator[None]:
        """Says which model a fault of the new rows concerns."""
        try:
            yield
        except FormulaError as fault:
            raise RegreportError(
                f'Model "{self.model}" cannot predict these rows: it {fault}'
            ) from None

    def read(self, data: Any) -> NewRows:
        with self.naming_faults():
            table = table_of(data, self.missing)
            return NewRows(table, self._structure(table), table.index)

    def evaluate(
        self, new: NewRows, *, with_weights: bool = False, admit_unseen: bool = False
    ) -> ModelFrame:
        """The factors' values. Only rows to predict are kept, and not those before them."""
        weights = self.weights if with_weights else None
        with self.naming_faults():
            if fault := self.unrepeatable:
                raise FormulaError(fault)
            scope = Scope(new.table.names, {}, None)
            for name in filter(None, [weights, *self.kinds]):
                scope.column(name, exactly=True)
            learned = {factor: info.learned for factor, info in self.factors.items()}
            structure = new.structure if self.structure else Structure()
            recipe = Recipe((*learned,), weights, learned=learned, structure=structure, is_new=True)
            model_frame = ModelFrame(new.table, recipe)
            if model_frame.faults:
                raise FormulaError(next(iter(model_frame.faults.values())))
            model_frame.kept = model_frame.kept[np.searchsorted(model_frame.kept, new.start) :]
            if not len(model_frame.kept):
                return model_frame
            for factor in self.factors:
                self._check_types(factor, model_frame)
                if not admit_unseen:
                    self._refuse_unseen(factor, model_frame)
        return model_frame

    def unseen(self, model_frame: ModelFrame, rows: Array | slice) -> dict[Expression, Array]:
        """For each factor that has any: which of the rows have a level that was not fitted."""
        found = {}
        for factor, info in self.factors.items():
            masks = [mask[rows] for mask in model_frame.evaluated[factor].unseen.values()]
            if info.levels:
                masks.append(model_frame.codes(factor, info.levels.places, rows) < 0)
            if any(mask.any() for mask in masks):
                found[factor] = np.any(masks, axis=0)
        return found

    def outside(self, model_frame: ModelFrame) -> Array:
        """Whether each row lies beyond the fitted range of some input."""
        found = np.zeros(len(model_frame.table.index), dtype=bool)
        for each, ends in self.ranges.items():
            if not each.is_column or model_frame.table[each.columns[0]].is_quantity:
                values = model_frame.numbers(each, slice(None))
                slack = 1e-9 * (ends.high - ends.low)  # a file may have rounded the last digit
                found |= ((values < ends.low - slack) | (values > ends.high + slack)).any(axis=0)
        return found

    def _structure(self, table: Table) -> Structure:
        """New rows that do not say when they are come in order of time."""
        calendar, entity = self.structure.calendar, self.structure.entity
        if entity is not None and not table.has(entity):
            raise FormulaError(f"takes its lags within each `{entity}`. Add that column.")
        if calendar is None or not all(map(table.has, calendar.columns)):
            return Structure(entity=entity)
        if len(table.index) and np.isnan(calendar.instants(table)).all():
            raise FormulaError(
                f"takes its lags along {code(calendar.columns)}, but no row has a time like "
                "those that were fitted. Convert the new rows."
            )
        return self.structure

    def _check_types(self, factor: Expression, model_frame: ModelFrame) -> None:
        info, values, table = self.factors[factor], model_frame.values(factor), model_frame.table
        for name in factor.columns:
            if not table[name].can_stand_for(self.kinds[name]):
                raise another_type(name, self.kinds[name])
        width = len(values.suffixes) if isinstance(values, Numbers) else 0
        if width != len(info.suffixes):
            raise another_type(factor.label, self.kinds[factor.columns[0]])

    def _refuse_unseen(self, factor: Expression, model_frame: ModelFrame) -> None:
        kept, levels = model_frame.kept, self.factors[factor].levels
        for name, rows in model_frame.evaluated[factor].unseen.items():
            if len(strange := model_frame.table[name].stored[rows]):
                raise FormulaError(
                    f"never saw {strange.iloc[0]!r} in `{name}`. Recode those rows, or "
                    f"{UNSEEN_REMEDY}."
                )
        if levels:
            values = model_frame.categories(factor)
            present = (values.levels[at] for at in np.flatnonzero(np.bincount(values.codes[kept])))
            if unseen := [repr(level) for level in present if level not in levels.counts]:
                raise FormulaError(
                    f"never saw {listing(unseen)} in `{factor.label}`, only "
                    f"{listing(map(repr, levels.places))}. Recode those rows, or {UNSEEN_REMEDY}."
                )


def another_type(label: str, kinds: Collection[Kind]) -> FormulaError:
    fitted = listing(dict.fromkeys(_KIND_NAMES[kind] for kind in sorted(kinds)))
    return FormulaError(
        f"was fitted with another type of value in `{label}`. Convert the new rows to {fitted}."
    )
