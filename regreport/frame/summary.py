"""What the data as a whole looks like: its usable rows, what the others lack, and its levels."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd

from regreport.arrays import Array, triangle
from regreport.errors import RegreportError
from regreport.formula.curves import CURVES
from regreport.formula.expression import Expression
from regreport.formula.usage import measured
from regreport.frame.columns import Kind
from regreport.frame.evaluation import Cause, Learned
from regreport.frame.model_frame import ModelFrame
from regreport.frame.tails import Tails, may_hold_codes
from regreport.frame.values import Categories
from regreport.missing import Missing, written
from regreport.sums import Additive, Spread, add


@dataclass(frozen=True)
class Levels:
    """The levels of a category that have usable rows."""

    counts: dict[Any, int]
    declared_order: list[Any] | None
    is_guess: bool
    contrast: Any

    @classmethod
    def of(cls, values: Categories, rows: Array) -> Self:
        sizes = np.bincount(values.codes[rows], minlength=len(values.levels)).tolist()
        counts = {level: size for level, size in zip(values.levels, sizes, strict=True) if size}
        order = values.levels if values.keep_order else None
        return cls(counts, order, values.is_guess, values.contrast)

    def __add__(self, other: Self) -> Self:
        order = self.declared_order if self.declared_order == other.declared_order else None
        return replace(self, counts=add(self.counts, other.counts), declared_order=order)

    @cached_property
    def places(self) -> dict[Any, int]:
        ordered = [level for level in self.declared_order or () if level in self.counts]
        ordered = ordered or sorted(self.counts, key=lambda level: (isinstance(level, str), level))
        return {level: place for place, level in enumerate(ordered)}

    @cached_property
    def sizes(self) -> Array:
        return np.array([self.counts[level] for level in self.places])


@dataclass(frozen=True)
class FactorInfo:
    """What an expression turned out to be."""

    suffixes: tuple[str, ...]
    levels: Levels | None
    learned: Learned
    depends_on_other_rows: bool
    magnitudes: Array  # the largest absolute value in each of its columns of numbers

    @classmethod
    def of(cls, expression: Expression, model_frame: ModelFrame) -> Self:
        values, learned = model_frame.values(expression), model_frame.evaluated[expression].learned
        depends = model_frame.depends_on_other_rows(expression)
        if isinstance(values, Categories):
            return cls((), Levels.of(values, model_frame.kept), learned, depends, np.ones(0))
        is_whole = len(model_frame.kept) == len(model_frame.table.index)
        if is_whole and expression.is_column:
            low, high = model_frame.table[expression.columns[0]].ends
            return cls(values.suffixes, None, learned, depends, np.array([max(high, -low)]))
        data = model_frame.numbers(expression, slice(None) if is_whole else model_frame.kept)
        return cls(values.suffixes, None, learned, depends, np.maximum(data.max(1), -data.min(1)))

    def __add__(self, other: Self) -> Self:
        inputs = filter(str.isidentifier, self.learned)  # categorical ones, with their levels
        levels_differ = any(self.learned[name] != other.learned.get(name) for name in inputs)
        if levels_differ or self.suffixes != other.suffixes:
            raise RegreportError(
                "A column or expression has one type or shape in one partition, and another in "
                "the next. Make it a column, and give that one type with `astype`."
            )
        magnitudes = np.maximum(self.magnitudes, other.magnitudes)
        return replace(self, levels=add(self.levels, other.levels), magnitudes=magnitudes)


@dataclass(frozen=True)
class Range:
    low: float
    high: float

    def __add__(self, other: Self) -> Self:
        return type(self)(min(self.low, other.low), max(self.high, other.high))


@dataclass(frozen=True)
class DataSummary(Additive):
    rows_by_part: tuple[int, ...]
    kept_by_part: tuple[int, ...]
    gaps: dict[tuple[Cause, ...], int]  # dropped rows, by all that each one lacks
    faults: dict[Expression, frozenset[str]]
    factors: dict[Expression, FactorInfo]
    groupings: dict[str, Levels]
    spreads: dict[Expression, Spread]  # of responses, and of the columns behind them
    # For a response whose text shows no curve of its column: by part and kind of curve, the R of
    # the three columns [1, kind(column), response].
    relations: dict[Expression, tuple[Array, ...]]
    top_weights: tuple[float, ...]  # the largest in each part
    kinds: dict[str, frozenset[Kind]]  # of each column, in any part
    tails: dict[str, Tails]  # of the columns that may hold codes for missing values
    ranges: dict[Expression, Range]  # of the usable rows, for each of `ranged`

    @property
    def rows(self) -> int:
        return sum(self.rows_by_part)

    @property
    def n(self) -> int:
        return sum(self.kept_by_part)

    @cached_property
    def reach(self) -> dict[Cause, int]:
        """How many rows each cause applies to."""
        reach: dict[Cause, int] = {}
        for causes, rows in self.gaps.items():
            reach = add(reach, dict.fromkeys(causes, rows))
        return reach

    @cached_property
    def dropped(self) -> dict[Cause, int]:
        """Each dropped row, charged to the commonest of its causes."""
        charged: dict[Cause, int] = {}
        for causes, rows in self.gaps.items():
            worst = min(causes, key=lambda cause: (-self.reach[cause], cause))
            charged[worst] = charged.get(worst, 0) + rows
        return dict(sorted(charged.items(), key=lambda item: (-item[1], item[0])))

    def lost_to(self, blamed: Collection[str]) -> int:
        """How many rows have a gap in any of these columns or expressions."""
        hit = (rows for why, rows in self.gaps.items() if any(c.subject in blamed for c in why))
        return sum(hit)


def subjects(expressions: Iterable[Expression]) -> set[str]:
    """The columns and expressions in which a gap leaves these expressions without a value."""
    return {name for factor in expressions for name in (factor.label, *factor.required)}


def ranged(factors: Iterable[Expression]) -> list[Expression]:
    """What a row is compared by with the fitted ones: its columns, but a lag by its own value."""
    each = ([f] if f.follows_order else map(Expression.of_column, f.columns) for f in factors)
    return list(dict.fromkeys(chain.from_iterable(each)))


def summarise(
    responses: Collection[Expression], model_frame: ModelFrame, *, is_alone: bool = False
) -> DataSummary:
    """Of one part of the data, which `is_alone` if there is no other."""
    kept, table = model_frame.kept, model_frame.table
    expressions = list(model_frame.evaluated) if len(kept) else []
    factors = {expression: FactorInfo.of(expression, model_frame) for expression in expressions}
    spreads, relations = _of_responses(responses, factors, model_frame)
    weights = model_frame.weights(kept)
    return DataSummary(
        rows_by_part=(len(table.index),),
        kept_by_part=(len(kept),),
        gaps=_patterns({_worded(c, table.missing): rows for c, rows in model_frame.gaps.items()}),
        faults={expression: frozenset([fault]) for expression, fault in model_frame.faults.items()},
        factors=factors,
        groupings={
            g: Levels.of(model_frame.categories(g), kept) for g in model_frame.recipe.groupings
        },
        spreads=spreads,
        relations=relations,
        top_weights=(1.0 if weights is None else weights.max(initial=0),),
        kinds={name: frozenset([column.kind]) for name, column in table.items()},
        tails=_tails(model_frame, is_alone),
        ranges={e: found for e in ranged(factors) if (found := _range(e, model_frame))},
    )


def _of_responses(
    responses: Collection[Expression], factors: dict[Expression, FactorInfo], frame: ModelFrame
) -> tuple[dict[Expression, Spread], dict[Expression, tuple[Array, ...]]]:
    """A summary's `spreads` and `relations`."""
    spreads = {}
    relations: dict[Expression, tuple[Array, ...]] = {}
    for response in (r for r in responses if r in factors and factors[r].levels is None):
        y, name = frame.numbers(response, frame.kept)[0], response.columns[0]
        spreads[response] = Spread.of(y)
        if response.is_column or len(response.columns) > 1 or not frame.table[name].is_number:
            continue
        base = frame.table[name].numbers[frame.kept]
        spreads[Expression.of_column(name)] = Spread.of(base)
        if not response.fitted_curve(factors[response].learned):
            trios = (np.array([np.ones_like(y), curve(base), y]).T for curve in CURVES.values())
            relations[response] = (np.array([triangle(trio) for trio in trios]),)
    return spreads, relations


def _range(expression: Expression, model_frame: ModelFrame) -> Range | None:
    kept, column = model_frame.kept, model_frame.table[expression.columns[0]]
    if not expression.is_column:
        if isinstance(model_frame.values(expression), Categories):
            return None
        values = model_frame.numbers(expression, kept)
    elif not column.is_quantity:
        return None
    elif len(kept) == len(column.stored) and not column.gaps:
        return Range(*column.ends)
    else:
        values = column.numbers[kept]
    if column.gaps:  # an expression may have filled them
        values = values[np.isfinite(values)]
    return Range(float(values.min()), float(values.max())) if len(values) else None


def _worded(cause: Cause, missing: Missing) -> Cause:
    if cause.reason == "missing" and (codes := missing.codes(cause.subject)):
        return cause._replace(reason=f"missing or coded as {' or '.join(map(written, codes))}")
    return cause


def _tails(model_frame: ModelFrame, is_alone: bool) -> dict[str, Tails]:
    """Of all rows, since a logarithm has dropped those of -999 by now."""
    recipe, table = model_frame.recipe, model_frame.table
    names = [recipe.weights, *(name for e in recipe.expressions for name in measured(e))]
    columns = {name: table[name] for name in names if name and table.missing.is_searched(name)}
    return {
        name: Tails.of(column.numbers)
        for name, column in columns.items()
        # A partition skips none: it may hold the neighbours of another's code.
        if column.is_number and (not is_alone or may_hold_codes(column))
    }


def _patterns(gaps: dict[Cause, Array]) -> dict[tuple[Cause, ...], int]:
    if not gaps:
        return {}
    causes = sorted(gaps)
    dropped = np.flatnonzero(np.logical_or.reduce(list(gaps.values())))
    lacks = np.array([gaps[cause][dropped] for cause in causes])
    pattern = np.zeros(len(dropped), dtype=int)
    for byte in np.packbits(lacks, axis=0):
        pattern = pd.factorize(pattern * 256 + byte)[0]
    _, firsts, sizes = np.unique(pattern, return_index=True, return_counts=True)
    return {
        tuple(causes[at] for at in np.flatnonzero(lacks[:, first])): int(size)
        for first, size in zip(firsts, sizes, strict=True)
    }
