"""Holding out one row at a time, which needs no refit."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from regreport.arrays import Array
from regreport.design.shared_matrix import SharedMatrix
from regreport.execution.source import Rows
from regreport.fitting.batch import Batch, Evaluation
from regreport.fitting.reduction import CellRows
from regreport.fitting.solution import Solution
from regreport.validation.scheme import Errors, HoldOut, Validation
from regreport.validation.unseen import TermSizes
from regreport.validation.unseen_effects import EffectSizes


class LeaveOneOut(Validation):
    name, description = "loo", "one row at a time (exact leave-one-out)"

    def __init__(self, n: int) -> None:
        self.unit_count = n
        self._sizes: dict[Solution, TermSizes | EffectSizes] = {}

    def prepare(
        self, rows: Rows, batches: Sequence[Batch], cell_rows: Mapping[SharedMatrix, CellRows]
    ) -> list[HoldOut]:
        return [self._errors] * len(batches)

    def _errors(self, on: Evaluation) -> Iterator[Errors]:
        """The PRESS residuals e/(1 − h), except on the rows of leverage 1, where they are 0/0."""
        errors, lone = on.left_out.errors, on.left_out.lone
        if lone is not None:
            errors = errors.copy()
            for at in np.flatnonzero(lone.any(axis=1)).tolist():
                errors[at, lone[at]] = self._lone_errors(on, on.batch.solutions[at], lone[at])
        yield Errors(slice(None), errors, lone)

    def _lone_errors(self, on: Evaluation, solution: Solution, lone: Array) -> Array:
        matrix, absorbed = on.matrix[:, lone], on.batch.shared.absorbed
        if solution not in self._sizes:
            self._sizes[solution] = (
                EffectSizes(solution, absorbed)
                if absorbed
                else TermSizes(solution, np.eye(solution.rank))
            )
        sizes = self._sizes[solution]
        if isinstance(sizes, EffectSizes):
            return sizes.lone_errors(on.levels(sizes.absorbed)[:, lone], matrix)
        return sizes.excess_along_each(solution.basis.T @ matrix, solution.coordinates)
