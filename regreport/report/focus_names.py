"""What a focused report calls its coefficient, its outcome and the other terms."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from regreport.design.coding import Coding
from regreport.formula.parsing import Term
from regreport.judging.focus import Track, is_indicator
from regreport.report.labels import Labels
from regreport.wording import between, digits_for


def term_name(term: Term, labels: Labels) -> str:
    name = labels.of_term(term)
    is_after_bar = any(factor.is_category and factor.label in factor.columns for factor in term)
    return f"{name} fixed effects" if is_after_bar else name or "the intercept"


def term_names(terms: Sequence[Term], labels: Labels) -> dict[Term, str]:
    """As written, where two would read alike, as `year` and `C(year)` do."""
    names = {term: term_name(term, labels) for term in terms}
    uses = Counter(names.values())
    return {
        term: name if uses[name] == 1 else " × ".join(map(labels.of, term))
        for term, name in names.items()
    }


def coefficient_name(track: Track, labels: Labels) -> str:
    return " × ".join(_coded_name(coding, labels) for coding in track.subterm.codings)


def outcome_name(track: Track, labels: Labels) -> str:
    return labels.in_words(track.transform.response)


def amount(value: float, track: Track, labels: Labels) -> str:
    """In the outcome's unit, with digits enough for the narrowest interval."""
    narrowest = min(track.estimates, key=lambda each: each.high - each.low)
    digits = digits_for(narrowest.value, narrowest.high - narrowest.value)
    return labels.unit(track.transform.response).of_differences.rounded(value, digits)


def span(track: Track, labels: Labels) -> str:
    lowest, highest = (amount(end.value, track, labels) for end in track.ends)
    return lowest if lowest == highest else between(lowest, highest)


def _coded_name(coding: Coding, labels: Labels) -> str:
    name = labels.of(coding.factor.plain)
    if not coding.places or is_indicator(coding) or coding.factor in labels.identifiers.factors:
        return name
    levels = dict(zip(np.ravel(np.asarray(coding.contrast)), coding.places, strict=True))
    if len(coding.places) != 2 or levels.keys() != {0, 1}:
        return name + coding.suffixes[0]
    this, that = (labels.of_level(coding.factor, levels[at]) for at in (1, 0))
    return f"{name} ({this} rather than {that})"
