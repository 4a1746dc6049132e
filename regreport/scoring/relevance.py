"""Whether time or entities that were found, and not given, should change the method."""

import math
from collections.abc import Sequence

import numpy as np

from regreport.design.build import Design
from regreport.execution.source import Rows
from regreport.execution.time_keys import TimeKeys
from regreport.fitting.solution import Solution
from regreport.inference.links import Links


def why_it_matters(design: Design, rows: Rows, solutions: Sequence[Solution]) -> str | None:
    """The reason, or None if the rows may as well be independent."""
    calendar, entity = design.structure.calendar, design.structure.entity
    factors = design.summary.factors
    if any(factor.follows_order for factor in factors):
        return "a candidate uses a lag"
    predictors = {f for coded in design.candidates for term in coded.terms for f in term}
    numbers = {name for f in predictors if not factors[f].levels for name in f.columns}
    if calendar and numbers.intersection(calendar.columns):
        return "a candidate uses a trend"

    leader = min(solutions, key=_bic)
    inputs = {name for term in leader.coded.terms for factor in term for name in factor.columns}
    links = Links.of(rows, leader, TimeKeys(design.structure), numbers | inputs)
    has_levels = entity in inputs - numbers
    if entity and not has_levels and links.in_entities(leader):
        return f"the leader's errors are alike within each `{entity}`"
    if calendar and links.in_time(has_levels):
        return f"the leader's errors may carry over from one {calendar.noun} to the next"
    if calendar and any(map(links.is_trend, numbers)):
        return "a candidate uses a trend"
    return None


def _bic(solution: Solution) -> float:
    """Up to a constant. It prefers a small model, which cannot fit a link away."""
    reduced, df = solution.reduced, solution.df
    if not (solution.coded.comparable and df.resid):
        return math.inf
    left = np.linalg.norm(reduced.R @ solution.residual) / reduced.norms[solution.coded.response]
    return float(2 * df.n * np.log(left) + df.rank * math.log(df.n) * df.per_resid(df.n))
