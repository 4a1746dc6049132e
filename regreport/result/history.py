"""The last values that a model's lags need, and new rows joined on to them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.errors import FormulaError
from regreport.formula.lags import all_lags
from regreport.frame.clock import Clock
from regreport.frame.columns import Column
from regreport.frame.model_frame import ModelFrame
from regreport.frame.structure import Structure
from regreport.frame.table import Table
from regreport.frame.timeline import Timeline
from regreport.limits import MAX_LAG
from regreport.result.inputs import NewRows, another_type
from regreport.result.predictor import Predictor
from regreport.wording import code


@dataclass(frozen=True, eq=False)
class History:
    times: Array  # as the calendar reads them, from the earliest
    columns: dict[str, pd.Series]  # the entity, and the lagged ones, blank where no lag reaches

    @classmethod
    def of_values(cls, times: Array, columns: Mapping[str, list[Any]]) -> Self:
        def series(values: list[Any]) -> pd.Series:
            is_floats = all(value is None or isinstance(value, float) for value in values)
            return pd.Series(values, dtype=float if is_floats else object)

        return cls(times, {name: series(values) for name, values in columns.items()})

    @classmethod
    def of(cls, predictor: Predictor, model_frame: ModelFrame) -> Self | None:
        """There is none without a time, or if a term such as `ewm` would need every row."""
        structure, table = predictor.structure, model_frame.table
        depths = _depths(predictor)
        if not (structure.calendar and 0 < max(depths.values(), default=0) <= MAX_LAG):
            return None
        timeline = Timeline(table, structure)

        def last(depth: float, among: Array) -> Array:
            """So many periods, up to each entity's last among some rows."""
            behind = _by_entity(timeline, among, "max") - timeline.periods
            return (behind >= 0) & (behind < depth)

        # Rows after the last that was fitted may be those to forecast, or may only lack a value.
        is_fitted = np.zeros(len(table.index), dtype=bool)
        is_fitted[model_frame.kept] = True
        needed = {}
        for name, depth in depths.items():
            is_known = table[name].stored.notna().to_numpy()
            needed[name] = is_known & (last(depth, is_fitted) | last(depth, is_known))
        is_needed = np.any(list(needed.values()), axis=0)
        if structure.entity:
            needed[structure.entity] = is_needed
        times = structure.calendar.instants(table)
        rows = np.flatnonzero(is_needed)[np.argsort(times[is_needed], kind="stable")]
        columns = {}
        for name, own in needed.items():
            values = zip(table[name].stored.take(rows).tolist(), own[rows], strict=True)
            columns[name] = [value if is_kept else None for value, is_kept in values]
        return cls.of_values(times[rows], columns)

    def before(self, new: NewRows, predictor: Predictor) -> NewRows:
        """The new rows, with each entity's history in front of them."""
        # The outcome is forecast, and a column that is only lagged may come from here alone.
        lags = all_lags(predictor.inputs.factors)
        only_lagged = [name for name in self.columns if name in lags and min(lags[name]) > 0]
        absent = [name for name in only_lagged if name not in new.table.names]
        if not new.structure.calendar:
            if absent and (calendar := predictor.inputs.structure.calendar):
                raise FormulaError(
                    f"needs earlier values of {code(absent)}. Add {code(calendar.columns)}, so "
                    "that it can continue from the rows that were fitted."
                )
            return new
        entities = None
        if entity := new.structure.entity:
            entities = self._like(entity, new.table[entity].stored)
        timeline = joined_timeline(new.structure, self.times, entities, new.table)
        is_past = np.arange(len(timeline.periods)) < len(self.times)
        is_read = _is_read(predictor, timeline, is_past)
        if not is_read.any():
            if absent:
                raise FormulaError(
                    f"needs earlier values of {code(absent)}, and none of these rows follows on "
                    "from those that were fitted. Add the earlier rows, with their values."
                )
            return new
        optional = [name for name in self.columns if name in only_lagged or name not in lags]
        columns = self._columns(predictor, new, timeline, optional)
        kept = np.flatnonzero(is_read | ~is_past)
        frame = {name: own.take(kept).reset_index(drop=True) for name, own in columns.items()}
        return NewRows(Table(pd.DataFrame(frame, copy=False)), timeline.structure, new.index)

    def _columns(
        self, predictor: Predictor, new: NewRows, timeline: Timeline, optional: list[str]
    ) -> dict[str, pd.Series]:
        """On all rows of the timeline. The new rows may lack the `optional` ones."""
        inputs, table, size = predictor.inputs, new.table, len(self.times)
        twins, places = timeline.earlier(0), np.arange(len(timeline.periods))
        columns = {name: column.stored for name, column in timeline.table.items()}
        for name in filter(None, [*inputs.kinds, *predictor.outcome.kinds, inputs.weights]):
            if name in columns or not (table.has(name) or name in optional):
                continue
            given = table[name].stored if table.has(name) else pd.Series(np.nan, new.index)
            if name in self.columns:
                whole = _joined(self._like(name, given), given)
                # A new row that repeats a period of the history need not repeat its values.
                is_repeat = whole.isna().to_numpy() & (twins >= 0) & (twins < size)
                columns[name] = whole.take(np.where(is_repeat, twins, places))
            else:  # no lag reads it, so any value will do for the history
                columns[name] = given.take((places - size).clip(0))
        return columns

    def _like(self, name: str, new: pd.Series) -> pd.Series:
        """A column's earlier values, provided that the new ones are of their type."""
        past = self.columns[name]
        kinds = [Column.settle(past).kind]
        if past.count() and not Column.settle(new).can_stand_for(kinds):
            raise another_type(name, kinds)
        return past


def continued(predictor: Predictor, history: History | None, new: NewRows) -> NewRows:
    with predictor.inputs.naming_faults():
        return history.before(new, predictor) if history else new


def joined_timeline(
    structure: Structure, times: Array, entities: pd.Series | None, new: Table
) -> Timeline:
    """Of earlier rows, and then the new ones."""
    keys, size = {}, len(times) + len(new.index)
    if calendar := structure.calendar:  # the two may spell times differently, so use numbers
        time = f"{' '.join(calendar.columns)} as a number"
        keys[time] = np.r_[times, calendar.instants(new)]
        plain = replace(calendar, clock=Clock((time,), ("number",)))
        structure = replace(structure, calendar=plain)
    if entity := structure.entity:
        keys[entity] = _joined(entities, new[entity].stored)
    return Timeline(Table(pd.DataFrame(keys, pd.RangeIndex(size))), structure)


def _joined(past: pd.Series, new: pd.Series) -> pd.Series:
    if past.dtype == float and new.dtype.kind in "fiu":
        return pd.Series(np.r_[past, new.to_numpy(float, na_value=np.nan)])
    return pd.Series(np.r_[past.to_numpy(object), new.to_numpy(object)], dtype=object)


def _is_read(predictor: Predictor, timeline: Timeline, is_past: Array) -> Array:
    """Whether each row comes before its entity's new rows, and near enough for their lags."""
    first = _by_entity(timeline, ~is_past, "min")
    behind = first - timeline.periods
    is_read = (behind > 0) & (behind <= max(_depths(predictor).values(), default=0))
    factors = [predictor.response, *predictor.inputs.factors]
    if any(factor.follows_order and not factor.follows_time for factor in factors):
        is_read &= _by_entity(timeline, is_read, "max") == first - 1  # `shift` would jump a gap
    return is_read


def _depths(predictor: Predictor) -> dict[str, float]:
    """How many periods back the model reads each column that it lags."""
    lags = all_lags([predictor.response, *predictor.inputs.factors])
    return {name: max(own) for name, own in lags.items() if max(own) > 0}


def _by_entity(timeline: Timeline, among: Array, end: str) -> Array:
    """For each row, the first or last period of its entity among some rows."""
    periods = pd.Series(np.where(among, timeline.periods, np.nan))
    return periods.groupby(timeline.entities).transform(end).to_numpy()
