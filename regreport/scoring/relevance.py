"""Whether time or entities that were found, and not given, should change the method."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from regreport.design.build import Design
from regreport.execution.source import Rows
from regreport.execution.time_keys import TimeKeys
from regreport.fitting.solution import Solution
from regreport.inference.links import Links
from regreport.validation import echoes


class Relevance:
    def __init__(self, design: Design, rows: Rows, judged: Solution, whose: str) -> None:
        """It goes by the errors of one model, which the reasons call `whose`."""
        self._design, self._rows, self._judged, self._whose = design, rows, judged, whose
        self._times, factors = TimeKeys(design.structure), design.summary.factors
        predictors = {f for coded in design.candidates for term in coded.terms for f in term}
        self._numbers = {name for f in predictors if not factors[f].levels for name in f.columns}
        own = judged.coded.candidate.all_terms
        self._inputs = {name for term in own for factor in term for name in factor.columns}

    def shares_shocks(self) -> bool:
        """Whether a predictor that is common to a period's rows meets errors that are too."""
        if not self._design.structure.common:
            return False
        return self._links(by_period=True).within_groups(self._judged)

    def reason(self) -> str | None:
        """Why the rows are not independent, if they are not."""
        structure, numbers = self._design.structure, self._numbers
        calendar, entity = structure.calendar, structure.entity
        if structure.is_pooled:
            return None
        if any(factor.follows_order for factor in self._design.summary.factors):
            return "a candidate uses a lag"
        if calendar and numbers.intersection(calendar.columns):
            return "a candidate uses a trend"

        links, has_levels = self._links(by_period=False), entity in self._inputs - numbers
        if entity and not has_levels and links.within_groups(self._judged):
            return f"{self._whose} errors are alike within each `{entity}`"
        if calendar is None:
            return None
        if links.in_time(has_levels):
            return f"{self._whose} errors may carry over from one {calendar.noun} to the next"
        if any(map(links.is_trend, numbers)):
            return "a candidate uses a trend"
        find = partial(echoes.find_echoes, self._design.outcome.base, numbers, self._times)
        if found := self._rows.sweep(find, echoes.ROWS, self._times.sequence):
            return f"`{min(found)}` carries the outcome's past"
        return None

    def _links(self, *, by_period: bool) -> Links:
        times = self._times
        groups = times.ranks if by_period else times.entities
        order = (times.ranks,) if by_period else times.sequence
        return Links.of(self._rows, self._judged, groups, order, self._numbers | self._inputs)


def to_judge(solutions: Sequence[Solution], *, is_focused: bool) -> dict[Solution, str]:
    """A focus quotes every model's interval, and the weakest leaves most links in its errors."""
    judged = {min(solutions, key=_bic): "the leader's"}
    if is_focused and (fitted := [s for s in solutions if s.coded.terms and _bic(s) < math.inf]):
        judged.setdefault(max(fitted, key=_bic), "a candidate's")
    return judged


def _bic(solution: Solution) -> float:
    """Up to a constant. It prefers a small model, which cannot fit a link away."""
    reduced, df = solution.reduced, solution.df
    if not (solution.coded.comparable and df.resid):
        return math.inf
    left = np.linalg.norm(reduced.R @ solution.residual) / reduced.norms[solution.coded.response]
    return float(2 * df.n * np.log(left) + df.rank * math.log(df.n) * df.per_resid(df.n))
