"""A model's inputs on the rows that were used: their order, their values, and which go together."""

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.execution.blocks import Part
from regreport.execution.time_keys import TimeKeys
from regreport.formula.expression import Expression
from regreport.formula.parsing import Term
from regreport.frame.model_frame import ModelFrame
from regreport.frame.summary import Levels
from regreport.result.explaining.dependence import find_definitions, is_settled_by
from regreport.result.explaining.importance import Geometry, shares
from regreport.result.explaining.steps import Step, round_step
from regreport.result.explaining.variables import Variable, find_variables
from regreport.result.predictor import Predictor
from regreport.validation import echoes

if TYPE_CHECKING:  # a saved model predicts without statsmodels
    from regreport.scoring.fit import Fit

_SOME_ROWS = 20_000


class Inventory:
    """It keeps the model's own columns and its own part of the triangle, and works on demand."""

    def __init__(self, fit: "Fit", design: Design, rows: ModelFrame) -> None:
        candidate = fit.coded.candidate
        self.predictor, self.rows = Predictor.of(fit, design), rows.only(candidate.factors)
        self._geometry, self._terms = Geometry.of(fit), candidate.terms
        self._after_bar = {name for term in candidate.absorbed for f in term for name in f.columns}
        self._shifted, self._has_all_rows = fit.shifted, len(rows.kept) == fit.n
        self._steps: dict[Variable, Step] = {}
        self._levels: dict[Variable, dict[Any, int]] = {}

    @cached_property
    def by_name(self) -> dict[str, Variable]:
        inputs = self.predictor.inputs
        factors = {factor: inputs.factors[factor] for factor in self._factors}
        found = find_variables(factors, inputs.kinds, self._definitions)
        return {variable.name: variable for variable in found}

    @cached_property
    def importance(self) -> dict[str, float]:
        """Each input's share of R², from the largest."""
        return shares(self._geometry, list(self.by_name.values()))

    @cached_property
    def variables(self) -> list[Variable]:
        """By importance. A column that has fixed effects cannot be moved apart from them."""
        found = (self.by_name[name] for name in self.importance if name in self.by_name)
        return [v for v in found if v.has_values and self._after_bar.isdisjoint(v.measure.columns)]

    @property
    def fixed_effects(self) -> tuple[Term, ...]:
        return self._geometry.effects

    @cached_property
    def has_carry_over(self) -> bool:
        """Whether the outcome's past is an input, so that no effect is that of the long run."""
        outcome = self.predictor.transform.base
        lagged = {name for f in self._factors if f.follows_order for name in f.columns}
        if self._shifted or lagged.intersection(outcome.columns):
            return True
        if not lagged:  # so no effect is given as a total
            return False
        times = TimeKeys(self.rows.recipe.structure)
        block = next(Part(self.rows).blocks(echoes.ROWS, times.sequence))
        return bool(echoes.find_echoes(outcome, self.predictor.inputs.kinds, times, block))

    def step(self, variable: Variable) -> Step:
        if variable not in self._steps:
            ends = self.predictor.inputs.ranges.get(variable.measure)  # a sample may lack them
            is_time = variable.is_column and self.rows.table[variable.name].is_time
            self._steps[variable] = round_step(variable.amounts(self.rows), ends, is_time=is_time)
        return self._steps[variable]

    def levels(self, variable: Variable) -> dict[Any, int]:
        """A category's levels with their rows, the reference first."""
        if variable not in self._levels:
            assert variable.category is not None
            self._levels[variable] = self._find_levels(variable.category)
        return self._levels[variable]

    def values(self, variable: Variable) -> list[Any]:
        """Those that its effects go between."""
        if variable.category:
            return list(self.levels(variable))
        return [self.step(variable).low, self.step(variable).high]

    def sizes(self, variable: Variable) -> dict[Any, int]:
        """The rows with each of those values, if it has no others and they can be counted."""
        if variable.category:
            info = self.predictor.inputs.factors.get(variable.category)
            return self.levels(variable) if self._has_all_rows or (info and info.levels) else {}
        if not (self.is_binary(variable) and self._has_all_rows):
            return {}
        amounts = variable.amounts(self.rows)
        return {value: int((amounts == value).sum()) for value in self.values(variable)}

    def is_binary(self, variable: Variable) -> bool:
        if variable.category:
            return len(self.levels(variable)) == 2
        return self.step(variable).is_binary and self.step(variable).size > 0

    def is_absorbed(self, variable: Variable) -> bool:
        return (variable.category,) in self.fixed_effects

    def is_settled(self, variable: Variable) -> bool:
        """Whether some category of the model fixes its value, so that it has no effect apart."""
        return variable in self._settled

    def partners(self, variable: Variable) -> list[Variable]:
        """The inputs with which it shares a term, by importance."""
        own = set(variable.factors)
        beside = {factor for term in self._joint_terms if own.intersection(term) for factor in term}
        if not beside:
            return []
        return [v for v in self.variables if v != variable and beside.intersection(v.factors)]

    def _find_levels(self, category: Expression) -> dict[Any, int]:
        info = self.predictor.inputs.factors.get(category)
        found = (info and info.levels) or Levels.of(self.rows.categories(category), self.rows.kept)
        codings = (c for _, subterm in self.predictor.coded_terms for c in subterm.codings)
        contrasts = [c.contrast for c in codings if c.factor == category and c.contrast is not None]
        reference = int(contrasts[0].any(axis=0).argmin()) if contrasts else 0  # it has no column
        levels = list(found.places)
        levels.insert(0, levels.pop(reference))
        return {level: found.counts[level] for level in levels}

    @cached_property
    def _factors(self) -> list[Expression]:
        return list(dict.fromkeys(factor for term in self._terms for factor in term))

    @cached_property
    def _definitions(self) -> dict[Expression, Expression]:
        return find_definitions(self._factors, self.rows, self._some_rows)

    @cached_property
    def _joint_terms(self) -> list[Term]:
        """Those that may involve several inputs."""
        movers = Counter(factor for each in self.by_name.values() for factor in each.factors)
        return [term for term in self._terms if len(term) > 1 or movers[term[0]] > 1]

    @cached_property
    def _settled(self) -> set[Variable]:
        """Among inputs that interact. Aliasing shows as much of one that has a term of its own."""
        factors, rows = self.predictor.inputs.factors, self._some_rows
        alone = [term[0] for term in (*self._terms, *self.fixed_effects) if len(term) == 1]
        categories = [factor for factor in alone if factors[factor].levels]

        def is_settled(variable: Variable) -> bool:
            values = self.rows.table[variable.name].stored.to_numpy()[rows]
            others = (each for each in categories if variable.name not in each.columns)
            return any(is_settled_by(values, self.rows.categories(c).codes[rows]) for c in others)

        return {v for v in self.variables if v.is_column and self.partners(v) and is_settled(v)}

    @cached_property
    def _some_rows(self) -> Array:
        """That stand for all, where a shape is wanted and no exact figure."""
        kept = self.rows.kept
        return np.random.default_rng(0).choice(kept, _SOME_ROWS) if len(kept) > _SOME_ROWS else kept
