"""Each candidate fitted again on the training rows of each split, from the triangle."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import svd
from scipy.linalg.lapack import dtrtrs

from regreport.arrays import Array, triangle
from regreport.fitting.batch import Batch
from regreport.fitting.solution import Solution
from regreport.validation.unseen import TermSizes

_UNSEEN = 1e-7  # of a direction's length on all rows


@dataclass(frozen=True)
class Refit:
    """One batch on one split."""

    errors: Array  # candidates by shared matrix: applied to a row, its held-out error
    blind: dict[int, Array]  # by candidate: the directions that training never saw


def refit(batch: Batch, training: Sequence[Array]) -> list[Refit]:
    by_candidate = [list(_refit(solution, training)) for solution in batch.solutions]
    return [
        Refit(
            np.array([errors for errors, _ in found]),
            {at: blind for at, (_, blind) in enumerate(found) if blind is not None},
        )
        for found in zip(*by_candidate, strict=True)
    ]


def _refit(solution: Solution, training: Sequence[Array]) -> Iterator[tuple[Array, Array | None]]:
    """Solved as a step from the fit on all rows, in whose coordinates it is well conditioned."""
    k, problem = solution.rank, np.column_stack([solution.basis, solution.residual])
    for rows in training:
        upper = triangle(rows @ problem)
        seen, left = upper[:k, :k], upper[:k, k]
        if np.abs(seen.diagonal()).min() > _UNSEEN:
            yield solution.residual - solution.basis @ dtrtrs(seen, left)[0], None
        else:
            yield _refit_with_unseen(solution, seen, left)


def _refit_with_unseen(solution: Solution, seen: Array, left: Array) -> tuple[Array, Array]:
    k, basis = solution.rank, solution.basis
    outputs, sizes, directions = svd(seen)
    known = sizes > _UNSEEN
    step = directions[known].T @ (outputs[:, known].T @ left / sizes[known])
    blind = directions[~known].T
    # The other rows get a trace of weight, only so that every direction has a length.
    terms = TermSizes(solution, triangle(np.vstack([seen, 1e-3 * np.eye(k)])))
    step -= terms.excess_along_all(blind, solution.coordinates + step)
    return solution.residual - basis @ step, (basis @ blind).T
