"""How terms become columns, in the order and with the names that `smf.ols` gives them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
from patsy import ContrastMatrix, PatsyError, Treatment

from regreport.arrays import Array
from regreport.design.large_categories import MANY_LEVELS
from regreport.errors import FormulaError
from regreport.formula.expression import Expression
from regreport.formula.parsing import Candidate, Term
from regreport.frame.model_frame import ModelFrame
from regreport.frame.summary import FactorInfo, Levels


@dataclass(frozen=True, eq=False)
class Coding:
    """How one factor becomes columns. A category has a contrast: its columns by its levels."""

    factor: Expression
    suffixes: tuple[str, ...] = ("",)
    places: Mapping[Any, int] | None = None
    contrast: Array | None = None  # left unbuilt for the dummies of many levels

    def columns(self, model_frame: ModelFrame, rows: Array | slice) -> Array:
        if self.places is None:
            return model_frame.numbers(self.factor, rows)
        return self.of_codes(model_frame.codes(self.factor, self.places, rows))

    def of_codes(self, codes: Array) -> Array:
        """The columns of some levels, given their places."""
        if self.contrast is None:
            return (np.arange(1, len(self.suffixes) + 1)[:, None] == codes).astype(float)
        return self.contrast.take(codes, axis=1)


@dataclass(frozen=True, eq=False)
class Subterm:
    """A run of columns: every product of some codings. With none, it is the intercept."""

    codings: tuple[Coding, ...]

    @cached_property
    def width(self) -> int:
        return math.prod(len(coding.suffixes) for coding in self.codings)

    @cached_property
    def spans_constant(self) -> bool:
        """Whether it has a column for every level, so that it stands in for the intercept."""
        return all(c.places and len(c.places) == len(c.suffixes) for c in self.codings)

    @cached_property
    def parts(self) -> list[tuple[tuple[Expression, str], ...]]:
        """For each column, the factors and suffixes that make it. The first varies fastest."""
        choices = [[(c.factor, suffix) for suffix in c.suffixes] for c in reversed(self.codings)]
        return [combination[::-1] for combination in product(*choices)]

    @cached_property
    def names(self) -> list[str]:
        joined = (":".join(f.label + suffix for f, suffix in parts) for parts in self.parts)
        return [name or "Intercept" for name in joined]

    def columns(self, model_frame: ModelFrame, rows: Array | slice) -> Array | float:
        if not self.codings:
            return 1.0
        return products([coding.columns(model_frame, rows) for coding in self.codings])


def products(factors: Sequence[Array]) -> Array:
    """Every product of one column from each, as columns by rows. The first varies fastest."""
    result = factors[0]
    for columns in factors[1:]:
        result = (columns[:, None] * result).reshape(-1, result.shape[1])
    return result


INTERCEPT = Subterm(())
CodedTerm = tuple[Term, Subterm]
_InFull = dict[Expression, bool]  # a subterm's categories, and whether every level has a column


class Coder:
    """Codes the terms of all candidates. Those that are coded alike share one subterm."""

    def __init__(self, factors: Mapping[Expression, FactorInfo]) -> None:
        self._factors = factors
        self._numeric = {factor for factor, info in factors.items() if info.levels is None}
        self._families: dict[tuple[Term, ...], list[CodedTerm]] = {}
        self._subterms: dict[tuple[Coding, ...], Subterm] = {(): INTERCEPT}
        self._codings: dict[tuple[Expression, bool | None], Coding] = {}

    def code(self, candidate: Candidate) -> list[CodedTerm]:
        # Terms can repeat one another only if they have the same numeric factors.
        families: dict[frozenset[Expression], list[Term]] = {
            frozenset(): [()] if candidate.intercept else []
        }
        for term in candidate.terms:
            families.setdefault(frozenset(self._numeric.intersection(term)), []).append(term)
        coded = [entry for terms in families.values() for entry in self._family(tuple(terms))]
        return coded[1:] if candidate.absorbed else coded  # the effects stand in for the intercept

    def _family(self, terms: tuple[Term, ...]) -> list[CodedTerm]:
        if (coded := self._families.get(terms)) is None:
            spanned: set[frozenset[Expression]] = set()
            coded = self._families[terms] = [
                (term, self._subterm(term, in_full))
                for term in sorted(terms, key=len)
                for in_full in _unspanned([f for f in term if f not in self._numeric], spanned)
            ]
        return coded

    def _subterm(self, term: Term, in_full: _InFull) -> Subterm:
        keys = [(f, in_full.get(f)) for f in term if f in self._numeric or f in in_full]
        for factor, full in keys:
            if (factor, full) not in self._codings:
                info = self._factors[factor]
                self._codings[factor, full] = (
                    _contrast(factor, info.levels, bool(full))
                    if info.levels
                    else Coding(factor, info.suffixes)
                )
        codings = tuple(self._codings[key] for key in keys)
        return self._subterms.setdefault(codings, Subterm(codings))


def _unspanned(
    categories: Sequence[Expression], spanned: set[frozenset[Expression]]
) -> list[_InFull]:
    """patsy's rule: the subterms that earlier terms lack, and what each codes in full."""
    subsets = [s for size in range(len(categories) + 1) for s in combinations(categories, size)]
    needed = [
        dict.fromkeys(subset, False) for subset in subsets if frozenset(subset) not in spanned
    ]
    spanned.update(map(frozenset, subsets))
    # A subterm merges into one with a category more, which then has a column for every level.
    while pair := _mergeable(needed):
        short, long = pair
        long.update(dict.fromkeys(long.keys() - short.keys(), True))
        needed.remove(short)
    return needed


def _mergeable(subterms: Sequence[_InFull]) -> tuple[_InFull, _InFull] | None:
    for short, long in combinations(subterms, 2):
        if len(long) == len(short) + 1 and short.items() < long.items():
            return short, long
    return None


def _contrast_matrix(contrast: Any, names: list[Any], in_full: bool) -> ContrastMatrix:
    contrast = contrast() if callable(contrast) else contrast
    if hasattr(contrast, "code_with_intercept"):
        return (contrast.code_with_intercept if in_full else contrast.code_without_intercept)(names)
    if isinstance(contrast, ContrastMatrix):
        return contrast
    matrix = np.asarray(contrast, dtype=float)
    return ContrastMatrix(matrix, [f"[custom{at}]" for at in range(matrix.shape[1])])


def _contrast(factor: Expression, levels: Levels, in_full: bool) -> Coding:
    names = list(levels.places)
    # A lone level keeps a column, to be reported as aliased instead of vanishing.
    in_full |= len(names) == 1
    if levels.contrast is None and not in_full and len(names) > MANY_LEVELS:
        runs = (names[start : start + MANY_LEVELS] for start in range(1, len(names), MANY_LEVELS))
        named = (Treatment().code_without_intercept([names[0], *run]) for run in runs)
        return Coding(factor, tuple(s for run in named for s in run.column_suffixes), levels.places)
    try:
        coded = _contrast_matrix(
            Treatment if levels.contrast is None else levels.contrast, names, in_full
        )
        if len(coded.matrix) != len(names):
            raise PatsyError(f"it has {len(coded.matrix)} rows")
    except (PatsyError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise FormulaError(
            f"has a contrast in `{factor.label}` that does not suit its levels ({error}). "
            f"The levels with usable rows are {', '.join(map(repr, names[:12]))}."
        ) from None
    contrast = np.ascontiguousarray(coded.matrix.T, dtype=float)
    return Coding(factor, tuple(coded.column_suffixes), levels.places, contrast)
