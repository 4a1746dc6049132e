"""The user's coefficients, with those of an absorbed category worked out from the others."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from regreport.arrays import Array
from regreport.fitting.solution import Solution


class Combinations(NamedTuple):
    """Each is a row of weights on a fit's coordinates, and on the means of absorbed levels."""

    on_coordinates: Array
    on_levels: csr_array | None = None


def coefficients(solution: Solution, estimates: Array) -> tuple[Array, Combinations]:
    """From the estimates for the matrix's columns. Aliased ones are NaN."""
    coded, absorbed = solution.coded, solution.coded.shared.absorbed
    values, weights = coded.spread(estimates, 0.0), coded.spread(solution.to_coefficients, 0.0)
    on_levels = None
    if coded.dummies and absorbed:
        # The intercept is the first level's effect, and each dummy another's less that.
        places, size = np.r_[0, coded.dummies], absorbed.effects.size
        others, first = np.arange(1, size), np.zeros(size - 1, dtype=int)
        entries = np.r_[places, places[1:]], np.r_[0, others, first]
        signs = np.repeat([1.0, -1.0], [size, size - 1])
        on_levels = csr_array((signs, entries), shape=(len(values), size))
        values += on_levels @ (
            absorbed.values[coded.response] - estimates @ absorbed.values[coded.columns]
        )
        weights -= on_levels @ (absorbed.values.T @ solution.basis)
        weights[:, 0] = 0  # the levels' means span the constant
    values[solution.aliased] = np.nan
    return values, Combinations(weights, on_levels)
