"""k-fold validation, of rows or of whole groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from regreport.arrays import Array, run_starts
from regreport.errors import RegreportError
from regreport.execution.blocks import Block, Groups, Part
from regreport.execution.source import Rows
from regreport.frame.columns import Column
from regreport.validation.splits import Splits, check_splits

_MOST_SINGLE_GROUPS = 50
_GROUP_FOLDS = 10
_DEALT_EVENLY = 1 << 14  # beyond that many rows, chance evens the folds out


class GroupFolds(Splits):
    name = "groups"

    def __init__(self, groups: Groups, k: int | None) -> None:
        count, column = len(groups), groups.column
        k = k or (count if count <= _MOST_SINGLE_GROUPS else _GROUP_FOLDS)
        test = _one_each(k, count, f"groups of `{column}`")
        folds = np.random.default_rng(0).permutation(count) % k
        super().__init__(partial(_fold_of_group, folds, groups), ~test, test, groups)
        self.description = (
            f"one group of `{column}` at a time"
            if k == count
            else f"{k} folds of whole groups of `{column}`"
        )


class RowFolds(Splits):
    """Rows are dealt to the folds in the order of their fingerprints, not that of the frame."""

    name = "folds"

    def __init__(self, rows: Rows, n: int, k: int, columns: Sequence[str]) -> None:
        """The first of the columns is the response."""
        test, fingerprints = _one_each(k, n, "rows"), _Fingerprints(tuple(columns))
        lowest = rows.sweep(fingerprints.lowest, n, ()).values
        super().__init__(partial(_fold_of_row, k, fingerprints, lowest), ~test, test, n)
        self.description = f"{k} folds of rows"


@dataclass(frozen=True)
class _Lowest:
    values: Array

    def __add__(self, other: Self) -> Self:
        return type(self)(np.sort(np.r_[self.values, other.values])[:_DEALT_EVENLY])


@dataclass(frozen=True)
class _Fingerprints:
    """A hash of each row's values. The response has the leading bits, the rest only break ties."""

    columns: tuple[str, ...]

    def __call__(self, part: Part) -> Array:
        table, kept = part.model_frame.table, part.model_frame.kept
        rest = np.zeros(len(table.index), dtype=np.uint64)
        for name in sorted(self.columns):
            rest ^= _bits(table[name])
            rest ^= rest >> np.uint64(32)
            rest *= np.uint64(0x9E3779B97F4A7C15)
        response = pd.util.hash_array(_bits(table[self.columns[0]]))
        return ((response >> np.uint64(32) << np.uint64(31)) | (rest >> np.uint64(33)))[kept]

    def lowest(self, block: Block) -> _Lowest:
        return _Lowest(np.sort(block[self])[:_DEALT_EVENLY].copy())


def _bits(column: Column) -> Array:
    if column.is_quantity:
        return column.numbers.view(np.uint64)
    codes, levels = column.factorized
    return pd.util.hash_array(np.array([*map(str, levels), ""], dtype=object))[codes]


def _fold_of_row(k: int, fingerprints: _Fingerprints, lowest: Array, part: Part) -> Array:
    order = np.argsort(part[fingerprints])
    ranked = part[fingerprints][order]
    turns = pd.util.hash_array(ranked) % np.uint64(k)
    dealt = np.searchsorted(ranked, lowest[-1], side="right")
    turns[:dealt] = np.searchsorted(lowest, ranked[:dealt])
    # Identical rows take the next folds in turn. It cannot matter which of them gets which.
    starts = run_starts(ranked.view(np.int64))
    earlier = np.arange(len(order)) - np.repeat(starts, np.diff(starts, append=len(order)))
    folds = np.empty(len(order), dtype=int)
    folds[order] = (turns.astype(int) + earlier) % k
    return folds


def _fold_of_group(folds: Array, groups: Groups, part: Part) -> Array:
    return folds[part[groups]]


def _one_each(k: int, units: int, noun: str) -> Array:
    if k > units:
        raise RegreportError(
            f"`cv={k}` asks for more folds than the {units:,} usable {noun}. Use fewer folds."
        )
    check_splits(k)
    return np.eye(k, dtype=bool)
