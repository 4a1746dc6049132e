"""Several candidates of one shared matrix, evaluated together on a block of rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from regreport.arrays import Array, row_dots
from regreport.design.fixed_effects import Absorbed
from regreport.design.shared_matrix import SharedMatrix
from regreport.execution.blocks import Block
from regreport.fitting.solution import Solution

_BATCH = 32
_ROUNDING_PER_ROW = 2e-16  # long sums of equal values, as in a dummy, round the same way each time
_ROUNDING_OF_EFFECTS = 1e-10
# Basis vectors at a time, so that their values stay in the processor's cache. More on few rows.
_CHUNK, _CACHED_VALUES = 16, 100_000


class _Chunk(NamedTuple):
    vectors: Array
    columns: Array | slice  # the only ones of the matrix that they involve
    users: slice
    uses: Array  # users by vectors

    def leverage(self, matrix: Array) -> Array:
        values = self.vectors @ matrix[self.columns]
        return self.uses @ np.square(values, out=values)


class Batch:
    def __init__(self, number: int, solutions: Sequence[Solution]) -> None:
        self.number, self.solutions = number, solutions
        self.shared, self.shift = solutions[0].coded.shared, solutions[0].reduced.shift
        self.residual = np.array([solution.residual for solution in solutions])
        # The fitted values, scaled to unit spread so that their powers cannot overflow.
        reduced, responses = solutions[0].reduced, [each.coded.response for each in solutions]
        sizes = np.array([np.linalg.norm(solution.coordinates) for solution in solutions])
        sizes = np.hypot(sizes, np.linalg.norm(reduced.absorbed[:, responses], axis=0))[:, None]
        to_unit = np.sqrt(reduced.weight) / np.where(sizes, sizes, 1)
        absorbed = self.shared.absorbed
        self.unit_fitted = np.array([solution.fitted for solution in solutions]) * to_unit
        self.unit_effects = absorbed.values[responses] * to_unit if absorbed else None
        # Beyond this, a leverage is 1 but for rounding.
        rounding = np.array([[solution.leverage_rounding] for solution in solutions])
        self.full_leverage = 1 - rounding - _ROUNDING_PER_ROW * solutions[0].df.n
        self.full_leverage -= _ROUNDING_OF_EFFECTS if absorbed else 0
        self.outliers: list[tuple[int, int, float]] = []  # a row, a candidate, its held-out error
        self._chunks = list(_chunks(solutions))

    def __len__(self) -> int:
        return len(self.solutions)

    def leverage(self, matrix: Array) -> Array:
        parts = (chunk.leverage(matrix) for chunk in self._chunks)
        if len(self._chunks) == 1:
            return next(parts)
        leverage = np.zeros((len(self), matrix.shape[1]))
        for chunk, part in zip(self._chunks, parts, strict=True):
            leverage[chunk.users] += part
        return leverage


class LeftOut(NamedTuple):
    """What leverage tells of leaving each row out. Arrays are candidates by rows."""

    leverage: Array
    errors: Array  # the PRESS residuals e/(1 − h), but 0 on the lone rows
    lone: Array | None  # the rows of leverage 1, if there are any
    inflation: Array  # by candidate: Σ 1/(1 − h)² over the others


class Evaluation:
    """A batch on a block. Arrays are candidates by rows, and residuals are weighted."""

    def __init__(self, batch: Batch, block: Block, matrix: Array) -> None:
        self.batch, self.block, self.matrix = batch, block, matrix
        self.residuals = batch.residual @ matrix
        self._left_out: LeftOut | None = None

    def levels(self, absorbed: Absorbed) -> Array:
        """Sets of effects by rows."""
        return absorbed.effects.codes(self.block.part.model_frame, self.block.rows)

    @property
    def left_out(self) -> LeftOut:
        if self._left_out is None:  # before Python 3.12, `cached_property` would lock all threads
            self._left_out = self._leave_out()
        return self._left_out

    def _leave_out(self) -> LeftOut:
        leverage, full = self.batch.leverage(self.matrix), self.batch.full_leverage
        if (absorbed := self.batch.shared.absorbed) and absorbed.leverage is not None:
            leverage += absorbed.leverage[self.block.chosen]
        errors, lone = 1 - leverage, None
        if leverage.max() > full.min():
            lone = leverage > full
            errors[lone] = np.inf
        inflation = row_dots(np.reciprocal(errors, out=errors), errors)
        errors *= self.residuals
        if lone is not None:
            for position, at, error in self.batch.outliers:
                is_it = lone[at] & (self.block.in_data() == position)
                errors[at, is_it], lone[at, is_it] = error, False
        return LeftOut(leverage, errors, lone, inflation)


def make_batches(solutions: Sequence[Solution]) -> list[Batch]:
    by_matrix: dict[SharedMatrix, list[Solution]] = {}
    for solution in sorted(solutions, key=lambda solution: solution.used):
        by_matrix.setdefault(solution.coded.shared, []).append(solution)
    members = (
        sharing[start : start + _BATCH]
        for sharing in by_matrix.values()
        for start in range(0, len(sharing), _BATCH)
    )
    return [Batch(number, batch) for number, batch in enumerate(members)]


def _chunks(solutions: Sequence[Solution]) -> Iterator[_Chunk]:
    """Candidates that begin with the same columns share their first basis vectors."""
    vectors: list[Array] = []
    numbers: dict[tuple[int, int], int] = {}  # by the previous vector and the column added
    uses = np.zeros((len(solutions), sum(solution.rank for solution in solutions)))
    for row, solution in zip(uses, solutions, strict=True):
        previous = -1
        for column, vector in zip(solution.used, solution.basis.T, strict=True):
            previous = numbers.setdefault((previous, column), len(vectors))
            if previous == len(vectors):
                vectors.append(vector)
            row[previous] = 1
    size = max(_CHUNK, _CACHED_VALUES // solutions[0].df.n, len(vectors[0]) // 8)
    for start in range(0, len(vectors), size):
        chunk = np.array(vectors[start : start + size])
        used = uses[:, start : start + len(chunk)]
        first, last = np.flatnonzero(used.any(axis=1))[[0, -1]]
        columns = _columns_of(chunk)
        yield _Chunk(
            chunk[:, columns].copy(), columns, slice(first, last + 1), used[first : last + 1].copy()
        )


def _columns_of(vectors: Array) -> Array | slice:
    """A slice costs no copy, so it is worth a few columns of zeros."""
    needed = np.flatnonzero(vectors.any(axis=0))
    return slice(needed[-1] + 1) if len(needed) > 0.75 * (needed[-1] + 1) else needed
