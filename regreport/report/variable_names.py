"""A model's inputs, their values and their effects, in the reader's words and units."""

import calendar
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regreport.formula.expression import Expression
from regreport.formula.lags import shortest_lags
from regreport.frame.calendar import are_years
from regreport.report.labels import Labels, key_of, level_key
from regreport.report.privacy import is_identifier
from regreport.result.explaining.explanation import Effect, Explanation
from regreport.result.explaining.variables import Variable
from regreport.wording import count, digits_for, number

_DAYS = dict(enumerate(calendar.day_name))
_PARTS = {"month": dict(enumerate(calendar.month_name))} | dict.fromkeys(
    ["dayofweek", "day_of_week", "weekday"], _DAYS
)
_MOST_SPLITS = 3
_FEW_ROWS, _ENOUGH_ROWS, _RARE_SHARE = 5, 30, 0.02


@dataclass(frozen=True)
class VariableNames:
    explanation: Explanation
    labels: Labels
    times: Collection[str]  # the columns that say when a row is
    clusters: Collection[str]
    withholds: bool = True  # the levels of identifiers

    def of(self, variable: Variable) -> str:
        if variable.date_part and key_of(variable.factors[0]) not in self.labels.given:
            part = (
                "day of the week" if _PARTS.get(variable.date_part) is _DAYS else variable.date_part
            )
            whole = self.labels.of(Expression.of_column(variable.measure.columns[0]))
            return "month of the year" if part == "month" else f"{part} of {whole}"
        name = self.labels.of(variable.factors[0] if variable.date_part else variable.measure)
        if name in self.times and self.is_date(variable):
            return f"time ({name})"
        return f"earlier {name}" if self.is_past(variable) else self._in_words(variable) or name

    def _in_words(self, variable: Variable) -> str | None:
        """For the usual ways to write a change."""
        label = variable.measure.label
        found = re.fullmatch(r"(lag\()?diff\((np\.log\()?\w+\)+", label)
        if not found or label in self.labels.given:
            return None
        column = self.labels.of(Expression.of_column(variable.measure.columns[0]))
        return f"{'earlier ' * bool(found[1])}change in {'log ' * bool(found[2])}{column}"

    def of_share(self, name: str) -> str:
        """Of an entry of the importance, which may be the fixed effects."""
        if variable := self.explanation.by_name.get(name):
            return self.of(variable)
        terms = self.explanation.fixed_effects
        return " and ".join(" × ".join(self.labels.of(f.plain) for f in term) for term in terms)

    def is_past(self, variable: Variable) -> bool:
        """Whether the model reads only earlier values of it."""
        return variable.is_column and all(
            factor.follows_order
            and shortest_lags(factor, is_row_wise=False).get(variable.name, 0) > 0
            for factor in variable.factors
        )

    def value(self, variable: Variable, value: Any) -> str:
        """A level, or an amount with its unit."""
        factor, measure = variable.category or variable.measure, variable.measure
        if level_key(value) in self.labels.levels.get(key_of(factor.plain), {}):
            return self.labels.of_level(factor, value)
        if named := _PARTS.get(variable.date_part or "", {}).get(value):
            return named
        if variable.category:
            if isinstance(value, bool | np.bool_):
                return "yes" if value else "no"
            return str(value).removesuffix(" 00:00:00" * isinstance(value, pd.Timestamp))
        step = self.explanation.step(variable)
        if self.is_date(variable):
            date = pd.Timestamp(0).as_unit("s") + pd.Timedelta(round(value * 86_400), "s")
            return date.strftime("%b %Y" if step.noun == "year" else "%d %b %Y").lstrip("0")
        if step.noun:
            return f"{plain_number(value)} day{'' if value == 1 else 's'}"
        if self.is_year(variable):
            return f"{value:g}"
        return self.labels.amount(plain_number(value), measure)

    def step(self, variable: Variable) -> str:
        """Such as "500 sq ft more"."""
        step = self.explanation.step(variable)
        if step.noun:
            size = f"{plain_number(step.size)} {step.noun}{'s' * (step.size != 1)}"
            return f"{size} {'later' if self.is_date(variable) else 'longer'}"
        size = self.labels.difference(plain_number(step.size), variable.measure)
        if plural := re.fullmatch(r"1 ([a-z]{3,}s)", size):
            return f"an increase of 1 (in {plural[1]})"
        return f"{size} more" if size != plain_number(step.size) else f"an increase of {size}"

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

    def common_levels(self, variable: Variable) -> dict[Any, int]:
        """With their rows. The first is the one to compare with: the reference, unless rare."""
        levels = self.explanation.levels(variable)
        fewest = np.clip(_RARE_SHARE * sum(levels.values()), _FEW_ROWS, _ENOUGH_ROWS)
        by_size = sorted(levels, key=lambda level: -levels[level])
        common = [level for level in levels if levels[level] >= fewest or level in by_size[:2]]
        base = next(iter(levels))
        is_typical = levels[base] >= max(fewest, levels[by_size[0]] / 10)
        return {level: levels[level] for level in [base if is_typical else by_size[0], *common]}

    def splits(self, variable: Variable) -> list[Any]:
        """The few values at which to show another input's effect: for levels, the commonest."""
        if variable.category is None:
            return self.explanation.values(variable)
        return self.commonest(variable, _MOST_SPLITS)

    def commonest(self, variable: Variable, most: int) -> list[Any]:
        """Of the levels that are not rare, in their own order."""
        common = self.common_levels(variable)
        chosen = sorted(common, key=lambda level: -common[level])[:most]
        return [level for level in self.explanation.levels(variable) if level in chosen]

    def level(self, variable: Variable, level: Any) -> str:
        """With its rows, if they are counted."""
        value, rows = self.value(variable, level), self.explanation.sizes(variable).get(level)
        return f"{value} ({count(rows, 'row')})" if rows else value

    @property
    def outcome(self) -> str:
        return self.labels.of(self.explanation.predictor.transform.base)

    def changes(self, effect: Effect) -> list[float]:
        """The estimate and its interval in the outcome's units, or of a logarithm as shares."""
        transform, figures = self.explanation.predictor.transform, np.array(effect[3:])
        if transform.is_log:
            found = np.expm1(np.minimum(figures / transform.slope, 700))
        elif transform.curve == "linear":
            found = figures / transform.slope
        else:  # from the average prediction
            ends = transform.restore(
                effect.start + np.r_[0, figures], self.explanation.predictor.bias
            )
            found = ends[1:] - ends[0]
        return [float(found[0]), *np.sort(found[1:]).tolist()]

    def change(self, value: float, figures: list[float], *, signed: bool = False) -> str:
        """One of those figures, with digits enough to tell them apart."""
        transform, (estimate, _, high) = self.explanation.predictor.transform, figures
        sign = "+" if signed and value > 0 else ""
        if transform.is_log:
            digits = (
                2 if high - estimate > abs(estimate) / 20 else digits_for(estimate, high - estimate)
            )
            return f"{sign}{number(100 * value, digits)}%"
        text = sign + number(value, min(digits_for(estimate, high - estimate), 5))
        return self.labels.difference(text, transform.base)


def plain_number(value: float) -> str:
    """With no more digits than it has."""
    if value and not -5 < math.log10(abs(value)) < 15:
        return number(value)
    value = float(f"{value:.7g}") if 0 < abs(value) < 1e4 else value  # as float32 would show noise
    return f"{value:z,.12g}".replace("-", "−") if abs(value) < 1e12 else f"{value:,.0f}"
