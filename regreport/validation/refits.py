"""Each candidate fitted again on the training rows of each split, from the triangle."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import svd
from scipy.linalg.lapack import dtrtrs

from regreport.arrays import Array, triangle
from regreport.design.fixed_effects import Absorbed
from regreport.fitting.batch import Batch
from regreport.fitting.solution import Solution
from regreport.validation.unseen import TRACE, TermSizes
from regreport.validation.unseen_effects import EffectSizes

_UNSEEN = 1e-7  # of a direction's length on all rows


@dataclass(frozen=True)
class Refit:
    """One batch on one split."""

    errors: Array  # candidates by shared matrix: applied to a row, its held-out error
    blind: dict[int, Array]  # by candidate: the directions that training never saw


def refit(batch: Batch, training: Array, absorbed: Absorbed | None) -> Refit:
    """Given the triangle of the training rows, and the effects that were taken out of them."""
    errors, blind = [], {}
    for at, solution in enumerate(batch.solutions):
        # Solved as a step from the fit on all rows, in whose coordinates it is well conditioned.
        k = solution.rank
        upper = triangle(training @ np.column_stack([solution.basis, solution.residual]))
        seen, left = upper[:k, :k], upper[:k, k]
        if np.abs(seen.diagonal()).min() > _UNSEEN:
            step = dtrtrs(seen, left)[0]
        else:
            sizes = (
                EffectSizes(solution, absorbed, training)
                if absorbed
                else TermSizes(solution, triangle(np.vstack([seen, TRACE * np.eye(k)])))
            )
            step, blind[at] = _step_with_unseen(solution, seen, left, sizes)
        errors.append(solution.residual - solution.basis @ step)
    return Refit(np.array(errors), blind)


def _step_with_unseen(
    solution: Solution, seen: Array, left: Array, terms: TermSizes | EffectSizes
) -> tuple[Array, Array]:
    outputs, sizes, directions = svd(seen)
    known = sizes > _UNSEEN
    step = directions[known].T @ (outputs[:, known].T @ left / sizes[known])
    blind = directions[~known].T
    step -= terms.excess_along_all(blind, solution.coordinates + step)
    return step, (solution.basis @ blind).T
