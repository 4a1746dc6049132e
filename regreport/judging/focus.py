"""One coefficient across the candidates: which estimates compare, and where they change."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from regreport.design.coding import Coding, Subterm
from regreport.design.responses import ResponseTransform
from regreport.formula.parsing import Term
from regreport.judging.flags import Flag
from regreport.judging.focus_terms import enclosing_terms, other_terms, subterms_of
from regreport.scoring.fit import Fit

Omission = Literal["absent", "several", "aliased", "unsound"]
MOST_TRACKS = 3  # that a report tells of, for each focus
# Other critical flags are about prediction, which a sound estimate may be bad at.
_UNSOUND = ("cross_check_failed", "response_leak")


class Estimate(NamedTuple):
    model: str
    terms: list[Term]  # the model's others
    value: float
    low: float
    high: float

    @property
    def side(self) -> int:
        """Of zero, on which its whole interval lies. Else 0."""
        return (self.low > 0) - (self.high < 0)


class Step(NamedTuple):
    before: Estimate
    after: Estimate

    @property
    def change(self) -> float:
        return self.after.value - self.before.value

    @property
    def flips(self) -> bool:
        return self.before.value * self.after.value < 0

    def weight(self, share: float) -> int:
        """How much it deserves telling: 0 if sign, size and the interval's side all hold."""
        sides = self.before.side, self.after.side
        is_large = abs(self.change) > share * abs(self.before.value)
        if not any(sides):
            return int(self.flips or is_large)
        if self.flips:
            return 4
        if is_large:
            return 3
        return 2 if sides[0] != sides[1] else 0


@dataclass(frozen=True)
class Track:
    """Estimates that mean the same thing, in the order given."""

    transform: ResponseTransform
    subterm: Subterm
    enclosing: tuple[Term, ...]
    estimates: list[Estimate]

    @property
    def ends(self) -> tuple[Estimate, Estimate]:
        ranked = sorted(self.estimates, key=lambda estimate: estimate.value)
        return ranked[0], ranked[-1]

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(term for each in self.estimates for term in each.terms))

    @property
    def steps(self) -> list[Step]:
        return [Step(*pair) for pair in pairwise(self.estimates)]

    def additions(self) -> dict[Term, list[Step]]:
        """For each term, the pairs of models that differ by it alone."""
        by_terms = {frozenset(each.terms): each for each in self.estimates}
        found: dict[Term, list[Step]] = {}
        for terms, larger in by_terms.items():
            for term in larger.terms:
                if smaller := by_terms.get(terms - {term}):
                    found.setdefault(term, []).append(Step(smaller, larger))
        return found


@dataclass(frozen=True)
class Focus:
    term: Term
    tracks: list[Track]  # those that read by themselves first, and then the longest
    omitted: dict[Omission, list[str]]  # the models that give no estimate


def follow(term: Term, fits: Sequence[Fit], flags: Sequence[Flag]) -> Focus:
    unsound = {flag.model for flag in flags if flag.code in _UNSOUND}
    tracks: dict[object, Track] = {}
    omitted: dict[Omission, list[str]] = {}
    for fit in fits:
        coded, subterms = fit.coded, subterms_of(term, fit.coded)
        if why := _omission(fit, subterms, fit.name in unsound):
            omitted.setdefault(why, []).append(fit.name)
            continue
        subterm, enclosing = subterms[0], enclosing_terms(term, coded)
        coding = frozenset(
            (c.factor.plain, "" if is_indicator(c) else c.suffixes[0]) for c in subterm.codings
        )
        # `x` is the slope where `z` is 0 beside `x:z`, and at its mean beside `x:center(z)`.
        meaning = coded.transform, coding, frozenset(enclosing)
        track = tracks.setdefault(meaning, Track(coded.transform, subterm, enclosing, []))
        figures = fit.coefficients.with_intervals()[coded.names.index(subterm.names[0])]
        track.estimates.append(Estimate(fit.name, other_terms(term, coded), *figures))
    ranked = sorted(tracks.values(), key=lambda t: (bool(t.enclosing), -len(t.estimates)))
    return Focus(term, ranked, omitted)


def is_indicator(coding: Coding) -> bool:
    """Whether a category's column is just its own 0s and 1s, so that `C(x)` is `x`."""
    levels = list(coding.places or ())
    return levels == [0, 1] and np.array_equal(np.asarray(coding.contrast), [[0, 1]])


def _omission(fit: Fit, subterms: Sequence[Subterm], is_unsound: bool) -> Omission | None:
    if sum(subterm.width for subterm in subterms) != 1:
        return "several" if subterms else "absent"
    if not _is_identified(fit, fit.coded.shared.places[subterms[0]][0]):
        return "aliased"
    return "unsound" if is_unsound or fit.is_perfect else None


def _is_identified(fit: Fit, column: int) -> bool:
    """Not if it was dropped, nor if it was kept only because it came before its double."""
    solution, reduced = fit.solution, fit.solution.reduced
    dropped = np.array(fit.coded.columns)[solution.aliased_columns]
    at = fit.coded.columns.index(column)
    shares = solution.to_coefficients[at] @ solution.project(solution.columns[:, dropped])
    size = np.linalg.norm(solution.columns[:, column])
    rounding = 1e-7 * reduced.norms[dropped] + reduced.noise[dropped]
    return not (column in dropped or (np.abs(shares) * size > rounding).any())
