"""The design: every candidate's place in the shared matrices."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regreport.arrays import Array
from regreport.design.absorbing import matrices_of
from regreport.design.coding import CodedTerm, Coder, Coding, Subterm
from regreport.design.large_categories import large_categories
from regreport.design.responses import ResponseTransform, find_transforms
from regreport.design.shared_matrix import SharedMatrix
from regreport.design.vetting import vet
from regreport.errors import FormulaError, RegreportError, RejectedError
from regreport.formula.expression import Expression
from regreport.formula.parsing import Candidate, Term
from regreport.frame.model_frame import ModelFrame
from regreport.frame.structure import Structure
from regreport.frame.summary import DataSummary
from regreport.options import Options

Meaning = frozenset[tuple[Expression, bool]]  # each factor, and whether it is a category


@dataclass(frozen=True, eq=False)
class CodedCandidate:
    """A candidate, coded."""

    number: int  # its place in the order given
    candidate: Candidate
    coded_terms: list[CodedTerm]
    absorbed: tuple[Term, ...]  # those after the bar, or else a large category
    shared: SharedMatrix
    response: int  # its column in the matrix
    transform: ResponseTransform
    comparable: bool
    converted: bool  # whether its errors are converted to the units of the transform's base

    @cached_property
    def subterms(self) -> list[Subterm]:
        """Those that are in the matrix, as an absorbed category's dummies are not."""
        return [subterm for term, subterm in self.coded_terms if term not in self.absorbed]

    @cached_property
    def columns(self) -> list[int]:
        """Its columns in the matrix, one for each coefficient but those `dummies`."""
        return [column for subterm in self.subterms for column in self.shared.places[subterm]]

    @cached_property
    def names(self) -> list[str]:
        return [name for _, subterm in self.coded_terms for name in subterm.names]

    @cached_property
    def dummies(self) -> range:
        """The places among its coefficients of a category that is a term, and yet absorbed."""
        start = 0
        for term, subterm in self.coded_terms:
            if term in self.absorbed:
                return range(start, start + subterm.width)
            start += subterm.width
        return range(0)

    def spread(self, by_column: Array, of_dummies: Array | float) -> Array:
        """By coefficient."""
        return np.insert(by_column, [self.dummies.start] * len(self.dummies), of_dummies, axis=0)

    @cached_property
    def terms(self) -> dict[Term, list[int]]:
        """The shared matrix columns of each term but the intercept."""
        terms: dict[Term, list[int]] = {}
        for term, subterm in self.coded_terms:
            if term:
                own = () if term in self.absorbed else self.shared.places[subterm]
                terms.setdefault(term, []).extend(own)
        return terms

    @cached_property
    def widths(self) -> Counter[Term]:
        """How many coefficients each term has, but the intercept."""
        return Counter(term for term, subterm in self.coded_terms if term for _ in subterm.names)

    @cached_property
    def meanings(self) -> dict[Term, Meaning]:
        """Of all its terms, so that `shop`, `C(shop)` and `| shop` are seen to be one."""
        numbers = {
            c.factor for _, subterm in self.coded_terms for c in subterm.codings if not c.places
        }
        return {
            term: frozenset((factor.plain, factor not in numbers) for factor in term)
            for term in self.candidate.all_terms
        }

    @cached_property
    def lone_terms(self) -> set[Term]:
        """Terms that share no input with another, so that their coefficients read by themselves."""
        inputs = {term: {name for f in term for name in f.columns} for term in self.terms}
        uses = Counter(name for names in inputs.values() for name in names)
        return {term for term, names in inputs.items() if all(uses[name] == 1 for name in names)}


@dataclass(frozen=True)
class Design:
    candidates: list[CodedCandidate]
    means: dict[ResponseTransform, CodedCandidate]  # guessing the average, on each scale
    outcome: ResponseTransform  # the scale on which errors are compared
    summary: DataSummary
    options: Options
    structure: Structure  # that the rows were evaluated with


def build_design(
    candidates: Sequence[Candidate],
    summary: DataSummary,
    options: Options,
    structure: Structure,
    model_frame: ModelFrame | None,
) -> Design:
    """`model_frame` has all rows, if they are in memory."""
    if not summary.rows:
        raise RegreportError("The data has no rows. Check the filter or the file that made it.")
    large = large_categories(candidates, summary) if model_frame else {}
    vet(candidates, summary, options, large)

    responses = dict.fromkeys(candidate.response for candidate in candidates)
    transforms = find_transforms(responses, summary)
    outcome = _outcome(list(transforms.values()), options)
    transforms.setdefault(outcome.response, outcome)
    distinct = list(dict.fromkeys(transforms.values()))
    everyone = [*candidates, *(Candidate("", "", each.response, (), True) for each in distinct)]
    coded_terms = _code(everyone, Coder(summary.factors))
    left_sides = {response: Subterm((Coding(response),)) for response in transforms}
    absorbed = [(large[c.name],) if c.terms and c.name in large else c.absorbed for c in everyone]
    needs = [
        [*(subterm for term, subterm in terms if term not in own), left_sides[candidate.response]]
        for candidate, terms, own in zip(everyone, coded_terms, absorbed, strict=True)
    ]
    built: list[CodedCandidate] = []
    matrices = matrices_of(everyone, absorbed, needs, summary, model_frame)
    for candidate, terms, own, shared in zip(
        everyone, coded_terms, absorbed, matrices, strict=True
    ):
        transform = transforms[candidate.response]
        column = shared.places[left_sides[candidate.response]][0]
        comparable = transform.base == outcome.base
        place = len(built), candidate, terms, own, shared, column
        built.append(
            CodedCandidate(*place, transform, comparable, comparable and transform != outcome)
        )
    means = dict(zip(distinct, built[len(candidates) :], strict=True))
    return Design(built[: len(candidates)], means, outcome, summary, options, structure)


def _outcome(transforms: list[ResponseTransform], options: Options) -> ResponseTransform:
    """The first candidate's scale, or its column's own if related candidates differ."""
    related = list(dict.fromkeys(each for each in transforms if each.base == transforms[0].base))
    if len(related) == 1:
        return related[0]
    if options.select == "adj_r2":
        raise RegreportError(
            f'`select="adj_r2"` cannot compare `{related[0].response.label}` with '
            f"`{related[1].response.label}`: R² on one scale says nothing about the other. "
            'Use `select="cv"`, which compares errors in the original units.'
        )
    plain = ResponseTransform(related[0].base, related[0].base)
    return next((each for each in related if each.matches(plain)), plain)


def _code(candidates: Sequence[Candidate], coder: Coder) -> list[list[CodedTerm]]:
    coded_terms, faults = [], {}
    for candidate in candidates:
        try:
            coded_terms.append(coder.code(candidate))
        except FormulaError as fault:
            faults[candidate.name] = str(fault)
    if faults:
        raise RejectedError(faults)
    return coded_terms
