"""Putting the usable rows in order, and cutting them into blocks."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd

from regreport.arrays import Array, run_starts
from regreport.design.shared_matrix import SharedMatrix
from regreport.frame.model_frame import ModelFrame
from regreport.frame.summary import Levels

_FEWEST_ROWS, _VALUES_PER_CALL = 4096, 160_000
_NEARBY = 1 << 16  # rows: a stretch that stays in the processor's cache

Key = Callable[["Part"], Array]  # a whole number from 0 up for each usable row, such as its fold
Order = tuple[Key, ...]  # the first key is the most significant; with none, rows stay as they are


@dataclass(frozen=True)
class Unbroken:
    """As the first key of an order, it gives the rows of each value one block to themselves."""

    key: Key

    def __call__(self, part: "Part") -> Array:
        return part[self.key]


@dataclass(frozen=True, eq=False)
class Part:
    """A frame in memory, or one partition of a Dask frame."""

    model_frame: ModelFrame
    rows_before: int = 0
    usable_before: int = 0
    _found: dict[Key | Order, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.model_frame.kept)

    def __getitem__(self, key: Key) -> Array:
        if key not in self._found:
            self._found[key] = key(self)
        return self._found[key]

    def ranked(self, order: Order) -> Array:
        if order not in self._found:
            self._found[order] = _sorted_by([self[key] for key in order])
        return self._found[order]

    def blocks(self, most_rows: int, order: Order) -> Iterator["Block"]:
        if not len(self):
            return
        ranked = self.ranked(order) if order else None
        starts = np.arange(0, len(self), math.ceil(len(self) / math.ceil(len(self) / most_rows)))
        if order and isinstance(order[0], Unbroken):
            starts = run_starts(self[order[0]][ranked])
        for start, stop in pairwise([*starts.tolist(), len(self)]):
            run = slice(start, stop)
            chosen = run if ranked is None else as_slice(ranked[run])
            positions = self.model_frame.kept[chosen]
            rows = as_slice(positions)
            weights = self.model_frame.weights(rows)
            yield Block(self, self.usable_before + start, chosen, positions, rows, weights)


@dataclass(frozen=True)
class Block:
    part: Part
    rows_before: int  # in this pass
    chosen: Array | slice  # among the part's usable rows
    positions: Array  # among all of its rows
    rows: Array | slice  # the same, as a slice if they are consecutive
    weights: Array | None

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, key: Key) -> Array:
        return self.part[key][self.chosen]

    def raw(self, shared: SharedMatrix) -> Array:
        return shared.matrix(self.part.model_frame, self.rows, len(self))

    def whiten(self, matrix: Array, shift: Array) -> Array:
        """Centre and weight a raw matrix, in place."""
        matrix -= shift[:, None]
        if self.weights is not None:
            matrix *= np.sqrt(self.weights)
        return matrix

    def in_data(self, places: Array | slice | int = slice(None)) -> Array:
        """The positions of some of its rows among those of all parts."""
        return self.part.rows_before + self.positions[places]

    def labels(self, places: Array) -> Array:
        index, positions = self.part.model_frame.table.index, self.positions[places]
        if isinstance(index, pd.RangeIndex):  # the usual case, at a tenth of the cost
            return index.start + index.step * positions
        return index.take(positions.ravel()).to_numpy(dtype=object).reshape(places.shape)


@dataclass(frozen=True)
class Groups:
    """The key that numbers each row's group in a column."""

    column: str
    levels: Levels = field(compare=False)

    def __call__(self, part: Part) -> Array:
        return part.model_frame.codes(self.column, self.levels.places, part.model_frame.kept)

    def __len__(self) -> int:
        return len(self.levels.counts)


def block_rows(lines: int) -> int:
    """For arrays of that many lines: enough that a call's work outweighs making it."""
    return max(_FEWEST_ROWS, _VALUES_PER_CALL // lines)


def side_by_side(key: Key) -> Order:
    """Long runs of each of a key's values, more cheaply than by sorting all rows."""
    return _stretch, key


def _stretch(part: Part) -> Array:
    return np.arange(len(part)) // _NEARBY


def as_slice(rows: Array) -> Array | slice:
    """Consecutive rows can be read without a copy."""
    is_run = rows[-1] - rows[0] == len(rows) - 1 and (rows[1:] > rows[:-1]).all()
    return slice(rows[0], rows[-1] + 1) if is_run else rows


def _sorted_by(keys: list[Array]) -> Array:
    """Narrow keys sort by radix, which is several times faster."""
    if len(keys) == 1 and (keys[0][1:] >= keys[0][:-1]).all():
        return np.arange(len(keys[0]))
    return np.lexsort([key.astype(np.min_scalar_type(key.max())) for key in keys[::-1]])
