"""Faults of a candidate that show only once its expressions have met the data."""

import math
from collections.abc import Sequence

from regreport.design.census import Census, subjects
from regreport.design.columns import refuse_disguised_text
from regreport.design.expression import Expression
from regreport.design.formula import Candidate, Term, term_label
from regreport.design.limits import MAX_COLUMNS
from regreport.design.vocabulary import FOLLOWS_ORDER
from regreport.errors import FormulaError, RegreportError, RejectedError
from regreport.wording import count, listing


def vet(candidates: Sequence[Candidate], census: Census) -> None:
    """Reject whatever cannot be fitted. The rest need a new census: they may get rows back."""
    for find_faults in _failed_evaluation, _selective_responses, _without_rows, _unfit_factors:
        if faults := find_faults(candidates, census):
            raise RejectedError(faults)


def _failed_evaluation(candidates: Sequence[Candidate], census: Census) -> dict[str, str]:
    return {
        candidate.name: census.faults[factor][0]
        for candidate in (candidates if census.faults else ())
        for factor in candidate.factors
        if factor in census.faults
    }


def _selective_responses(candidates: Sequence[Candidate], census: Census) -> dict[str, str]:
    """A transform that drops rows for their outcome would bias every other candidate."""
    responses = dict.fromkeys(candidate.response for candidate in candidates)
    labels = {r.label for r in responses if not (r.is_column or FOLLOWS_ORDER & r.calls.keys())}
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
            causes = dict.fromkeys(str(c) for why in census.gaps for c in why if c.subject in own)
            faults[candidate.name] = (
                f"has no usable rows: in every row, {' or '.join(causes)}. "
                "Fill the gaps or leave out those terms."
            )
    if not faults:
        causes = {
            f"{cause} in {count(rows, 'row')}": None for cause, rows in census.dropped.items()
        }
        raise RegreportError(
            f"No row is usable by every candidate: {listing(causes)}. "
            "Fill the gaps, or leave out the candidates that need those columns."
        )
    return faults


def _unfit_factors(candidates: Sequence[Candidate], census: Census) -> dict[str, str]:
    faults = {}
    sound: set[Term | Expression] = set()
    for candidate in candidates:
        try:
            if candidate.response not in sound:
                _check_response(candidate.response, census)
                sound.add(candidate.response)
            for term in candidate.terms:
                if term not in sound:
                    _check_term(term, census)
                    sound.add(term)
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


def _check_term(term: Term, census: Census) -> None:
    widths = []
    for factor in term:
        profile = census.profiles[factor]
        if profile.levels and profile.levels.is_guess:
            refuse_disguised_text(factor.label, profile.levels.counts)
        widths.append(
            max(2, len(profile.levels.counts)) if profile.levels else len(profile.suffixes)
        )
    if math.prod(widths) > MAX_COLUMNS:
        raise FormulaError(
            f"needs {math.prod(widths):,} columns for `{term_label(term)}`, over the limit of "
            f"{MAX_COLUMNS:,}. If it is an identifier, leave it out; otherwise merge rare levels."
        )
