"""The terms after a formula's bar: their levels, and their effects in each column of a matrix."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.design.projection import Projection
from regreport.errors import FormulaError
from regreport.formula.expression import Expression
from regreport.formula.parsing import Term, term_label
from regreport.frame.model_frame import ModelFrame
from regreport.frame.summary import DataSummary
from regreport.limits import MAX_FURTHER_LEVELS
from regreport.wording import code


@dataclass(frozen=True, eq=False)
class EffectSet:
    """One term's effects. Of an interaction, only the combinations that occur are levels."""

    term: Term
    places: Mapping[Expression, Mapping[Any, int]]
    # For each further factor: the code so far, times its number of levels, plus its own place.
    combinations: list[pd.Index]

    @classmethod
    def of(cls, term: Term, summary: DataSummary, model_frame: ModelFrame) -> Self:
        places = {f: levels.places for f in term if (levels := summary.factors[f].levels)}
        found, rows = cls(term, places, []), model_frame.kept
        for factor in term[1:]:
            pairs = found._paired(found.codes(model_frame, rows), factor, model_frame, rows)
            found.combinations.append(pd.Index(np.unique(pairs)))
        return found

    @property
    def size(self) -> int:
        return len(self.combinations[-1] if self.combinations else self.places[self.term[0]])

    def codes(self, model_frame: ModelFrame, rows: Array | slice) -> Array:
        """Each row's level, or -1 for a combination that was not fitted."""
        codes = model_frame.codes(self.term[0], self.places[self.term[0]], rows)
        for factor, known in zip(self.term[1:], self.combinations, strict=False):
            codes = known.get_indexer(pd.Index(self._paired(codes, factor, model_frame, rows)))
        return codes

    def lies_within(self, groups: Array, model_frame: ModelFrame) -> bool:
        """Whether each level is in one group only, given the group of each usable row."""
        levels, homes = self.codes(model_frame, model_frame.kept), np.empty(self.size, dtype=int)
        homes[levels] = groups
        return bool((homes[levels] == groups).all())

    def _paired(
        self, codes: Array, factor: Expression, model_frame: ModelFrame, rows: Array | slice
    ) -> Array:
        own = model_frame.codes(factor, places := self.places[factor], rows)
        return np.where(own < 0, -1, codes * len(places) + own)


class FixedEffects:
    """Some sets of effects, from the largest, with their levels numbered through."""

    def __init__(self, sets: Sequence[EffectSet], coarser: Collection[Term]) -> None:
        """`coarser` are other candidates' effects that these contain, as firms do industries."""
        self.spanned = {*coarser, *(each.term for each in sets)}
        self.sets = sorted(sets, key=lambda each: (-each.size, term_label(each.term)))
        self._starts = np.cumsum([0, *(each.size for each in self.sets)])
        self.size = int(self._starts[-1])
        self.places = [slice(*ends) for ends in pairwise(self._starts.tolist())]
        if (further := self.size - self.sets[0].size) > MAX_FURTHER_LEVELS:
            raise FormulaError(
                f"has {further:,} levels in {code(term_label(s.term) for s in self.sets[1:])}. The "
                "largest set of fixed effects may have any number, but the others are limited to "
                f"{MAX_FURTHER_LEVELS:,} together. Use coarser groups."
            )

    def codes(self, model_frame: ModelFrame, rows: Array | slice) -> Array:
        """Sets by rows, with -1 for a combination that was not fitted."""
        codes = np.array([each.codes(model_frame, rows) for each in self.sets], dtype=np.int32)
        return np.add(codes, self._starts[:-1, None], out=codes, where=codes >= 0)

    def project(self, codes: Array, weights: Array) -> Projection:
        return Projection(codes, weights, self.sets[0].size, self.size)


@dataclass(frozen=True, eq=False)
class Absorbed:
    """What fixed effects explain of a matrix's columns, besides their means."""

    effects: FixedEffects
    projection: Projection
    values: Array  # columns by levels
    R: Array  # the triangle of that part of the columns
    codes: Array | None = None  # sets by usable rows
    leverage: Array | None = None  # what the effects add to a constant's, for each usable row

    def only(self, columns: Sequence[int]) -> Self:
        """For some of the columns, and with nothing for each row."""
        return type(self)(self.effects, self.projection, self.values[columns], self.R[:, columns])

    def part(self, model_frame: ModelFrame, rows: Array | slice) -> Array:
        """Columns by rows."""
        return at_levels(self.values, self.effects.codes(model_frame, rows))


def at_levels(values: Array, codes: Array) -> Array:
    """For each row, the sum of the values at its levels, which are the last axis."""
    total: Array = values.take(codes[0], axis=-1)
    for further in codes[1:]:
        total += values.take(further, axis=-1)
    return total


def is_blind(blind: Array, codes: Array) -> Array:
    """Whether no fitted row has each row's level, or links its levels. See `Projection.blind`."""
    return (np.abs(at_levels(blind, codes)) > 1e-6) | (codes < 0).any(axis=0)
