"""How sure we can be that one candidate's held-out error is below another's."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from regreport.arrays import Array, row_dots
from regreport.fitting.batch import Place
from regreport.fitting.grouped import Runs, Unfinished
from regreport.sums import Additive

TESTED = -1  # in place of a batch's number, for a line that is not 0 where a row was tested


@dataclass(frozen=True)
class LossProducts(Additive):
    """Products of candidates' losses, by batch, over the units that were held out: rows or groups.

    Products of all pairs would grow with the square of the candidates, so each candidate is
    paired only with a few likely winners, the anchors.
    """

    units: int
    squares: dict[int, Array]
    with_anchors: dict[int, Array]
    unfinished: dict[int, Unfinished]

    @classmethod
    def of(
        cls, batches: Iterable[tuple[int, Array]], anchors: Sequence[Place], runs: Runs | None
    ) -> Self:
        """A batch's losses are kept only until all anchors have come, so theirs should be first."""
        units, squares, with_anchors, unfinished = 0, {}, {}, {}
        waiting, anchored = {}, None
        for batch, losses in batches:
            if runs:
                losses, unfinished[batch] = runs.split(runs.sum(losses))
            if batch == TESTED:
                units = int(np.count_nonzero(losses))
                continue
            squares[batch], waiting[batch] = row_dots(losses, losses), losses
            if anchored is None and all(place.batch in waiting for place in anchors):
                anchored = np.array([waiting[place.batch][place.at] for place in anchors])
            while anchored is not None and waiting:
                batch, losses = waiting.popitem()
                with_anchors[batch] = losses @ anchored.T
        return cls(units, squares, with_anchors, unfinished)

    def finished(self, anchors: Sequence[Place]) -> Self:
        rest = ((batch, groups.sums) for batch, groups in self.unfinished.items())
        return self + self.of(rest, anchors, None)

    def square(self, place: Place) -> float:
        return float(self.squares[place.batch][place.at])

    def standard_error(self, total: float, squares: float) -> float:
        """Of a sum over the units, given the sum of its terms' squares."""
        spread = max(squares - total * total / self.units, 0)
        return math.sqrt(spread * self.units / max(self.units - 1, 1))
