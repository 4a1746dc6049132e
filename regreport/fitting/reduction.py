"""The first pass over the rows: each matrix becomes a small triangle with the same geometry."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.linalg.lapack import dtrtri

from regreport.arrays import Array, or_ones, triangle
from regreport.design.absorbing import absorb_again
from regreport.design.fixed_effects import Absorbed
from regreport.design.shared_matrix import SharedMatrix
from regreport.execution.blocks import Block, Key, block_rows, side_by_side
from regreport.execution.source import Rows

Choice = Callable[[Block], Array]  # a mask of the block's rows


@dataclass(frozen=True)
class Reduced:
    """R of the matrix's QR: any least-squares problem has the same answer on it as on the rows."""

    R: Array  # of the weighted columns, less their means
    shift: Array  # those means, which would cost digits if they were large
    n: int
    log_weights: float
    absorbed: Array  # the R of what fixed effects took out of the columns, or no rows

    @cached_property
    def uncentred(self) -> Array:
        return self.R + np.outer(self.R[:, 0], self.shift)

    @cached_property
    def weight(self) -> float:
        return float(self.R[0, 0] ** 2)

    @cached_property
    def with_effects(self) -> Array:
        """The centred columns, before any fixed effects were taken out."""
        return np.vstack([self.R, self.absorbed]) if len(self.absorbed) else self.R

    @cached_property
    def norms(self) -> Array:
        return np.hypot.reduce(self.with_effects, axis=0)

    @cached_property
    def noise(self) -> Array:
        """How much of each column could be rounding: in our arithmetic, or in the stored values."""
        stored = 2e-15 * np.abs(self.shift) * np.sqrt(self.weight)
        return 1e-12 * self.norms + 1e-10 * np.linalg.norm(self.absorbed, axis=0) + stored

    @cached_property
    def has_full_rank(self) -> bool:
        """Whether every combination of its columns stands clear of their noise."""
        inverse, is_singular = dtrtri(self.R)
        return not is_singular and bool(np.linalg.norm(self.noise @ np.abs(inverse)) < 1)


@dataclass(frozen=True)
class CellRows:
    """The same for each cell of a validation, stacked. A short cell keeps its rows."""

    rows: Array
    cells: Array  # of each of those rows
    shift: Array
    n: int
    log_weights: float

    def __add__(self, other: Self) -> Self:
        rows = np.vstack([self.rows, other.shifted_to(self.shift).rows])
        cells = np.concatenate([self.cells, other.cells])
        order = np.argsort(cells, kind="stable")
        totals = self.n + other.n, self.log_weights + other.log_weights
        return type(self)(*_shrink(rows[order], cells[order]), self.shift, *totals)

    def centred(self) -> Self:
        constant = self.rows[:, 0]
        means = self.shift + constant @ self.rows / (constant @ constant)
        return self.shifted_to(np.r_[0, means[1:]])

    def R(self, cells: Array | None = None) -> Array:
        """Of the cells that a mask chooses, or of all."""
        return triangle(self.rows if cells is None else self.rows[cells[self.cells]])

    def whole(self, absorbed: Absorbed | None) -> Reduced:
        taken = absorbed.R if absorbed else np.empty((0, len(self.shift)))
        return Reduced(self.R(), self.shift, self.n, self.log_weights, taken)

    def shifted_to(self, shift: Array) -> Self:
        moved = self.rows + np.outer(self.rows[:, 0], self.shift - shift)
        return replace(self, rows=moved, shift=shift)


def reduce_matrices(
    rows: Rows, needed: Iterable[SharedMatrix], cells: Key | None, choose: Choice | None = None
) -> dict[SharedMatrix, CellRows]:
    matrices = list(dict.fromkeys(needed))
    widest = max(shared.width for shared in matrices)
    size, order = max(block_rows(widest), 4 * widest), side_by_side(cells) if cells else ()
    found = rows.sweep(partial(_reduce_block, matrices, cells, choose), size, order)
    return {shared: part.centred() for shared, part in zip(matrices, found, strict=True)}


def reduce_some(rows: Rows, shared: SharedMatrix, choose: Choice) -> tuple[SharedMatrix, CellRows]:
    """The matrix as the chosen rows alone would have it, and its triangle on them."""
    if shared.absorbed and (part := rows.part):
        shared = absorb_again(shared, part.model_frame, choose(next(part.blocks(len(part), ()))))
    return shared, reduce_matrices(rows, [shared], None, choose)[shared]


def _reduce_block(
    matrices: Sequence[SharedMatrix], key: Key | None, choose: Choice | None, block: Block
) -> list[CellRows]:
    weights = or_ones(block.weights, len(block))
    log_weights = 0.0 if block.weights is None else np.log(weights).sum()
    if choose:
        weights = weights * choose(block)
        block = replace(block, weights=weights)
    shares, cells, reduced = weights / (weights.sum() or 1), block[key] if key else None, []
    for shared in matrices:
        matrix = block.raw(shared)
        shift = matrix @ shares
        shift[0] = 0
        shrunk = _shrink(block.whiten(matrix, shift).T, cells)
        reduced.append(CellRows(*shrunk, shift, len(block), log_weights))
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
