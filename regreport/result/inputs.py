"""A model's inputs as they were at the fit, and new rows held to them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from regreport.design.build import Design
from regreport.design.coded import CodedCandidate
from regreport.errors import FormulaError, RegreportError
from regreport.formula.expression import Expression
from regreport.formula.names import Scope
from regreport.frame.columns import Kind
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.structure import Structure
from regreport.frame.summary import FactorInfo
from regreport.frame.table import Table
from regreport.frame.values import Numbers
from regreport.missing import Missing
from regreport.wording import code, listing


@dataclass(frozen=True)
class Inputs:
    model: str
    factors: dict[Expression, FactorInfo]
    kinds: dict[str, frozenset[Kind]]  # of each column
    weights: str | None
    missing: Missing
    structure: Structure  # that its lags follow, if it has any

    @classmethod
    def of(cls, coded: CodedCandidate, design: Design) -> Self:
        summary = design.summary
        factors = {factor: summary.factors[factor] for factor in coded.candidate.factors[1:]}
        kinds = {name: summary.kinds[name] for factor in factors for name in factor.columns}
        structure = design.structure if any(f.follows_order for f in factors) else Structure()
        options = design.options
        return cls(
            coded.candidate.name, factors, kinds, options.weights, options.missing, structure
        )

    def evaluate(self, data: Any, *, with_weights: bool) -> ModelFrame:
        try:
            return self._evaluate(data, self.weights if with_weights else None)
        except FormulaError as fault:
            raise RegreportError(
                f'Model "{self.model}" cannot predict these rows: it {fault}'
            ) from None

    def _evaluate(self, data: Any, weights: str | None) -> ModelFrame:
        table = Table(data, self.missing)
        scope = Scope(table.names, {}, None)
        for name in filter(None, [weights, *self.kinds]):
            scope.column(name, exactly=True)
        learned = {factor: info.learned for factor, info in self.factors.items()}
        recipe = Recipe(tuple(learned), weights, learned=learned, structure=self._structure(table))
        model_frame = ModelFrame(table, recipe)
        for fault in model_frame.faults.values():
            raise FormulaError(fault)
        for factor in self.factors if len(model_frame.kept) else ():
            self._check(factor, model_frame)
        return model_frame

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

    def _check(self, factor: Expression, model_frame: ModelFrame) -> None:
        info, values, table = self.factors[factor], model_frame.values(factor), model_frame.table
        if info.depends_on_other_rows and (factor.accumulates or not factor.follows_order):
            raise FormulaError(
                f"has `{factor.label}`, whose value depends on the other rows, so it would mean "
                "something else on new ones. Make it a column of both frames."
            )
        is_alike = all(table[name].can_stand_for(self.kinds[name]) for name in factor.columns)
        if not is_alike or isinstance(values, Numbers) != (info.levels is None):
            raise FormulaError(
                f"was fitted with another type of value in `{factor.label}`. Convert the new rows."
            )
        if info.levels and not isinstance(values, Numbers):
            codes = np.flatnonzero(np.bincount(values.codes[model_frame.kept]))
            present = (values.levels[at] for at in codes)
            if unseen := [repr(level) for level in present if level not in info.levels.counts]:
                raise FormulaError(
                    f"never saw {listing(unseen)} in `{factor.label}`, only "
                    f"{listing(map(repr, info.levels.places))}. Recode or drop those rows."
                )
