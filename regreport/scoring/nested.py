"""Pairs of candidates of which one lies within the other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from regreport.inference.nesting import find_nested, wald_statistic
from regreport.scoring.fit import Fit


@dataclass(frozen=True)
class Nested:
    smaller: Fit
    larger: Fit

    @property
    def df(self) -> int:
        return self.smaller.df_resid - self.larger.df_resid

    def test(self, robust: bool) -> tuple[float, float]:
        """F and its p-value."""
        smaller, larger = self.smaller, self.larger
        if larger.is_perfect:
            return math.nan, math.nan
        if robust:
            statistic = wald_statistic(smaller.solution, larger.solution, larger.inference)
        else:
            statistic = max(smaller.ssr - larger.ssr, 0) / larger.solution.df.per_resid(larger.ssr)
        return larger.inference.f_test(statistic, self.df)


def nested_pairs(fits: Sequence[Fit]) -> list[Nested]:
    by_solution = {fit.solution: fit for fit in fits}
    return [Nested(by_solution[a], by_solution[b]) for a, b in find_nested(list(by_solution))]
