"""Refusing candidates that are too wide, alone or together, before anything large is built."""

from collections.abc import Mapping, Sequence

from regreport.errors import RegreportError
from regreport.formula.expression import Expression
from regreport.formula.parsing import Candidate, Term, term_label
from regreport.frame.summary import DataSummary
from regreport.limits import MAX_COLUMNS, MAX_CUBED_COLUMNS, MAX_SQUARED_COLUMNS

_PER_DUMMY = 50  # its name and figures take the room of that many numbers


def too_wide(
    candidates: Sequence[Candidate], summary: DataSummary, large: Mapping[str, Term]
) -> dict[str, str]:
    """Counted from the levels, since even a contrast matrix could be too large to build."""
    faults, squares, cubes = {}, 0, 0
    for candidate in candidates:
        present = {frozenset(), *map(frozenset, candidate.terms)}
        widths = {term: _width(term, present, summary) for term in candidate.terms}
        dummies = widths.pop(large.get(candidate.name, ()), 0)
        width = candidate.intercept + sum(widths.values())
        squares += width**2 + dummies * (width + _PER_DUMMY)
        cubes += width**3
        if width > MAX_COLUMNS:
            widest = max(widths, key=widths.__getitem__)
            faults[candidate.name] = (
                f"needs {width:,} columns, over the limit of {MAX_COLUMNS:,}, and "
                f"`{term_label(widest)}` takes {widths[widest]:,}. If it is an identifier, leave "
                "it out. Otherwise write it after a | as fixed effects, or merge rare levels."
            )
    if not faults and squares > MAX_SQUARED_COLUMNS:
        raise RegreportError(
            f"There are too many wide candidates: their squared widths add up to {squares:,}, "
            f"over the limit of {MAX_SQUARED_COLUMNS:,}. Compare fewer at once."
        )
    if not faults:
        check_work(cubes, "Compare fewer at once")
    return faults


def check_work(cubed_columns: int, fix: str) -> None:
    if cubed_columns > MAX_CUBED_COLUMNS:
        raise RegreportError(
            f"The fits would take too long: their cubed widths add up to {cubed_columns:,}, over "
            f"the limit of {MAX_CUBED_COLUMNS:,}. {fix}, or write large categories after a |."
        )


def _width(term: Term, present: set[frozenset[Expression]], summary: DataSummary) -> int:
    """A category has one column fewer where the term without it is in the model."""
    width = 1
    for factor in term:
        info = summary.factors[factor]
        if info.levels:
            width *= max(2, len(info.levels.counts)) - (frozenset(term) - {factor} in present)
        else:
            width *= len(info.suffixes)
    return width
