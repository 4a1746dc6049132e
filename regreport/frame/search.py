"""Looking through a frame for its time and its entities. Whole columns are read only on a lead."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.formula.parsing import Candidate
from regreport.frame import entities
from regreport.frame.calendar import Calendar, are_years
from regreport.frame.clock import AFTER_YEAR, Clock
from regreport.frame.common import is_common
from regreport.frame.entities import labels, repeats, tolerated
from regreport.frame.headings import is_identifier, is_other_time, time_unit
from regreport.frame.screening import Screen
from regreport.frame.table import Table
from regreport.options import Options

_MOST_CLOCKS, _MOST_TERMS = 12, 20
_UNIT_ORDER = (None, "year", "period", "quarter", "month", "week", "day", "hour", "age")
_DENSE = 0.6  # the least share of its periods in a series whose times are mere numbers
_MANY_YEARS = 15  # too many to be all different in a cross-section


class Search:
    def __init__(self, table: Table, candidates: Sequence[Candidate], options: Options) -> None:
        self.table, self.screen = table, Screen(table)
        factors = dict.fromkeys(f for c in candidates for f in c.factors[1:])
        responses = dict.fromkeys(c.response for c in candidates)
        self.lags = [f for f in (*factors, *responses) if f.follows_order]
        self.barred = {options.weights, *(r.columns[0] for r in responses)}
        inputs = dict.fromkeys(n for f in factors if not f.is_category for n in f.columns)
        self.measured = self.screen.plain(inputs)
        self.terms = dict.fromkeys(f.columns[0] for f in factors if f.is_category)
        self.favoured = [name for name in (*options.clusters, options.groups) if name]
        self.time_columns = options.time_columns

    @cached_property
    def clocks(self) -> list[Clock]:
        """The ways of telling the time that the sample bears out, the likeliest first."""
        screen, sample = self.screen, self.screen.sample
        texts = (name for name in screen.first("O") if _may_be_date(self.table, name))
        names = list(dict.fromkeys([*screen.named("MOif", time_unit), *screen.first("M"), *texts]))
        names = screen.readable(n for n in names if n not in self.barred and not is_other_time(n))
        singles = [Clock.of(sample, (name,)) for name in names]
        dates = [clock for clock in singles if clock and clock.gives_days]
        dates.sort(key=lambda clock: clock.columns[0] in self.table.names)  # the index first
        counters = [c for c in singles if c and not c.gives_days and time_unit(c.columns[0])]
        counters.sort(key=lambda clock: _UNIT_ORDER.index(time_unit(clock.columns[0])))
        by_unit = {time_unit(name): name for name in reversed(names)}
        groups = [[clock.columns[0], by_unit.get("hour")] for clock in dates[:1]]
        groups += [[by_unit.get(unit) for unit in ("year", *parts)] for parts in AFTER_YEAR]
        joint = [Clock.of(sample, tuple(filter(None, group))) for group in groups if all(group)]
        found = [*dates, *filter(None, joint), *counters]
        return [clock for clock in found if _distinct(clock.read(sample)) > 1][:_MOST_CLOCKS]

    def calendar_if_ordered(self, clock: Clock, entity: str | None = None) -> Calendar | None:
        """Its calendar, if it gives each row, or each row of an entity, a time of its own."""
        if time_unit(clock.columns[0]) == "age" and not is_identifier(entity or ""):
            return None  # it is a time only for someone who is followed
        is_sampled = entity is None or self.screen.readable([entity])
        for table in (self.screen.sample, self.table) if is_sampled else (self.table,):
            times = clock.read(table)
            if repeats(times, *([labels(table[entity])] if entity else [])) > self._allowed(table):
                return None
        if not entities.is_complete(~np.isnan(times)):
            return None
        calendar = Calendar.of(clock, self.table)
        if clock.gives_days:
            return calendar
        # A measured `time` or `days` also differs from row to row, but keeps to no schedule.
        distinct = _distinct(times)
        span = (np.nanmax(times) - np.nanmin(times)) / (calendar.step or np.nan) + 1
        is_long = time_unit(clock.columns[0]) == "year" and distinct >= _MANY_YEARS
        is_shared = entity is not None and 2 * distinct <= len(times)
        is_plain = distinct >= _DENSE * span or is_shared or (is_long and are_years(times))
        return calendar if is_plain else None

    def entity_by_time(self, clock: Clock) -> str | None:
        """The column that tells apart the rows of one time."""
        sample, allowed = self.screen.sample, self._allowed(self.screen.sample)
        is_sampled = self.screen.readable(clock.columns) == [*clock.columns]
        rough = clock.read(sample) if is_sampled else clock.read(self.table)[self.screen.rows]
        leads = [
            name
            for name in self._labels
            if name not in clock.columns and repeats(labels(sample[name]), rough) <= allowed
        ]
        times = clock.read(self.table) if leads else rough
        found = (name for name in leads if entities.keys_rows(name, self.table[name], times))
        return min(found, key=lambda n: (*self._preference(n), self._size(n)), default=None)

    def entity_by_traits(self, *, only_named: bool = False) -> str | None:
        """The column within which the most predictors are constant."""
        if not self._repeating:
            return None
        found = {}
        for name in self._labels:
            is_favoured = name in self.favoured
            is_named = is_favoured or is_identifier(name)
            if (is_named or not only_named) and (traits := self._traits(name, is_named)):
                found[name] = (not is_favoured, -traits, *self._preference(name), self._size(name))
        return min(found, key=found.__getitem__, default=None)

    def _traits(self, name: str, is_named: bool) -> int:
        others = ((n, values) for n, values in self._repeating.items() if n != name)
        return sum(
            entities.is_trait(self.table[name], self._values(lead), is_named=is_named)
            for lead in entities.constant_within(self.screen.sample[name], others)
            # A category with about as many levels is the entities themselves, by another name.
            if self._is_amount(lead) or 2 * self._size(lead) <= self._size(name)
        )

    def common(self, clock: Clock, share: float) -> tuple[str, ...]:
        """The numeric predictors that have that share of their variance between its periods."""
        taken = {*self.barred, *clock.columns}
        names = [name for name in self.measured if name not in taken and self.table[name].is_number]
        is_sampled = self.screen.readable(clock.columns) == [*clock.columns]
        for table, rows in (self.screen.sample, self.screen.rows), (self.table, slice(None)):
            if names and (is_sampled or table is self.table):
                periods = pd.factorize(times := clock.read(table))[0]
                values = {name: self.table[name].numbers[rows] for name in names}
                names = [name for name in names if is_common(periods, times, values[name], share)]
        return tuple(names) if names and entities.is_complete(periods >= 0) else ()

    @cached_property
    def _repeating(self) -> dict[str, Array]:
        """The predictors that could be traits, on the sample."""
        found, categories = {}, self.screen.plain(islice(self.terms, _MOST_TERMS))
        for name, column in (self.measured | categories).items():
            if name not in self.barred and not column.is_time:
                values = self._values(name, self.screen.rows)
                ordered = np.sort(values)
                if 0 < np.count_nonzero(ordered[1:] - ordered[:-1] == 0) < len(values) - 1:
                    found[name] = values
        return found

    def _is_amount(self, name: str) -> bool:
        return name in self.measured and self.table[name].is_number

    def _values(self, name: str, rows: Array | slice = slice(None)) -> Array:
        column = self.table[name]
        return column.numbers[rows] if column.is_number else labels(column, rows)

    @cached_property
    def _labels(self) -> list[str]:
        """The columns that could name entities."""
        screen, sample = self.screen, self.screen.sample
        used = [*self.terms, *(name for name in self.measured if not self.table[name].is_number)]
        listed = [*used[:_MOST_TERMS], *screen.named("Oif", is_identifier), *screen.first("Oi")]
        listed += screen.first("fb", 2)
        names = [n for n in listed if is_identifier(n) or not (time_unit(n) or is_other_time(n))]
        times = {name for clock in self.clocks if clock.gives_days for name in clock.columns}
        taken = {*self.barred, *self.time_columns, *times}
        free = (
            name
            for name in dict.fromkeys([*self.favoured, *names])
            if name not in taken and (is_identifier(name) or not self._is_amount(name))
        )
        return [name for name in screen.readable(free) if entities.could_label(sample[name])]

    def _allowed(self, part: Table) -> float:
        """How many duplicates some of the rows may show. A pair is seldom drawn whole."""
        share = len(part.index) / len(self.table.index)
        return tolerated(len(self.table.index)) * min(1, 2 * share**2) + (share < 1)

    def _preference(self, name: str) -> tuple[bool, ...]:
        is_number = self.table[name].is_number
        is_term = name in self.terms or (name in self.measured and not is_number)
        return name not in self.favoured, not is_term, not is_identifier(name), is_number

    def _size(self, name: str) -> int:
        return len(self.table[name].factorized[1])


def _may_be_date(table: Table, name: str) -> bool:
    """From its first values, since most text is nothing like a date."""
    values = table.read(name, slice(3)).tolist()
    texts = (value for value in values if isinstance(value, str | date | pd.Period))
    return any(sum(map(str.isdigit, str(text))) >= 3 for text in texts)


def _distinct(times: Array) -> int:
    return int(np.count_nonzero(~np.isnan(pd.unique(times))))
