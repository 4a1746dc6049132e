"""The first pass over the rows: each matrix becomes a small triangle with the same geometry."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Self

import numpy as np

from regreport.arrays import Array, triangle
from regreport.design.build import Design
from regreport.design.shared_matrix import SharedMatrix
from regreport.errors import RegreportError
from regreport.execution.blocks import Block, block_rows


@dataclass(frozen=True)
class Reduced:
    """A few rows that stand for many: any least-squares problem has the same answer on both."""

    shift: Array  # taken from each column first, so that a large mean costs no digits
    rows: Array
    cells: Array  # the cell of the validation plan that each row stands for

    def __add__(self, other: Self) -> Self:
        rows = np.vstack([self.rows, other.shifted_to(self.shift).rows])
        cells = np.concatenate([self.cells, other.cells])
        order = np.argsort(cells, kind="stable")
        return type(self)(self.shift, *_shrink(rows[order], cells[order]))

    def shifted_to(self, shift: Array) -> Self:
        moved = self.rows + np.outer(self.rows[:, 0], self.shift - shift)
        return type(self)(shift, moved, self.cells)

    def centred(self) -> Self:
        constant = self.rows[:, 0]
        means = self.shift + constant @ self.rows / (constant @ constant)
        return self.shifted_to(np.r_[0, means[1:]])

    def of_cells(self, chosen: Array) -> Array:
        return triangle(self.rows[chosen[self.cells]])

    @cached_property
    def R(self) -> Array:
        return triangle(self.rows)

    @cached_property
    def uncentred(self) -> Array:
        return self.R + np.outer(self.R[:, 0], self.shift)

    @cached_property
    def weight(self) -> float:
        return float(self.R[0, 0] ** 2)

    @cached_property
    def norms(self) -> Array:
        return np.hypot.reduce(self.R, axis=0)

    @cached_property
    def noise(self) -> Array:
        """How much of each column could be rounding: in our arithmetic, or in the stored values."""
        return 1e-12 * self.norms + 2e-15 * np.abs(self.shift) * np.sqrt(self.weight)


def reduce_matrices(design: Design) -> dict[SharedMatrix, Reduced]:
    matrices = list(
        dict.fromkeys(coded.shared for coded in [*design.candidates, *design.means.values()])
    )
    widest = max(shared.width for shared in matrices)
    size = max(block_rows(widest), 4 * widest)
    reduced = [
        part.centred() for part in design.sweep(partial(_reduce_block, matrices), size, "cells")
    ]
    if not all(np.isfinite(part.norms**2).all() for part in reduced):
        raise RegreportError("Some values are too large to square. Rescale those columns.")
    return dict(zip(matrices, reduced, strict=True))


def _reduce_block(matrices: Sequence[SharedMatrix], block: Block) -> list[Reduced]:
    weights = np.ones(len(block)) if block.weights is None else block.weights
    shares, reduced = weights / weights.sum(), []
    for shared in matrices:
        matrix = block.raw(shared)
        shift = matrix @ shares
        shift[0] = 0
        reduced.append(Reduced(shift, *_shrink(block.whiten(matrix, shift).T, block.cells)))
    return reduced


def _shrink(rows: Array, cells: Array | None) -> tuple[Array, Array]:
    """Replace each run of one cell with its triangle, where that is shorter. Overwrites `rows`."""
    width = rows.shape[1]
    if cells is None:
        rows = triangle(rows, overwrite=True) if len(rows) > width else rows
        return rows, np.zeros(len(rows), dtype=int)
    edges = [0, *np.flatnonzero(cells[1:] != cells[:-1]) + 1, len(cells)]
    keep = np.ones(len(cells), dtype=bool)
    for start, stop in pairwise(edges):
        if stop - start > width:
            rows[start : start + width] = triangle(rows[start:stop], overwrite=True)
            keep[start + width : stop] = False
    return rows[keep], cells[keep]
