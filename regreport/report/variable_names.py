"""A model's inputs and their values, in the reader's words and units."""

import calendar
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regreport.formula.lags import shortest_lags
from regreport.frame.calendar import are_years
from regreport.report.expression_words import WEEKDAY_PARTS, date_part_of
from regreport.report.labels import Labels, key_of, level_key
from regreport.report.privacy import is_identifier
from regreport.report.units import Unit
from regreport.result.explaining.explanation import Effect, Explanation
from regreport.result.explaining.variables import Variable
from regreport.wording import count

_PART_VALUES = {
    "month": dict(enumerate(calendar.month_name)),
    **{part: dict(enumerate(calendar.day_name)) for part in WEEKDAY_PARTS},
}
_SECONDS_IN_DAY = 86_400


@dataclass(frozen=True)
class VariableNames:
    explanation: Explanation
    labels: Labels
    times: Collection[str]  # the columns that say when a row is
    clusters: Collection[str]
    withholds: bool = True  # the levels of identifiers

    def of(self, variable: Variable) -> str:
        if variable.date_part:
            return self._of_date_part(variable, variable.date_part)
        name = self.labels.in_words(variable.measure)
        if name in self.times and self.is_date(variable):
            return f"time ({name})"
        return f"earlier {name}" if self.is_past(variable) else name

    def _of_date_part(self, variable: Variable, part: str) -> str:
        if label := self.labels.given.get(key_of(variable.factors[0])):
            return label
        if part == "month":
            return "month of the year"
        return date_part_of(part, self.labels.of_column(variable.measure.columns[0]))

    def of_share(self, name: str) -> str:
        """Of an entry of the importance, which may be the fixed effects."""
        if variable := self.explanation.by_name.get(name):
            return self.of(variable)
        return " and ".join(map(self.labels.of_term, self.explanation.fixed_effects))

    def is_past(self, variable: Variable) -> bool:
        """Whether the model reads only earlier values of it."""
        return variable.is_column and all(
            factor.follows_order
            and shortest_lags(factor, is_row_wise=False).get(variable.name, 0) > 0
            for factor in variable.factors
        )

    def effect_now(self, variable: Variable) -> Effect | None:
        """The part that shows in the same period, if the input has both that and lags."""
        return None if self.is_past(variable) else self.explanation.now(variable)

    def value(self, variable: Variable, value: Any) -> str:
        """A level, or an amount with its unit."""
        factor = variable.category or variable.measure
        if level_key(value) in self.labels.levels.get(key_of(factor.plain), {}):
            return self.labels.of_level(factor, value)
        if named := _PART_VALUES.get(variable.date_part or "", {}).get(value):
            return named
        return _level_text(value) if variable.category else self._amount(variable, value)

    def _amount(self, variable: Variable, value: float) -> str:
        """A date or a duration comes as days."""
        time_unit = self.explanation.step(variable).noun
        if self.is_date(variable):
            date = pd.Timestamp(round(value * _SECONDS_IN_DAY), unit="s")
            return date.strftime("%b %Y" if time_unit == "year" else "%d %b %Y").lstrip("0")
        if time_unit:
            return Unit("days").exact(value)
        if self.is_year(variable):
            return f"{value:g}"
        return self.labels.unit(variable.measure).exact(value)

    def step(self, variable: Variable) -> str:
        """Such as "500 sq ft more"."""
        step = self.explanation.step(variable)
        if step.noun:
            length = Unit(f"{step.noun}s").exact(step.size)
            return f"{length} {'later' if self.is_date(variable) else 'longer'}"
        unit = self.labels.unit(variable.measure).of_differences
        size = unit.exact(step.size)
        return f"{size} more" if unit.name else f"an increase of {size}"

    def is_date(self, variable: Variable) -> bool:
        return variable.is_column and self.explanation.rows.table[variable.name].kind == "date"

    def is_year(self, variable: Variable) -> bool:
        step, unit = self.explanation.step(variable), self.labels.units.get(variable.name)
        return step.is_whole and unit in (None, "years") and are_years(np.array(step.reach))

    def is_private(self, variable: Variable) -> bool:
        """Whether its levels are withheld."""
        if variable.category is None or not self.withholds:
            return False
        return is_identifier(self.explanation.levels(variable))

    def is_shown(self, variable: Variable) -> bool:
        """Not if its levels are private, too many, or clusters, which have no sound interval."""
        is_clustered = variable.category is not None and variable.name in self.clusters
        return not (
            is_clustered or self.explanation.is_absorbed(variable) or self.is_private(variable)
        )

    def level(self, variable: Variable, level: Any) -> str:
        """With its rows, if they are counted."""
        value, rows = self.value(variable, level), self.explanation.sizes(variable).get(level)
        return f"{value} ({count(rows, 'row')})" if rows else value

    @property
    def outcome(self) -> str:
        return self.labels.in_words(self.explanation.predictor.transform.base)

    @property
    def outcome_unit(self) -> Unit:
        return self.labels.unit(self.explanation.predictor.transform.base)


def _level_text(level: Any) -> str:
    if isinstance(level, bool | np.bool_):
        return "yes" if level else "no"
    return str(level).removesuffix(" 00:00:00") if isinstance(level, pd.Timestamp) else str(level)
