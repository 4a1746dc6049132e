"""A candidate, with its place in a shared matrix."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress

import numpy as np

from regreport.arrays import Array
from regreport.design.coding import CodedTerm, Subterm
from regreport.design.responses import ResponseTransform
from regreport.design.shared_matrix import SharedMatrix
from regreport.formula.expression import Expression
from regreport.formula.parsing import Candidate, Term

Meaning = frozenset[tuple[Expression, bool]]  # each factor, and whether it is a category


@dataclass(frozen=True, eq=False)
class CodedCandidate:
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
        if not self.dummies:
            return by_column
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
        inputs = [{name for f in term for name in f.columns} for term in self.terms]
        shared = {name for name, uses in Counter(chain(*inputs)).items() if uses > 1}
        return set(compress(self.terms, map(shared.isdisjoint, inputs)))
