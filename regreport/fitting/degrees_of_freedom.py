"""Degrees of freedom, from which every adjustment, test and interval starts."""

import math
from typing import NamedTuple


class DegreesOfFreedom(NamedTuple):
    n: int
    rank: int
    model: int  # predictors: coefficients besides the constant
    resid: int

    @classmethod
    def of(cls, n: int, rank: int, has_constant: bool) -> "DegreesOfFreedom":
        return cls(n, rank, rank - has_constant, n - rank)

    def per_resid(self, amount: float) -> float:
        """Such as s², from SSres. A saturated model has none."""
        return amount / self.resid if self.resid else math.nan
