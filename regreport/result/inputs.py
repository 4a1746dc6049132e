"""A model's inputs as they were at the fit, and new rows held to them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from regreport.design.build import CodedCandidate, Design
from regreport.errors import FormulaError, RegreportError
from regreport.formula.expression import Expression
from regreport.formula.names import Scope
from regreport.frame.columns import Kind
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.summary import FactorInfo
from regreport.frame.table import Table
from regreport.frame.values import Numbers
from regreport.missing import Missing
from regreport.wording import listing


@dataclass(frozen=True)
class Inputs:
    model: str
    factors: dict[Expression, FactorInfo]
    kinds: dict[str, frozenset[Kind]]  # of each column
    weights: str | None
    missing: Missing

    @classmethod
    def of(cls, coded: CodedCandidate, design: Design) -> Self:
        summary = design.summary
        factors = {factor: summary.factors[factor] for term in coded.terms for factor in term}
        kinds = {name: summary.kinds[name] for factor in factors for name in factor.columns}
        return cls(
            coded.candidate.name, factors, kinds, design.options.weights, design.options.missing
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
        model_frame = ModelFrame(table, Recipe(tuple(learned), weights, learned=learned))
        for fault in model_frame.faults.values():
            raise FormulaError(fault)
        for factor in self.factors if len(model_frame.kept) else ():
            self._check(factor, model_frame)
        return model_frame

    def _check(self, factor: Expression, model_frame: ModelFrame) -> None:
        info, values, table = self.factors[factor], model_frame.values(factor), model_frame.table
        if info.depends_on_other_rows and not factor.follows_order:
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
            present = (values.levels[code] for code in codes)
            if unseen := [repr(level) for level in present if level not in info.levels.counts]:
                raise FormulaError(
                    f"never saw {listing(unseen)} in `{factor.label}`, only "
                    f"{listing(map(repr, info.levels.places))}. Recode or drop those rows."
                )
