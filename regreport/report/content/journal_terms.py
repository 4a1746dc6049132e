"""Which coefficients a journal's table lists, and which terms it shows only as Yes or No."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from regreport.design.coding import Subterm
from regreport.errors import RegreportError, suggestion
from regreport.report.content.coefficients import owners_of
from regreport.report.labels import Labels
from regreport.scoring.fit import Fit
from regreport.wording import listing

_MOST_LEVELS = 10
_MOST_ALIKE = 3  # numeric controls that the same models have; more of them share a row


class Indicator(NamedTuple):
    heading: str
    presence: tuple[bool, ...]  # in each model


def listed(fits: Sequence[Fit], keep: list[str], drop: list[str], labels: Labels) -> dict[str, str]:
    """The coefficients that get a row, in order, each with its heading."""
    written = [*(term for fit in fits for term in fit.coded.candidate.terms), ()]  # intercept last
    places = {name: (subterm, at) for name, (_, subterm, at) in owners_of(fits, written).items()}
    aliases = {subterm: _aliases(subterm) for subterm, _ in places.values()}
    public = [name for name in places if name not in labels.identifiers.stand_ins]

    def matching(option: str, wanted: list[str]) -> Iterator[str]:
        for each in wanted:
            picked = {subterm for subterm, names in aliases.items() if _is_among(each, names)}
            found = [name for name in places if name == each or places[name][0] in picked]
            if not found:
                known = [*(alias for some in aliases.values() for alias in some), *public]
                raise RegreportError(
                    f"`{option}` has `{each}`, which is no column, term or coefficient of the "
                    f"models in the table, fixed effects after a | apart. {suggestion(each, known)}"
                )
            yield from found

    unasked = (name for name in public if not _has_many_levels(places[name][0]))
    names = matching("keep", keep) if keep else unasked
    hidden = {*matching("drop", drop), *labels.identifiers.stand_ins}
    headings = {name: labels.of_coefficient(*places[name]) for name in names if name not in hidden}
    # `x` and `center(x)`, or a level with and without a reference, would read alike.
    uses = Counter(headings.values())
    return {
        name: labels.given.get(name, heading if uses[heading] == 1 else name)
        for name, heading in headings.items()
    }


def indicators(fits: Sequence[Fit], shown: set[str], labels: Labels) -> list[Indicator]:
    """Every term with a coefficient that is not shown, so that no control goes unmentioned."""
    controls: dict[tuple[bool, ...], list[str]] = {}
    apart = []
    for (heading, is_apart), users in _unshown_terms(fits, shown, labels).items():
        presence = tuple(fit in users for fit in fits)
        if is_apart:
            apart.append(Indicator(heading, presence))
        else:
            controls.setdefault(presence, []).append(heading)
    numeric = []
    for presence, alike in controls.items():
        headings = alike if len(alike) <= _MOST_ALIKE else [listing(alike, 2)]
        numeric += [Indicator(heading, presence) for heading in headings]
    return numeric + apart


def _unshown_terms(
    fits: Sequence[Fit], shown: set[str], labels: Labels
) -> dict[tuple[str, bool], set[Fit]]:
    """Their models, by heading and by whether they stand apart, as a category or the intercept."""
    users: dict[tuple[str, bool], set[Fit]] = {}
    for fit in fits:
        for term in fit.coded.candidate.absorbed:
            users.setdefault((f"{labels.of_term(term)} fixed effects", True), set()).add(fit)
        for _, subterm in fit.coded.coded_terms:
            if not shown.issuperset(subterm.names):
                is_apart = not subterm.codings or any(coding.places for coding in subterm.codings)
                users.setdefault((_heading(subterm, shown, labels), is_apart), set()).add(fit)
    for fit in fits:  # one model may list the dummies of effects that another absorbs
        for _, subterm in fit.coded.coded_terms:
            users.get((_heading(subterm, set(), labels), True), set()).add(fit)
    if all(fit.coded.candidate.intercept for fit in fits):
        users.pop(("Intercept", True), None)  # it goes without saying
    return users


def _heading(subterm: Subterm, shown: set[str], labels: Labels) -> str:
    if not subterm.codings:
        return "Intercept"
    name = " × ".join(labels.of(coding.factor.plain) for coding in subterm.codings)
    if not shown.isdisjoint(subterm.names):
        return f"Rest of {name}"
    return f"{name} fixed effects" if all(coding.places for coding in subterm.codings) else name


def _has_many_levels(subterm: Subterm) -> bool:
    return any(len(coding.places or ()) > _MOST_LEVELS for coding in subterm.codings)


def _aliases(subterm: Subterm) -> list[str]:
    """What picks all its coefficients: any column that it uses, or its name as a term."""
    factors = [coding.factor for coding in subterm.codings]
    terms = ":".join(f.label for f in factors), ":".join(f.plain.label for f in factors)
    return [*(column for factor in factors for column in factor.columns), *filter(None, terms)]


def _is_among(term: str, terms: list[str]) -> bool:
    """Whatever the spacing, and the order of its factors."""

    def factors(text: str) -> list[str]:
        return sorted("".join(text.split()).split(":"))

    return factors(term) in map(factors, terms)
