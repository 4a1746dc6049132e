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
    found = [_refit(solution, training, absorbed) for solution in batch.solutions]
    blind = {at: own.T for at, (_, own) in enumerate(found) if own.size}
    return Refit(np.array([errors for errors, _ in found]), blind)


def _refit(solution: Solution, training: Array, absorbed: Absorbed | None) -> tuple[Array, Array]:
    """Solved as a step from the fit on all rows, in whose coordinates it is well conditioned."""
    k, basis = solution.rank, solution.basis
    upper = triangle(training @ np.column_stack([basis, solution.residual]))
    step, blind = _step(upper[:k, :k], upper[:k, k])
    if blind.size and not absorbed:
        terms = TermSizes(solution, triangle(np.vstack([upper[:k, :k], TRACE * np.eye(k)])))
        step -= terms.excess_along_all(blind, solution.coordinates + step)
    errors, blind = solution.residual - basis @ step, basis @ blind
    if absorbed and (blind.size or solution.aliased.any()):
        errors = EffectSizes(solution, absorbed, training).least(errors, blind)
    return errors, blind


def _step(seen: Array, left: Array) -> tuple[Array, Array]:
    """With the directions that training never saw, along which it is zero."""
    if np.abs(seen.diagonal()).min() > _UNSEEN:
        return dtrtrs(seen, left)[0], seen[:, :0]
    outputs, sizes, directions = svd(seen)
    known = sizes > _UNSEEN
    return directions[known].T @ (outputs[:, known].T @ left / sizes[known]), directions[~known].T
