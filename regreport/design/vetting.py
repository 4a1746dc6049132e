"""Faults of a candidate that show only once its expressions have met the data."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import filterfalse

from regreport.design.responses import curve_of
from regreport.design.undeclared import undeclared_codes
from regreport.design.widths import too_wide
from regreport.errors import FormulaError, RegreportError, RejectedError
from regreport.formula.expression import Expression
from regreport.formula.parsing import Candidate, Term, term_label
from regreport.frame.columns import refuse_magnitude
from regreport.frame.disguised_text import refuse_disguised_text
from regreport.frame.summary import DataSummary, subjects
from regreport.limits import IDENTIFYING, MAX_WEIGHT
from regreport.options import Options
from regreport.wording import count, listing

_FEW_VALUES = 20  # such as doses


def vet(
    candidates: Sequence[Candidate],
    summary: DataSummary,
    options: Options,
    large: Mapping[str, Term],
) -> None:
    """Reject whatever cannot be fitted. The rest need a new summary: they may get rows back."""
    for find_faults in (
        _failed_evaluation,
        partial(undeclared_codes, options=options),
        _selective_responses,
        _without_rows,
        _unfit_factors,
        partial(too_wide, large=large),
    ):
        if faults := find_faults(candidates, summary):
            raise RejectedError(faults)


def vet_effects(term: Term, levels: int, summary: DataSummary) -> None:
    """Of a term after the bar."""
    for factor in (factor for factor in term if factor.label in factor.columns):
        values = found.counts if (found := summary.factors[factor].levels) else {}
        if len(values) > _FEW_VALUES and any(isinstance(v, float) and v % 1 for v in values):
            raise FormulaError(
                f"has `{factor.label}` after the |, but it is a measurement with "
                f"{len(values):,} values. Put it before the |, or if each value does name a "
                f"group, write `C({factor.label})`."
            )
    if levels > IDENTIFYING * summary.n:
        raise FormulaError(
            f"has the fixed effects `{term_label(term)}`, with {count(levels, 'level')} for "
            f"{count(summary.n, 'row')}. Like an identifier, they would fit each row alone. "
            "Use a column whose values repeat."
        )


def _failed_evaluation(candidates: Sequence[Candidate], summary: DataSummary) -> dict[str, str]:
    if not summary.faults:
        return {}
    return {
        candidate.name: min(summary.faults[factor])
        for candidate in candidates
        for factor in candidate.factors
        if factor in summary.faults
    }


def _selective_responses(candidates: Sequence[Candidate], summary: DataSummary) -> dict[str, str]:
    """A transform that drops rows for their outcome would bias every other candidate."""
    responses = dict.fromkeys(candidate.response for candidate in candidates)
    labels = {r.label for r in responses if not (r.is_column or r.follows_order)}
    lost: dict[str, int] = {}
    for causes, rows in summary.gaps.items():
        blamed = {cause.subject for cause in causes}
        if blamed <= labels and len(blamed) < len(responses):
            lost |= {label: lost.get(label, 0) + rows for label in blamed}
    return {
        candidate.name: (
            f"has the response `{label}`, which is undefined on {count(lost[label], 'row')} that "
            "other candidates can use. Dropping them would select rows by their outcome. Use a "
            "transform defined on every row, such as `np.log1p`, or filter the frame yourself."
        )
        for candidate in candidates
        if (label := candidate.response.label) in lost
    }


def _without_rows(candidates: Sequence[Candidate], summary: DataSummary) -> dict[str, str]:
    if summary.n:
        return {}
    faults = {}
    for candidate in candidates:
        own = subjects(candidate.factors)
        if summary.lost_to(own) == summary.rows:
            causes = [cause for cause in summary.reach if cause.subject in own]
            everywhere = [cause for cause in causes if summary.reach[cause] == summary.rows]
            blamed = everywhere[:1] or causes
            faults[candidate.name] = (
                f"has no usable rows: in every row, {' or '.join(map(str, blamed))}. "
                "Fill the gaps or leave out those terms."
            )
    if not faults:
        losses = (f"{cause} in {count(rows, 'row')}" for cause, rows in summary.dropped.items())
        raise RegreportError(
            f"No row is usable by every candidate: {listing(losses)}. "
            "Fill the gaps, or leave out the candidates that need those columns."
        )
    return faults


def _unfit_factors(candidates: Sequence[Candidate], summary: DataSummary) -> dict[str, str]:
    faults = {}
    responses: set[Expression] = set()  # found sound, like these terms
    terms: set[Term] = set()
    for candidate in candidates:
        try:
            if candidate.response not in responses:
                _check_response(candidate.response, summary)
                responses.add(candidate.response)
            for term in filterfalse(terms.__contains__, candidate.terms):
                _check_term(term, summary)
                terms.add(term)
            refuse_magnitude("a column of weights", max(summary.top_weights), MAX_WEIGHT)
        except FormulaError as fault:
            faults[candidate.name] = str(fault)
    return faults


def _check_term(term: Term, summary: DataSummary) -> None:
    ranges = []
    for factor in term:
        info = summary.factors[factor]
        if info.levels and info.levels.is_guess:
            refuse_disguised_text(factor.label, info.levels.counts)
        if sizes := list(filter(None, info.magnitudes.tolist())):
            ranges.append((min(sizes), max(sizes)))
            for size in ranges[-1]:
                refuse_magnitude(f"`{factor.label}`", size)
    for ends in zip(*ranges, strict=True):
        refuse_magnitude(f"`{term_label(term)}`", math.prod(ends))


def _check_response(response: Expression, summary: DataSummary) -> None:
    _check_term((response,), summary)
    info, label = summary.factors[response], response.label
    if info.levels is None and len(info.suffixes) == 1:
        seen = summary.spreads[response]
        varies = seen.high - seen.low > 1e-15 * abs(seen.high)
        if not response.is_column and curve_of(response, summary):  # errors go back to its column
            seen = summary.spreads[base := Expression.of_column(response.columns[0])]
            refuse_magnitude(f"`{base.label}`", max(-seen.low, seen.high))
    elif info.levels and all(isinstance(level, bool) for level in info.levels.counts):
        varies = len(info.levels.counts) > 1
    else:
        raise FormulaError(
            f"has the response `{label}`, which is not one column of numbers. "
            "Use a number, or a yes-or-no test such as `I(group == 'a')`."
        )
    if not varies:
        raise FormulaError(
            f"has the response `{label}`, which is constant on the {count(summary.n, 'usable row')}"
            ", so there is nothing to explain. Use a response that varies, or more rows."
        )
