"""How a model's prediction moves with each of its inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from regreport.design.build import Design
from regreport.frame.model_frame import ModelFrame
from regreport.inference.estimates import Estimates
from regreport.result.explaining.inventory import Inventory
from regreport.result.explaining.scenarios import Scenarios, Settings
from regreport.result.explaining.variables import Variable

if TYPE_CHECKING:  # a saved model predicts without statsmodels
    from regreport.scoring.fit import Fit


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


class Explanation(Inventory):
    """The inputs, with their effects."""

    def __init__(self, fit: "Fit", design: Design, rows: ModelFrame) -> None:
        super().__init__(fit, design, rows)
        self._coefficients, self._dummies = fit.coefficients, fit.coded.dummies
        self._effects: dict[object, list[Effect]] = {}  # a report asks for most of them twice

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
        key = variable, tuple(values), where, briefly
        if key not in self._effects:
            settings = {variable: values}
            if where:
                settings[where[0]] = [where[1]] * len(values)
            start, changes = self._changes(variable, settings, briefly)
            ends = zip(values[1:], changes, strict=True)
            self._effects[key] = [Effect(values[0], high, start, *change) for high, change in ends]
        return self._effects[key]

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
                no, yes = self.values(second)
                settings = {first: self.values(first) * 2, second: [no, no, yes, yes]}
                neither, one, other, both = self._scenarios.moves(settings)
                apart = one + other - neither  # where both would be without their interaction
                found = self.predictor.changes(np.array([apart, both - apart]))
                start, change = self._mean + found.values[0], found.with_intervals()[1]
                yield first, second, Effect(np.nan, np.nan, start, *change)

    def curve(self, settings: Settings) -> Estimates:
        """The average fitted prediction in each scenario."""
        predictor, moves = self.predictor, self._scenarios.moves(settings, self._some_rows)
        # Every row is in the average, so one of leverage 1 must not cost it its band.
        inference = replace(predictor.inference, unknowable=None)
        errors = inference.std_errors(moves @ predictor.basis + predictor.basis[0])
        return Estimates(self._mean + predictor.changes(moves).values, errors, inference.df)

    def is_straight(self, variable: Variable) -> bool:
        """Whether every step of an amount has the same effect, wherever it starts."""
        grid = np.linspace(*self.step(variable).reach, 5).tolist()
        moves = self._scenarios.moves({variable: grid}, self._some_rows)
        spreads = np.linalg.norm(self.predictor.column_root, axis=0)
        return bool((np.abs(np.diff(moves, 2, axis=0)) <= 1e-7 * spreads).all())

    def _changes(
        self, variable: Variable, settings: Settings, briefly: bool
    ) -> tuple[float, list[list[float]]]:
        """The average prediction in the first scenario, and each other's change and interval."""
        if self.is_settled(variable):
            return np.nan, [[np.nan] * 3] * (len(settings[variable]) - 1)
        if self.is_absorbed(variable):
            return np.nan, np.array(self._coefficients.with_intervals())[self._dummies].tolist()
        moves = self._scenarios.moves(settings, briefly=briefly)
        moves[1:] -= moves[0]
        (start, *_), *changes = self.predictor.changes(moves).with_intervals()
        return self._mean + start, changes

    @cached_property
    def _scenarios(self) -> Scenarios:
        return Scenarios(self.predictor, self.rows, self._definitions)

    @cached_property
    def _mean(self) -> float:
        """Of the fitted values."""
        return float(self.predictor.slopes[0] + self.predictor.response_mean)
