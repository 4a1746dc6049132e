"""Which row comes before which: in time, and within the entity."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.errors import FormulaError
from regreport.frame.entities import labels
from regreport.frame.structure import Structure, describe_row
from regreport.frame.table import Table
from regreport.wording import code


@dataclass(frozen=True, eq=False)
class Timeline:
    """With no calendar, time is the frame's order. With no entity, all rows are one series."""

    table: Table
    structure: Structure

    @cached_property
    def entities(self) -> Array:
        """A code for each row, NaN if it is missing."""
        name = self.structure.entity
        return np.zeros(len(self.table.index)) if name is None else labels(self.table[name])

    @cached_property
    def periods(self) -> Array:
        """Whole numbers, one apart for an entity's consecutive periods. NaN if a row has none."""
        calendar = self.structure.calendar
        times = calendar.periods(self.table) if calendar else np.arange(len(self.entities))
        times = np.where(np.isnan(self.entities), np.nan, times)
        if calendar and not self.structure.is_staggered:
            return times
        return pd.Series(times).groupby(self.entities).rank(method="dense").to_numpy()

    def earlier(self, periods: int) -> Array:
        """The position of the row so many periods before each row, or -1 if there is none."""
        keys, rows = self._keys
        wanted = pd.MultiIndex.from_arrays([self.entities, self.periods - periods])
        return np.append(rows, -1)[keys.get_indexer(wanted)]

    def is_edge(self, periods: int) -> Array:
        """Whether going back so many periods leaves the span of the row's entity."""
        by_entity, wanted = pd.Series(self.periods).groupby(self.entities), self.periods - periods
        return np.asarray(
            (wanted < by_entity.transform("min")) | (wanted > by_entity.transform("max"))
        )

    def require_one_value(self, label: str, values: pd.DataFrame) -> None:
        """A duplicated row does no harm, but two values for one period leave a lag in doubt."""
        if len(self._keys[1]) == np.count_nonzero(~np.isnan(self.periods)):
            return
        rows = np.flatnonzero((twins := self.earlier(0)) >= 0)
        own, other = (values.iloc[at].reset_index(drop=True) for at in (rows, twins[rows]))
        if (differs := ~((own == other) | (own.isna() & other.isna())).all(axis=1)).any():
            where = describe_row(self.table, self.structure.columns, rows[differs][0])
            raise FormulaError(
                f"has `{label}`, but in rows with different values {where}. Drop or combine "
                "them, or pass as `entity` the column that tells them apart."
            )

    def require_order(self, label: str, groups: Array, spelling: str) -> None:
        """pandas goes down the frame, within its own `groups`. That must be the way of time."""
        if not self.structure:
            return
        rows = np.flatnonzero(~np.isnan(self.periods + groups))
        rows = rows[np.argsort(groups[rows], kind="stable")]
        is_inside = np.diff(groups[rows]) == 0
        entity, calendar = self.structure.entity, self.structure.calendar
        if np.diff(self.entities[rows])[is_inside].any():
            fault = f"from one `{entity}` into the next"
            fix = f"group by `{entity}` first, or pass `entity=False` if the rows are one series"
        elif calendar and (np.diff(self.periods[rows])[is_inside] < 0).any():
            fault, fix = "against time", f"sort the rows by {code(calendar.columns)}"
        else:
            return
        raise FormulaError(
            f"has `{label}`, which follows the frame's order, and so would run {fault}. "
            f"Write it with `{spelling}`, which follows time within each entity, or {fix}."
        )

    @cached_property
    def _keys(self) -> tuple[pd.MultiIndex, Array]:
        """Each entity's periods, and the first row of each."""
        keys = pd.MultiIndex.from_arrays([self.entities, self.periods])
        rows = np.flatnonzero(~np.isnan(self.periods) & ~keys.duplicated())
        return keys[rows], rows
