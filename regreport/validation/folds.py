"""k-fold validation, of rows or of whole groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from regreport.arrays import Array, run_starts
from regreport.errors import RegreportError
from regreport.execution.blocks import Block, Groups, Part
from regreport.execution.source import Rows
from regreport.frame.columns import Column
from regreport.limits import MAX_SPLITS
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
        super().__init__(partial(_fold_of_group, folds, groups), ~test, test, groups, count)
        self.how_tested = f"tested on whole groups of `{column}` that it had not seen"
        self.passes_as_new = f"new groups of `{column}`"
        self.description = (
            f"one group of `{column}` at a time"
            if k == count
            else f"{k} folds of whole groups of `{column}`"
        )


class RowFolds(Splits):
    """Rows go to the folds by their values, so the order of the frame cannot matter."""

    name = "folds"

    def __init__(self, rows: Rows, n: int, k: int, columns: Sequence[str]) -> None:
        """The first of the columns is the response."""
        test, key = _one_each(k, n, "rows"), _FoldOfRow(k, tuple(columns))
        if n <= _DEALT_EVENLY:
            key = replace(key, ranked=np.sort(np.concatenate(rows.sweep(key.sort_keys, n, ()))))
        super().__init__(key, ~test, test, None, n)
        self.description = f"{k} folds of rows"


@dataclass(frozen=True, eq=False)
class _FoldOfRow:
    """By a hash of the row; or, given the sort keys of all rows, dealt in that order."""

    k: int
    columns: tuple[str, ...]
    ranked: Array | None = None

    def __call__(self, part: Part) -> Array:
        turns = hashes = self._hashes(part)
        if self.ranked is not None:
            runs, places = np.divmod(np.searchsorted(self.ranked, self._sort_keys(part)), self.k)
            turns = places + (pd.util.hash_array(runs) % np.uint64(self.k)).astype(int)
        # Identical rows take the next folds in turn. It cannot matter which of them gets which.
        order = np.argsort(hashes)
        starts = run_starts(hashes[order])
        turns[order] += np.arange(len(part)) - np.repeat(starts, np.diff(starts, append=len(part)))
        return turns % self.k

    def sort_keys(self, block: Block) -> tuple[Array]:
        return (self._sort_keys(block.part)[block.chosen],)

    def _sort_keys(self, part: Part) -> Array:
        """Complex numbers sort by the real part, here the response, and then by the other."""
        response = part.model_frame.table[self.columns[0]]
        first = response.numbers[part.model_frame.kept] if response.is_quantity else 0
        return np.nan_to_num(first) + 1j * self._hashes(part)

    def _hashes(self, part: Part) -> Array:
        table = part.model_frame.table
        hashes = np.zeros(len(table.index), dtype=np.uint64)
        for name in sorted(self.columns):
            hashes ^= _bits(table[name])
            hashes ^= hashes >> np.uint64(32)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
        return (hashes[part.model_frame.kept] >> np.uint64(11)).astype(np.int64)


def _bits(column: Column) -> Array:
    if column.is_quantity:
        return column.numbers.view(np.uint64)
    codes, levels = column.factorized
    return pd.util.hash_array(np.array([*map(str, levels), ""], dtype=object))[codes]


def _fold_of_group(folds: Array, groups: Groups, part: Part) -> Array:
    return folds[part[groups]]


def _one_each(k: int, units: int, noun: str) -> Array:
    if k > units:
        raise RegreportError(
            f"`cv={k}` asks for more folds than the {units:,} usable {noun}. "
            f"Pass at most `cv={min(units, MAX_SPLITS)}`."
        )
    check_splits(k)
    return np.eye(k, dtype=bool)
