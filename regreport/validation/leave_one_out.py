"""Holding out one row at a time, which needs no refit."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from regreport.design.shared_matrix import SharedMatrix
from regreport.fitting.batch import Batch, Evaluation
from regreport.fitting.reduction import CellRows
from regreport.fitting.solution import Solution
from regreport.validation.scheme import Errors, HoldOut, Validation
from regreport.validation.unseen import TermSizes


class LeaveOneOut(Validation):
    name, description = "loo", "one row at a time (exact leave-one-out)"

    def __init__(self, n: int) -> None:
        self.unit_count = n
        self._term_sizes: dict[Solution, TermSizes] = {}

    def prepare(
        self, batches: Sequence[Batch], cell_rows: Mapping[SharedMatrix, CellRows]
    ) -> list[HoldOut]:
        return [self._errors] * len(batches)

    def _errors(self, on: Evaluation) -> Iterator[Errors]:
        """The PRESS residuals e/(1 − h), except on the rows of leverage 1, where they are 0/0."""
        errors, lone = on.left_out.errors, on.left_out.lone
        if lone is not None:
            errors = errors.copy()
            for at in np.flatnonzero(lone.any(axis=1)).tolist():
                solution = on.batch.solutions[at]
                if solution not in self._term_sizes:
                    self._term_sizes[solution] = TermSizes(solution, np.eye(solution.rank))
                errors[at, lone[at]] = self._term_sizes[solution].excess_along_each(
                    solution.basis.T @ on.matrix[:, lone[at]], solution.coordinates
                )
        yield Errors(slice(None), errors, lone)
