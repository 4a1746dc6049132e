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
        self._terms: dict[Solution, TermSizes] = {}
        self._effects: dict[Solution, EffectSizes] = {}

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
        matrix = on.matrix[:, lone]
        if absorbed := on.batch.shared.absorbed:
            if solution not in self._effects:
                self._effects[solution] = EffectSizes(solution, absorbed)
            return self._effects[solution].lone_errors(on.levels(absorbed)[:, lone], matrix)
        if solution not in self._terms:
            self._terms[solution] = TermSizes(solution, np.eye(solution.rank))
        blind = solution.basis.T @ matrix
        return self._terms[solution].excess_along_each(blind, solution.coordinates)
