"""How the rows hang together: in time, by entity, both or neither."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regreport.errors import RegreportError, suggestion
from regreport.formula.parsing import Candidate
from regreport.frame.calendar import SINGLE_STEPS, Calendar
from regreport.frame.clock import Clock
from regreport.frame.entities import labels, repeats
from regreport.frame.search import Search
from regreport.frame.table import Table
from regreport.options import Options
from regreport.wording import code

_FEW_ENTITIES, _FEW_PERIODS = 5, 12  # with fewer of both, a panel is just a two-way table


@dataclass(frozen=True)
class Structure:
    calendar: Calendar | None = None
    entity: str | None = None
    is_staggered: bool = False  # whether each entity is seen at times of its own

    def __bool__(self) -> bool:
        return bool(self.columns)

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
    calendar, entity = _obey(search, options) if options.time else _look(search, options)
    is_staggered = bool(calendar and entity and _is_staggered(table, calendar, entity))
    return Structure(calendar, entity, is_staggered)


def _look(search: Search, options: Options) -> tuple[Calendar | None, str | None]:
    entity, may_look = options.entity or None, options.entity is None
    clocks = [] if options.time is False else [c for c in search.clocks if entity not in c.columns]
    irregular = None
    for clock in clocks:
        if (calendar := search.orders(clock, entity)) and calendar.step:
            return calendar, search.with_traits(only_named=True) if may_look else entity
        irregular = irregular or calendar
    if not may_look:
        return irregular, entity
    for clock in clocks:
        key = None if irregular and clock == irregular.clock else search.key_for(clock)
        if key and (calendar := search.orders(clock, key)):
            periods = len(pd.unique(calendar.instants(search.table)))
            is_wide = len(search.table[key].factorized[1]) >= _FEW_ENTITIES
            if is_wide or periods >= _FEW_PERIODS or search.has_lags:
                return calendar, key
    return irregular, search.with_traits(only_named=irregular is not None)


def _obey(search: Search, options: Options) -> tuple[Calendar, str | None]:
    table, columns = search.table, options.time_columns
    if (clock := Clock.of(table, columns)) is None:
        raise _not_a_time(table, columns)
    times, entity = clock.read(table), options.entity or None
    if options.entity is None:
        entity = search.key_for(clock) if repeats(times) else search.with_traits(only_named=True)
    parts = [times, labels(table[entity])] if entity else [times]
    if repeats(*parts):
        frame = pd.DataFrame(dict(enumerate(parts))).dropna()
        row = frame.index[frame.duplicated()][0]
        raise repeated_time(table, columns, entity, row, search.key_for(clock))
    return Calendar.of(clock, table), entity


def repeated_time(
    table: Table, columns: Sequence[str], entity: str | None, row: int, key: str | None = None
) -> RegreportError:
    def shown(name: str) -> str:
        return f"`{name}` is {str(table[name].stored.iloc[row])!r}"

    where = " and ".join(map(shown, [*columns, *filter(None, [entity])]))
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


def _is_staggered(table: Table, calendar: Calendar, entity: str) -> bool:
    periods, codes = calendar.periods(table), labels(table[entity])
    order = np.lexsort((periods, codes))
    steps = np.diff(periods[order])[np.diff(codes[order]) == 0]
    return bool((steps == 1).sum() < SINGLE_STEPS * (steps > 0).sum())
