"""Categories that are written as terms, and have so many levels that they are absorbed."""

from collections import Counter
from collections.abc import Sequence

from regreport.formula.expression import Expression
from regreport.formula.parsing import Candidate, Term
from regreport.frame.summary import DataSummary

MANY_LEVELS = 200


def large_categories(candidates: Sequence[Candidate], summary: DataSummary) -> dict[str, Term]:
    """By candidate. None is absorbed whose dummies some candidate needs anyway."""
    sizes = {
        factor: len(info.levels.counts)
        for factor, info in summary.factors.items()
        if info.levels and info.levels.contrast is None and len(info.levels.counts) > MANY_LEVELS
    }
    chosen, needed = {}, set[Expression]()
    for candidate in candidates if sizes else ():
        uses = Counter(factor for term in candidate.terms for factor in term if factor in sizes)
        alone = [factor for factor in uses if uses[factor] == 1 and (factor,) in candidate.terms]
        if alone and candidate.intercept and not candidate.absorbed:
            chosen[candidate.name] = largest = max(alone, key=sizes.__getitem__)
            del uses[largest]
        needed.update(uses)
    return {name: (factor,) for name, factor in chosen.items() if factor not in needed}
