"""Predicting a row whose level, or other trait, the training rows never show.

Many fits then suit the training rows equally well. We take the one in which each term varies
least once its margins are allowed for. For a category, that gives an unseen level the average
effect over the training rows, and it does not depend on how the category is coded.
"""

import numpy as np
from scipy.linalg import lstsq, svd

from regreport.arrays import Array
from regreport.fitting.solution import Solution

NEGLIGIBLE = 1e-9


def term_sizes(solution: Solution, geometry: Array) -> Array:
    """Maps coordinates to the terms' contributions, with lengths as `geometry` measures them."""
    spec, reduced = solution.spec, solution.reduced
    columns = geometry @ solution.project(solution.columns)
    sizes = np.linalg.norm(columns, axis=0)
    columns /= np.where(sizes > reduced.noise, sizes, np.inf)
    parts = [np.empty((len(columns), 0))]
    for term, own in spec.terms.items():
        others = spec.terms.items() if len(term) > 1 else ()
        lower = [c for other, theirs in others if set(other) < set(term) for c in theirs]
        margins = _span(columns[:, [0, *lower] if solution.has_constant else lower])
        parts.append(_span(columns[:, own] - margins @ (margins.T @ columns[:, own])))
    return lstsq(np.hstack(parts), geometry, NEGLIGIBLE, lapack_driver="gelsy")[0]


def _span(columns: Array) -> Array:
    vectors, sizes, _ = svd(columns, full_matrices=False) if columns.size else (columns, [], None)
    return vectors[:, np.greater(sizes, NEGLIGIBLE)]
