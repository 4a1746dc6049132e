"""How sure we can be that one candidate's held-out error is below another's."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from regreport.arrays import Array, row_dots
from regreport.design.tally import Tally
from regreport.fitting.grouped import Runs, Unfinished


@dataclass(frozen=True)
class LossProducts(Tally):
    """Products of candidates' losses, over the units that were held out: rows or groups.

    Products of all pairs would grow with the square of the candidates, so each candidate is
    paired only with a few likely winners, the anchors.
    """

    units: int
    squares: Array
    with_anchors: Array
    unfinished: Unfinished | None

    @classmethod
    def of(cls, losses: Array, anchors: list[int], runs: Runs | None = None) -> Self:
        """`losses` is candidates by rows, with a last line that is 1 where a row was tested."""
        unfinished = None
        if runs:
            losses, unfinished = runs.split(runs.sum(losses))
        units = int(np.count_nonzero(losses[-1]))
        return cls(units, row_dots(losses, losses), losses[anchors] @ losses.T, unfinished)

    def finished(self, anchors: list[int]) -> Self:
        return self + self.of(self.unfinished.sums, anchors) if self.unfinished else self

    def standard_error(self, total: Array | float, squares: Array | float) -> Array:
        """Of a sum over the units, given the sum of its terms' squares."""
        spread = np.maximum(squares - np.square(total) / self.units, 0)
        return np.sqrt(spread * self.units / max(self.units - 1, 1))
