"""How the rows hang together: in time, by entity, both or neither."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from regreport.errors import RegreportError, suggestion
from regreport.formula.parsing import Candidate
from regreport.frame.calendar import SINGLE_STEPS, Calendar
from regreport.frame.clock import Clock
from regreport.frame.entities import labels, repeats
from regreport.frame.headings import time_unit
from regreport.frame.search import Search
from regreport.frame.table import Table
from regreport.options import Options
from regreport.wording import code

_FEW_ENTITIES, _FEW_PERIODS = 5, 12  # with fewer of both, a panel is just a two-way table
# Of a predictor's variance, between periods. In a panel, most predictors share some trend.
_COMMON, _COMMON_IN_PANEL = 0.5, 0.95
_EARLIEST_YEAR = 30  # in two digits. Years of service or of schooling start lower.


@dataclass(frozen=True)
class Structure:
    calendar: Calendar | None = None
    entity: str | None = None
    is_staggered: bool = False  # whether each entity is seen at times of its own
    common: tuple[str, ...] = ()  # predictors that the rows of a period all but share

    def __bool__(self) -> bool:
        return bool(self.columns)

    @property
    def is_pooled(self) -> bool:
        """Whether each period has many rows, and nothing tells them apart."""
        return bool(self.common) and self.entity is None

    @property
    def is_regular(self) -> bool:
        return bool(self.calendar and self.calendar.step) and not self.is_staggered

    @property
    def columns(self) -> tuple[str, ...]:
        times = self.calendar.columns if self.calendar else ()
        return times if self.entity is None else (*times, self.entity)


def find_structure(table: Table, candidates: Sequence[Candidate], options: Options) -> Structure:
    """What the options give, checked, and what can be found of the rest."""
    for name in options.time_columns:
        _require_column("time", name, table)
    if options.entity:
        _require_column("entity", options.entity, table)
    if not len(table.index) or (options.time is False and options.entity is False):
        return Structure()
    search = Search(table, candidates, options)
    structure = _obey(search, options) if options.time else _look(search, options)
    if options.time is None and structure.calendar is None and options.entity is not False:
        _refuse_blind_lags(search, structure.entity)
    if structure.calendar and structure.entity:
        return replace(structure, common=search.common(structure.calendar.clock, _COMMON_IN_PANEL))
    if structure or search.lags or options.time is False:
        return structure
    for clock in filter(_is_dated, search.clocks):
        is_seniority = not clock.gives_days and np.nanmin(clock.read(table)) < _EARLIEST_YEAR
        if not is_seniority and (common := search.common(clock, _COMMON)):
            return Structure(Calendar.of(clock, table), common=common)
    return structure


def _is_dated(clock: Clock) -> bool:
    """A date or a year is a time even where it repeats. A counter may be anything."""
    return clock.gives_days or time_unit(clock.columns[0]) == "year"


def _look(search: Search, options: Options) -> Structure:
    """One regular series, or else a panel, or else times that merely order the rows."""
    table, entity, may_look = search.table, options.entity or None, options.entity is None
    clocks = [] if options.time is False else [c for c in search.clocks if entity not in c.columns]
    fallback = Structure(entity=entity)
    unused = []
    for clock in clocks:
        if (calendar := search.calendar_if_ordered(clock, entity)) is None:
            unused.append(clock)
        elif calendar.step and may_look:
            return _structure(table, calendar, search.entity_by_traits(only_named=True))
        elif (found := _structure(table, calendar, entity)).is_regular:
            return found
        elif not fallback.calendar:
            fallback = found
    if not may_look:
        return fallback
    panels = (panel for clock in unused if (panel := _panel(search, clock)))
    if first := next(panels, None):
        return next((panel for panel in chain([first], panels) if panel.is_regular), first)
    entity = search.entity_by_traits(only_named=bool(fallback))
    return _structure(table, fallback.calendar, entity)


def _panel(search: Search, clock: Clock) -> Structure | None:
    key = search.entity_by_time(clock)
    calendar = search.calendar_if_ordered(clock, key) if key else None
    if not (key and calendar):
        return None
    entities = len(search.table[key].factorized[1])
    is_ample = entities >= _FEW_ENTITIES or len(search.table.index) >= _FEW_PERIODS * entities
    return _structure(search.table, calendar, key) if is_ample or search.lags else None


def _obey(search: Search, options: Options) -> Structure:
    table, columns = search.table, options.time_columns
    if (clock := Clock.of(table, columns)) is None:
        raise _not_a_time(table, columns)
    times, entity = clock.read(table), options.entity or None
    if options.entity is None and repeats(times):
        entity = search.entity_by_time(clock)
    elif options.entity is None:
        entity = search.entity_by_traits(only_named=True)
    parts = [times, labels(table[entity])] if entity else [times]
    if repeats(*parts):
        frame = pd.DataFrame(dict(enumerate(parts))).dropna()
        row = frame.index[frame.duplicated()][0]
        raise _repeated_time(table, columns, entity, row, search.entity_by_time(clock))
    return _structure(table, Calendar.of(clock, table), entity)


def _refuse_blind_lags(search: Search, entity: str | None) -> None:
    """With no time a lag goes down the frame, which dates that repeat may show to be wrong."""
    table, lags = search.table, [lag.label for lag in search.lags if lag.follows_time]
    clock = next(filter(_is_dated, search.clocks), None) if lags else None
    if clock is None:
        return
    times = pd.Series(clock.read(table))
    steps = times.groupby(labels(table[entity]) if entity else np.zeros(len(times))).diff()
    if (steps < 0).any() and repeats(times.to_numpy()):
        raise RegreportError(
            f"`{lags[0]}` has no time to follow: {code(clock.columns)} repeats, and the rows are "
            "not in its order. Pass as `entity` one column that tells apart the rows of each "
            "time, or pass `time=False` to follow the frame's order."
        )


def describe_row(table: Table, names: Sequence[str], row: int) -> str:
    return " and ".join(f"`{name}` is {str(table[name].stored.iloc[row])!r}" for name in names)


def _repeated_time(
    table: Table, columns: Sequence[str], entity: str | None, row: int, key: str | None
) -> RegreportError:
    where = describe_row(table, [*columns, *filter(None, [entity])], row)
    if key not in (None, entity):
        fix = f'Pass `entity="{key}"`, which tells them apart.'
    elif entity:
        fix = "Drop or combine such rows, or give a finer `time` or `entity`."
    else:
        fix = "Pass as `entity` the column that tells them apart, or drop or combine such rows."
    return RegreportError(
        f"Times repeat{' within an entity' if entity else ''}: in several rows, {where}. {fix}"
    )


def _require_column(option: str, name: str, table: Table) -> None:
    if (count := table.names.count(name)) > 1:
        raise RegreportError(
            f"`{option}` uses `{name}`, but {count} columns have that name. "
            "Rename or drop the duplicates."
        )
    if not count and name not in table.levels:
        raise RegreportError(
            f"`{option}` uses `{name}`, which is not a column or an index level. "
            f"{suggestion(name, [*table.names, *table.levels])}"
        )


def _not_a_time(table: Table, columns: Sequence[str]) -> RegreportError:
    if len(columns) > 1:
        return RegreportError(
            f"`time` uses {code(columns)}, which do not make a time. Give a year and then its "
            "quarter, week, month, or month and day; or combine them with `pd.to_datetime`."
        )
    known = table[columns[0]].stored.dropna()
    holds = f"holds values such as {str(known.iloc[0])!r}" if len(known) else "is empty"
    return RegreportError(
        f"`time` uses `{columns[0]}`, which {holds}, and cannot be read as times in just one way. "
        "Convert it to dates (`pd.to_datetime`) or to numbers that count periods."
    )


def _structure(table: Table, calendar: Calendar | None, entity: str | None) -> Structure:
    if calendar is None or entity is None:
        return Structure(calendar, entity)
    periods, codes = calendar.periods(table), labels(table[entity])
    order = np.lexsort((periods, codes))
    steps = np.diff(periods[order])[np.diff(codes[order]) == 0]
    is_staggered = (steps == 1).sum() < SINGLE_STEPS * (steps > 0).sum()
    return Structure(calendar, entity, bool(is_staggered))
