"""One model's effects and importance, worked out on demand."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.formula.expression import Expression
from regreport.formula.parsing import Term
from regreport.frame.model_frame import ModelFrame
from regreport.frame.summary import Levels
from regreport.inference.estimates import Estimates
from regreport.result.explaining.dependence import definitions, is_settled_by
from regreport.result.explaining.importance import Geometry, shares
from regreport.result.explaining.scenarios import Scenarios, Settings
from regreport.result.explaining.steps import Step, round_step
from regreport.result.explaining.variables import Variable, find_variables
from regreport.result.predictor import Predictor

if TYPE_CHECKING:  # a saved model predicts without statsmodels
    from regreport.scoring.fit import Fit

_SOME_ROWS = 20_000  # that stand for all, where a shape is wanted and no exact figure


class Effect(NamedTuple):
    """The average change in the fitted prediction, with its 95% interval."""

    low: Any
    high: Any
    start: float  # the average fitted prediction at `low`
    estimate: float
    conf_low: float
    conf_high: float

    @property
    def is_clear(self) -> bool:
        return self.conf_low > 0 or self.conf_high < 0


class Explanation:
    """It keeps the model's own columns, and its own part of the triangle."""

    def __init__(self, fit: "Fit", design: Design, rows: ModelFrame) -> None:
        coded, self.predictor = fit.coded, Predictor.of(fit, design)
        self.rows, self._geometry = rows.only(coded.candidate.factors), Geometry.of(fit)
        self._terms, self._dummies = coded.candidate.terms, coded.dummies
        self._coefficients = fit.coefficients
        self._after_bar = {name for t in coded.candidate.absorbed for f in t for name in f.columns}
        self._steps: dict[Variable, Step] = {}
        self._levels: dict[Variable, dict[Any, int]] = {}
        self._effects: dict[object, list[Effect]] = {}

    @cached_property
    def importance(self) -> dict[str, float]:
        """Each input's share of R², from the largest."""
        return shares(self._geometry, [*self.by_name.values()])

    @cached_property
    def variables(self) -> list[Variable]:
        """By importance. A column that has fixed effects cannot be moved apart from them."""
        found = filter(None, map(self.by_name.get, self.importance))
        return [v for v in found if v.has_values and self._after_bar.isdisjoint(v.measure.columns)]

    @cached_property
    def by_name(self) -> dict[str, Variable]:
        inputs = self.predictor.inputs
        factors = {factor: inputs.factors[factor] for term in self._terms for factor in term}
        return {
            each.name: each for each in find_variables(factors, inputs.kinds, self._definitions)
        }

    @property
    def fixed_effects(self) -> tuple[Term, ...]:
        return self._geometry.effects

    def step(self, variable: Variable) -> Step:
        if variable not in self._steps:
            ends = self.predictor.inputs.ranges.get(variable.measure)  # a sample may lack them
            is_time = variable.is_column and self.rows.table[variable.name].is_time
            self._steps[variable] = round_step(
                self.scenarios.amounts(variable),
                (ends.low, ends.high) if ends else None,
                is_time=is_time,
            )
        return self._steps[variable]

    def levels(self, variable: Variable) -> dict[Any, int]:
        """A category's levels with their rows, the reference first."""
        if variable not in self._levels:
            assert variable.category is not None
            self._levels[variable] = self._find_levels(variable.category)
        return self._levels[variable]

    def _find_levels(self, category: Expression) -> dict[Any, int]:
        info = self.predictor.inputs.factors.get(category)
        found = info.levels if info else None
        found = found or Levels.of(self.rows.categories(category), self.rows.kept)
        levels, reference = list(found.places), 0
        for _, subterm in self.predictor.coded_terms[::-1]:
            for coding in subterm.codings:
                if coding.factor == category and coding.contrast is not None:
                    reference = int(coding.contrast.any(axis=0).argmin())  # it has no column
        return {level: found.counts[level] for level in [levels.pop(reference), *levels]}

    def values(self, variable: Variable) -> list[Any]:
        """Those that its effects go between."""
        return [*self.levels(variable)] if variable.category else [*self.step(variable)[:2]]

    def is_absorbed(self, variable: Variable) -> bool:
        return (variable.category,) in self.fixed_effects

    def is_settled(self, variable: Variable) -> bool:
        """Whether some category of the model fixes its value, so that it has no effect apart."""
        return variable in self._settled

    def effects(
        self,
        variable: Variable,
        values: Sequence[Any] | None = None,
        where: tuple[Variable, Any] | None = None,
        *,
        briefly: bool = False,
    ) -> list[Effect]:
        """From the first of the values to each of the others, perhaps with another input set."""
        values = self.values(variable) if values is None else values
        key = variable, tuple(values), where, briefly  # a report asks for most of them twice
        if key not in self._effects:
            self._effects[key] = self._find_effects(variable, values, where, briefly)
        return self._effects[key]

    def _find_effects(
        self,
        variable: Variable,
        values: Sequence[Any],
        where: tuple[Variable, Any] | None,
        briefly: bool,
    ) -> list[Effect]:
        if self.is_settled(variable):
            changes, start = [[np.nan] * 3] * (len(values) - 1), np.nan
        elif self.is_absorbed(variable):
            changes = np.array(self._coefficients.with_intervals())[self._dummies].tolist()
            start = np.nan
        else:
            settings = {variable: values} | ({where[0]: [where[1]] * len(values)} if where else {})
            moves = self.scenarios.moves(settings, briefly=briefly)
            changes = self.predictor.changes(moves[1:] - moves[0]).with_intervals()
            start = self._mean + float(self.predictor.changes(moves[:1]).values[0])
        ends = zip(values[1:], changes, strict=True)
        return [Effect(values[0], high, start, *change) for high, change in ends]

    def now(self, variable: Variable) -> Effect | None:
        """Of an input with lags and two values: the part that shows in the same period."""
        if variable.is_column and any(factor.follows_order for factor in variable.factors):
            return next(iter(self.effects(variable, self.values(variable)[:2], briefly=True)), None)
        return None

    def synergies(self) -> Iterator[tuple[Variable, Variable, Effect]]:
        """Of two yes/no inputs that share a term: the difference in differences."""
        crossed = [v for v in self.variables if self.partners(v) and self.is_binary(v)]
        for first, second in combinations(crossed, 2):
            if second in self.partners(first):
                settings = {first: self.values(first) * 2}
                settings[second] = [value for value in self.values(second) for _ in range(2)]
                moves = self.scenarios.moves(settings)
                change = self.predictor.changes(
                    np.array([[1, -1, -1, 1]]) @ moves
                ).with_intervals()[0]
                apart = self.predictor.changes(np.array([[-1, 1, 1, 0]]) @ moves).values[0]
                yield first, second, Effect(np.nan, np.nan, self._mean + apart, *change)

    def curve(self, settings: Settings) -> Estimates:
        """The average fitted prediction in each scenario."""
        moves, predictor = self.scenarios.moves(settings, self._some_rows), self.predictor
        # Every row is in the average, so one of leverage 1 must not cost it its band.
        inference = replace(predictor.inference, unknowable=None)
        errors = inference.std_errors(moves @ predictor.basis + predictor.basis[0])
        return Estimates(
            self._mean + self.predictor.changes(moves).values, errors, predictor.inference.df
        )

    def partners(self, variable: Variable) -> list[Variable]:
        """The inputs with which it shares a term, by importance."""
        beside = {f for term in self._joint_terms if {*term} & {*variable.factors} for f in term}
        others = self.variables if beside else ()
        return [v for v in others if v != variable and beside.intersection(v.factors)]

    def is_straight(self, variable: Variable) -> bool:
        """Whether every step of an amount has the same effect, wherever it starts."""
        grid = np.linspace(*self.step(variable).reach, 5).tolist()
        moves = self.scenarios.moves({variable: grid}, self._some_rows)
        spreads = np.linalg.norm(self.predictor.column_root, axis=0)
        return bool((np.abs(np.diff(moves, 2, axis=0)) <= 1e-7 * spreads).all())

    def is_binary(self, variable: Variable) -> bool:
        if variable.category:
            return len(self.levels(variable)) == 2
        return self.step(variable).is_binary and self.step(variable).size > 0

    @cached_property
    def scenarios(self) -> Scenarios:
        return Scenarios(self.predictor, self.rows, self._definitions)

    @cached_property
    def _definitions(self) -> dict[Expression, Expression]:
        factors = dict.fromkeys(factor for term in self._terms for factor in term)
        return definitions(factors, self.rows, self._some_rows)

    @cached_property
    def _settled(self) -> set[Variable]:
        """Aliasing shows as much of an input that has a term of its own."""
        factors, rows = self.predictor.inputs.factors, self._some_rows
        alone = {term[0] for term in (*self._terms, *self.fixed_effects) if len(term) == 1}
        crossed = [v for v in self.variables if v.is_column and self.partners(v)]
        return {
            variable
            for variable in crossed
            for category in alone - {*variable.factors}
            if factors[category].levels
            and variable.name not in category.columns
            and is_settled_by(
                self.rows.table[variable.name].stored.to_numpy()[rows],
                self.rows.categories(category).codes[rows],
            )
        }

    @cached_property
    def _joint_terms(self) -> list[Term]:
        """Those that may involve several inputs."""
        movers = Counter(factor for each in self.by_name.values() for factor in each.factors)
        return [term for term in self._terms if len(term) > 1 or movers[term[0]] > 1]

    @cached_property
    def _some_rows(self) -> Array:
        kept = self.rows.kept
        return np.random.default_rng(0).choice(kept, _SOME_ROWS) if len(kept) > _SOME_ROWS else kept

    @cached_property
    def _mean(self) -> float:
        """Of the fitted values."""
        predictor = self.predictor
        return float(predictor.basis[0] @ predictor.inference.coordinates + predictor.response_mean)
