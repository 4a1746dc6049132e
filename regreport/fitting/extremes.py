"""The few rows with the largest value of something, for each candidate."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from regreport.arrays import Array
from regreport.design.blocks import Block


@dataclass(frozen=True)
class Extremes:
    values: Array  # candidates by rank, largest first
    labels: Array  # from the frame's index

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
        return cls(largest.T, block.labels(places.T))

    def __add__(self, other: Self) -> Self:
        values = np.hstack([self.values, other.values])
        order = np.argsort(-values, axis=1, kind="stable")[:, : self.values.shape[1]]
        each = np.arange(len(values))[:, None]
        return type(self)(values[each, order], np.hstack([self.labels, other.labels])[each, order])

    def rows(self, at: int, scale: float = 1.0) -> list[tuple[Any, float]]:
        """One candidate's labels, each with its value."""
        return list(zip(self.labels[at].tolist(), (self.values[at] * scale).tolist(), strict=True))
