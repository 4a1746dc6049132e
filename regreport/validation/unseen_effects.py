"""The rule of `unseen.py` for a model with absorbed effects: the fit whose terms vary least.

A fit is given by its residual's vector over the matrix, which also fixes its effects.
"""

from functools import cached_property

import numpy as np

from regreport.arrays import Array, row_dots
from regreport.design.fixed_effects import Absorbed
from regreport.fitting.solution import Solution
from regreport.validation.unseen import TRACE


class EffectSizes:
    """How much a fit's terms and effects vary, on the rows that `absorbed` was estimated on."""

    def __init__(
        self, solution: Solution, absorbed: Absorbed, training: Array | None = None
    ) -> None:
        """`training` is the triangle of those rows, unless they are all."""
        self._solution, self.absorbed, reduced = solution, absorbed, solution.reduced
        self._variation = (absorbed.values * absorbed.projection.weights) @ absorbed.values.T
        centred = np.vstack([reduced.R[1:], reduced.absorbed])
        if training is not None:
            centred = np.vstack([training[1:], absorbed.R, TRACE * centred])
        for columns in solution.coded.terms.values():
            self._variation[np.ix_(columns, columns)] += centred[:, columns].T @ centred[:, columns]

        # An aliased term can take over from the effects, and so say something of an unseen level.
        varies = reduced.norms > reduced.noise
        aliased = [c for c in solution.coded.columns if c not in solution.used and varies[c]]
        self._trades = -solution.basis @ solution.project(reduced.R[:, aliased])
        self._trades[aliased, np.arange(len(aliased))] = 1
        if training is not None:
            self._trades[0] -= training[0] @ self._trades / training[0, 0]

    def lone_errors(self, codes: Array, matrix: Array) -> Array:
        """Of rows of leverage 1, each left out by itself, given their part of the matrix."""
        basis, root_weights = self._solution.basis, matrix[0]
        # The step that moves one row's fit alone has a part in the effects, and one in the terms.
        sizes, products = self.absorbed.projection.steps(codes, self._pulls)
        steps, products = -basis @ (basis.T @ matrix), products * root_weights
        moves = self._variation @ steps + products
        traded = self._along(self._trades, moves)
        sizes = sizes * root_weights**2 + row_dots(steps.T, (moves + products).T)
        sizes -= row_dots(traded.T, moves.T)
        return self._solution.residual @ (moves - self._variation @ traded) / sizes

    def least(self, residual: Array, blind: Array) -> Array:
        """The fit that we take, of those that differ from this one along the blind vectors."""
        return residual - self._along(np.hstack([blind, self._trades]), self._variation @ residual)

    def _along(self, directions: Array, pulls: Array) -> Array:
        """The projection on some directions, of the vectors that have these pulls."""
        units = directions / np.sqrt(row_dots(directions.T, directions.T @ self._variation))
        return units @ np.linalg.lstsq(units.T @ self._variation @ units, units.T @ pulls, 1e-12)[0]

    @cached_property
    def _pulls(self) -> Array:
        return self.absorbed.projection.pulls(self.absorbed.values)
