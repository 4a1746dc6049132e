"""A random sample of the usable rows, drawn part by part."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.frame.model_frame import ModelFrame

SAMPLED_ROWS = 5_000


@dataclass(frozen=True)
class Sample:
    """Each row draws a ticket, and the lowest stay."""

    rows: pd.DataFrame
    tickets: Array

    @classmethod
    def of(cls, model_frame: ModelFrame) -> Self | None:
        if not len(kept := model_frame.kept):
            return None
        tickets = np.random.default_rng(model_frame.part).random(len(kept))
        drawn = _lowest(tickets)
        table = model_frame.table.take(kept[drawn], model_frame.recipe.columns)
        return cls(pd.DataFrame({name: own.stored for name, own in table.items()}), tickets[drawn])

    def __add__(self, other: Self) -> Self:
        tickets = np.r_[self.tickets, other.tickets]
        rows, drawn = pd.concat([self.rows, other.rows]), _lowest(tickets)
        return type(self)(rows.take(drawn).reset_index(drop=True), tickets[drawn])


def _lowest(tickets: Array) -> Array:
    return np.sort(np.argpartition(tickets, min(SAMPLED_ROWS, len(tickets) - 1))[:SAMPLED_ROWS])
