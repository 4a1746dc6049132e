"""Cutting a sample into blocks of rows, and spreading the work on them over threads."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.design.shared_matrix import SharedMatrix
from regreport.frame.model_frame import ModelFrame
from regreport.frame.summary import Levels
from regreport.validation.folds import Folds

T = TypeVar("T")
R = TypeVar("R")

# Which rows a pass needs side by side: as in the frame, those of a cell, or those of a group too.
Together = Literal["neighbours", "cells", "groups"]
_NEARBY = 1 << 16  # rows are sorted into cells within stretches that stay in the processor's cache
_FEWEST_ROWS, _VALUES_PER_CALL = 4096, 160_000

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
THREADS = min(_CORES or 1, 8)


@dataclass(frozen=True)
class Block:
    model_frame: ModelFrame
    start: int  # rows of the data before this part of it
    positions: Array  # in the part
    rows: Array | slice  # the same, as a slice if they are consecutive
    weights: Array | None
    cells: Array | None
    groups: dict[str, Array]  # each row's group, by grouping column

    def __len__(self) -> int:
        return len(self.positions)

    def raw(self, shared: SharedMatrix) -> Array:
        return shared.matrix(self.model_frame, self.rows, len(self))

    def whiten(self, matrix: Array, shift: Array) -> Array:
        """Centre and weight a raw matrix, in place."""
        matrix -= shift[:, None]
        if self.weights is not None:
            matrix *= np.sqrt(self.weights)
        return matrix

    def labels(self, places: Array) -> Array:
        index, positions = self.model_frame.table.index, self.positions[places]
        if isinstance(index, pd.RangeIndex):  # the usual case, at a tenth of the cost
            return index.start + index.step * positions
        return index.take(positions.ravel()).to_numpy(dtype=object).reshape(places.shape)


@dataclass(frozen=True)
class BlockPlan:
    """What a part of the data must know of the whole to cut itself into blocks."""

    starts: tuple[int, ...]  # rows before each part
    offsets: tuple[int, ...]  # usable rows before each part
    groupings: dict[str, Levels]
    held_out_together: str | None
    folds: Folds | None

    def cut(self, model_frame: ModelFrame, size: int, together: Together) -> Iterator[Block]:
        kept = model_frame.kept
        groups = {
            g: model_frame.codes(g, levels.places, kept) for g, levels in self.groupings.items()
        }
        cells = order = None
        if self.folds:
            places = np.arange(len(kept))
            held_out = groups.get(self.held_out_together or "")
            cells = self.folds.cells(self.offsets[model_frame.part] + places, held_out)
            if together == "groups" and groups:
                order = _sorted_by(cells, *groups.values())
            elif together != "neighbours":
                order = _sorted_by(places // _NEARBY, cells)
        size = math.ceil(len(kept) / math.ceil(len(kept) / size)) if len(kept) else size  # even
        for start in range(0, len(kept), size):
            chosen = slice(start, start + size) if order is None else order[start : start + size]
            positions = kept[chosen]
            consecutive = order is None and positions[-1] - positions[0] == len(positions) - 1
            rows = slice(positions[0], positions[-1] + 1) if consecutive else positions
            yield Block(
                model_frame,
                self.starts[model_frame.part],
                positions,
                rows,
                model_frame.weights(rows),
                None if cells is None else cells[chosen],
                {name: codes[chosen] for name, codes in groups.items()},
            )


def block_rows(lines: int) -> int:
    """For arrays of that many lines: enough that a call's work outweighs making it."""
    return max(_FEWEST_ROWS, _VALUES_PER_CALL // lines)


def _sorted_by(*keys: Array) -> Array:
    """Narrow keys sort by radix, which is several times faster."""
    return np.lexsort([key.astype(np.min_scalar_type(key.max(initial=0))) for key in keys[::-1]])


def in_threads(task: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Results in order. Only a few run ahead, which bounds memory and lets Ctrl-C act at once."""

    def quietly(item: T) -> R:
        with np.errstate(all="ignore"):  # undefined figures are NaN, and are dealt with as such
            return task(item)

    if threads == 1:
        yield from map(quietly, items)
        return
    remaining = iter(items)
    pool = ThreadPoolExecutor(threads)
    try:
        running: deque[Future[R]] = deque(
            pool.submit(quietly, item) for item in islice(remaining, 2 * threads)
        )
        while running:
            yield running.popleft().result()
            running.extend(pool.submit(quietly, item) for item in islice(remaining, 1))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
