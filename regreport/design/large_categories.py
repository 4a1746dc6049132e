"""Categories that are written as terms, and have so many levels that they are absorbed."""

from collections import Counter
from collections.abc import Sequence

from regreport.formula.expression import Expression
from regreport.formula.parsing import Candidate, Term
from regreport.frame.summary import DataSummary
from regreport.limits import IDENTIFYING, MAX_COLUMNS

MANY_LEVELS = 200


def large_categories(candidates: Sequence[Candidate], summary: DataSummary) -> dict[str, Term]:
    """By candidate. None is absorbed whose dummies some candidate needs anyway."""
    most = max(MAX_COLUMNS, IDENTIFYING * summary.n)  # beyond that, it is refused as too wide
    sizes = {
        factor: size
        for factor, info in summary.factors.items()
        if info.levels and info.levels.contrast is None
        if MANY_LEVELS < (size := len(info.levels.counts)) < most
    }
    if not sizes:
        return {}
    chosen, needed = {}, set[Expression]()
    for candidate in candidates:
        uses = Counter(factor for term in candidate.terms for factor in term if factor in sizes)
        alone = [factor for factor in uses if uses[factor] == 1 and (factor,) in candidate.terms]
        if alone and candidate.intercept and not candidate.absorbed:
            chosen[candidate.name] = largest = max(alone, key=sizes.__getitem__)
            del uses[largest]
        needed.update(uses)
    return {name: (factor,) for name, factor in chosen.items() if factor not in needed}
