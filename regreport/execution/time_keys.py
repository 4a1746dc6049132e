"""Each usable row's place in time and its entity, as keys by which a pass can order the rows."""

from dataclasses import dataclass

import numpy as np

from regreport.arrays import Array
from regreport.execution.blocks import Order, Part
from regreport.frame.structure import Structure
from regreport.frame.timeline import Timeline


@dataclass(frozen=True, eq=False)
class TimeKeys:
    """With no calendar, time is the order of the rows. The keys hold within one part."""

    structure: Structure

    @property
    def entity(self) -> str | None:
        return self.structure.entity

    @property
    def noun(self) -> str:
        return calendar.noun if (calendar := self.structure.calendar) else "row"

    @property
    def season(self) -> int | None:
        calendar = self.structure.calendar
        return calendar.season if calendar and not self.structure.is_staggered else None

    @property
    def sequence(self) -> Order:
        """Each entity's rows, from the earliest."""
        return (self.entities, self.ranks) if self.entity else (self.ranks,)

    def periods(self, part: Part) -> Array:
        """As lags count them, from 0. A period that has no usable row still has its number."""
        periods = Timeline(part.model_frame.table, self.structure).periods[part.model_frame.kept]
        return (periods - periods.min()).astype(int)

    def ranks(self, part: Part) -> Array:
        """Each row's place among the times that have usable rows, for all entities alike."""
        calendar, frame = self.structure.calendar, part.model_frame
        if calendar and self.structure.is_staggered:
            return np.unique(calendar.instants(frame.table)[frame.kept], return_inverse=True)[1]
        periods = part[self.periods]
        return (np.cumsum(np.bincount(periods) > 0) - 1)[periods]

    def entities(self, part: Part) -> Array:
        if self.entity is None:
            return np.zeros(len(part), dtype=int)
        return part.model_frame.categories(self.entity).codes[part.model_frame.kept].astype(int)

    def find(self, part: Part, entities: Array, periods: Array) -> Array:
        """The usable row of each entity and period, or -1."""
        order, span = part.ranked(self.sequence), part[self.periods].max() + 1
        known = (part[self.entities] * span + part[self.periods])[order]
        wanted = entities * span + periods
        places = np.searchsorted(known, wanted).clip(max=len(order) - 1)
        return np.where((known[places] == wanted) & (periods >= 0), order[places], -1)
