"""The few rows with the largest value of something, for each candidate."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from regreport.arrays import Array
from regreport.execution.blocks import Block


class Row(NamedTuple):
    position: int  # in the data, from 0
    label: Any  # in its index


@dataclass(frozen=True)
class Extremes:
    values: Array  # candidates by rank, largest first
    positions: Array
    labels: Array

    @classmethod
    def of(cls, values: Array, block: Block, keep: int) -> Self:
        """The values must not be negative. They are left as they were."""
        each = np.arange(len(values))
        places, largest = np.empty((keep, len(values)), int), np.empty((keep, len(values)))
        for rank in range(keep):
            places[rank] = values.argmax(axis=1)
            largest[rank] = values[each, places[rank]]
            values[each, places[rank]] = 0
        for rank in reversed(range(keep)):
            values[each, places[rank]] = largest[rank]
        return cls(largest.T, block.in_data(places.T), block.labels(places.T))

    def __add__(self, other: Self) -> Self:
        values = np.hstack([self.values, other.values])
        order = np.argsort(-values, axis=1, kind="stable")[:, : self.values.shape[1]]
        each = np.arange(len(values))[:, None]
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*(np.hstack(pair)[each, order] for pair in pairs))

    def rows(self, at: int, scale: float = 1.0) -> list[tuple[Row, float]]:
        """One candidate's rows, each with its value."""
        rows = map(Row, self.positions[at].tolist(), self.labels[at].tolist())
        return list(zip(rows, (self.values[at] * scale).tolist(), strict=True))
