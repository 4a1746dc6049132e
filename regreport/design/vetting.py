"""Faults of a candidate that show only once its expressions have met the data."""

from collections.abc import Sequence

from regreport.design.census import Census, subjects
from regreport.design.columns import refuse_disguised_text
from regreport.design.expression import Expression
from regreport.design.formula import Candidate, Term, term_label
from regreport.design.limits import MAX_COLUMNS, MAX_SQUARED_COLUMNS
from regreport.errors import FormulaError, RegreportError, RejectedError
from regreport.wording import count, listing


def vet(candidates: Sequence[Candidate], census: Census) -> None:
    """Reject whatever cannot be fitted. The rest need a new census: they may get rows back."""
    for find_faults in (
        _failed_evaluation,
        _selective_responses,
        _without_rows,
        _unfit_factors,
        _too_wide,
    ):
        if faults := find_faults(candidates, census):
            raise RejectedError(faults)


def _failed_evaluation(candidates: Sequence[Candidate], census: Census) -> dict[str, str]:
    return {
        candidate.name: min(census.faults[factor])
        for candidate in (candidates if census.faults else ())
        for factor in candidate.factors
        if factor in census.faults
    }


def _selective_responses(candidates: Sequence[Candidate], census: Census) -> dict[str, str]:
    """A transform that drops rows for their outcome would bias every other candidate."""
    responses = dict.fromkeys(candidate.response for candidate in candidates)
    labels = {r.label for r in responses if not (r.is_column or r.follows_order)}
    lost: dict[str, int] = {}
    for causes, rows in census.gaps.items():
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


def _without_rows(candidates: Sequence[Candidate], census: Census) -> dict[str, str]:
    if census.n:
        return {}
    faults = {}
    for candidate in candidates:
        own = subjects(candidate.factors)
        if census.lost_to(own) == census.rows:
            causes = [cause for cause in census.reach if cause.subject in own]
            blamed = [cause for cause in causes if census.reach[cause] == census.rows][:1] or causes
            faults[candidate.name] = (
                f"has no usable rows: in every row, {' or '.join(map(str, blamed))}. "
                "Fill the gaps or leave out those terms."
            )
    if not faults:
        losses = (f"{cause} in {count(rows, 'row')}" for cause, rows in census.dropped.items())
        raise RegreportError(
            f"No row is usable by every candidate: {listing(losses)}. "
            "Fill the gaps, or leave out the candidates that need those columns."
        )
    return faults


def _unfit_factors(candidates: Sequence[Candidate], census: Census) -> dict[str, str]:
    faults = {}
    read: set[Expression] = set()
    for candidate in candidates:
        try:
            _check_response(candidate.response, census)
            for factor in candidate.factors:
                if (
                    factor not in read
                    and (levels := census.profiles[factor].levels)
                    and levels.is_guess
                ):
                    refuse_disguised_text(factor.label, levels.counts)
                read.add(factor)
        except FormulaError as fault:
            faults[candidate.name] = str(fault)
    return faults


def _check_response(response: Expression, census: Census) -> None:
    profile, label = census.profiles[response], response.label
    if profile.levels is None and len(profile.suffixes) == 1:
        seen = census.summaries[response]
        varies = seen.high - seen.low > 1e-15 * abs(seen.high)
    elif profile.levels and all(isinstance(level, bool) for level in profile.levels.counts):
        varies = len(profile.levels.counts) > 1
    else:
        if profile.levels and profile.levels.is_guess:
            refuse_disguised_text(label, profile.levels.counts)
        raise FormulaError(
            f"has the response `{label}`, which is not one column of numbers. "
            "Use a number, or a yes-or-no test such as `I(group == 'a')`."
        )
    if not varies:
        raise FormulaError(
            f"has the response `{label}`, which is constant on the {count(census.n, 'usable row')}"
            ", so there is nothing to explain. Use a response that varies, or more rows."
        )


def _too_wide(candidates: Sequence[Candidate], census: Census) -> dict[str, str]:
    """Counted from the levels, since even a contrast matrix could be too large to build."""
    faults, squares = {}, 0
    for candidate in candidates:
        present = {frozenset(), *map(frozenset, candidate.terms)}
        widths = {term: _width(term, present, census) for term in candidate.terms}
        squares += (width := candidate.intercept + sum(widths.values())) ** 2
        if width > MAX_COLUMNS:
            widest = max(widths, key=widths.__getitem__)
            faults[candidate.name] = (
                f"needs {width:,} columns, over the limit of {MAX_COLUMNS:,}, and "
                f"`{term_label(widest)}` takes {widths[widest]:,}. If it is an identifier, leave "
                "it out; otherwise merge rare levels."
            )
    if not faults and squares > MAX_SQUARED_COLUMNS:
        raise RegreportError(
            f"There are too many wide candidates: their squared widths add up to {squares:,}, "
            f"over the limit of {MAX_SQUARED_COLUMNS:,}. Compare fewer at once."
        )
    return faults


def _width(term: Term, present: set[frozenset[Expression]], census: Census) -> int:
    """A category has one column fewer where the term without it is in the model."""
    width = 1
    for factor in term:
        profile = census.profiles[factor]
        if profile.levels:
            width *= max(2, len(profile.levels.counts)) - (frozenset(term) - {factor} in present)
        else:
            width *= len(profile.suffixes)
    return width
