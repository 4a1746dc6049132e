"""Predicting a row whose level, or other trait, the training rows never show.

Many fits then suit the training rows equally well. We take the one in which each term varies
least once its margins are allowed for. For a category, that gives an unseen level the average
effect over the training rows, and it does not depend on how the category is coded.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lstsq, svd

from regreport.arrays import Array
from regreport.fitting.solution import Solution

NEGLIGIBLE = 1e-9


class TermSizes:
    """Maps coordinates to the terms' contributions, with lengths as `geometry` measures them."""

    def __init__(self, solution: Solution, geometry: Array) -> None:
        spans = [np.empty((len(geometry), 0)), *_own_spans(solution, geometry)]
        self.matrix = lstsq(np.hstack(spans), geometry, NEGLIGIBLE, lapack_driver="gelsy")[0]
        self._widths = np.array([span.shape[1] for span in spans if span.size], dtype=int)
        self._rounding = solution.leverage_rounding
        self._reach = self._by_term(np.linalg.norm(self.matrix, axis=1, keepdims=True))

    def of_blind(self, directions: Array) -> Array:
        """For unit directions that the training rows leave free, without what is only rounding.

        Nearly collinear terms, such as powers of a year, would magnify that into the prediction.
        """
        sizes = self.matrix @ directions
        shares = self._by_term(sizes) / self._reach
        is_moved = shares >= np.minimum(self._rounding, shares.max(axis=0, initial=0))
        return sizes * np.repeat(is_moved, self._widths, axis=0)

    def _by_term(self, sizes: Array) -> Array:
        return np.sqrt(np.add.reduceat(sizes**2, np.cumsum(self._widths) - self._widths))


def _own_spans(solution: Solution, geometry: Array) -> Iterator[Array]:
    """What each term adds to its margins."""
    spec, reduced = solution.spec, solution.reduced
    columns = geometry @ solution.project(solution.columns)
    sizes = np.linalg.norm(columns, axis=0)
    columns /= np.where(sizes > reduced.noise, sizes, np.inf)
    for term, own in spec.terms.items():
        others = spec.terms.items() if len(term) > 1 else ()
        lower = [c for other, theirs in others if set(other) < set(term) for c in theirs]
        margins = _span(columns[:, [0, *lower] if solution.has_constant else lower])
        yield _span(columns[:, own] - margins @ (margins.T @ columns[:, own]))


def _span(columns: Array) -> Array:
    vectors, sizes, _ = svd(columns, full_matrices=False) if columns.size else (columns, [], None)
    return vectors[:, np.greater(sizes, NEGLIGIBLE)]
