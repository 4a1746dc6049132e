"""The rule of `unseen.py` for a model with absorbed effects: the fit whose terms vary least."""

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
        self._solution, self.absorbed = solution, absorbed
        # A quadratic form in a residual's vector over the matrix.
        self._variation = (absorbed.values * absorbed.projection.weights) @ absorbed.values.T
        centred = np.vstack([solution.reduced.R[1:], solution.reduced.absorbed])
        if training is not None:
            centred = np.vstack([training[1:], absorbed.R, TRACE * centred])
        for columns in solution.coded.terms.values():
            self._variation[np.ix_(columns, columns)] += centred[:, columns].T @ centred[:, columns]

    def lone_errors(self, codes: Array, matrix: Array) -> Array:
        """Of rows of leverage 1, each left out by itself, given their part of the matrix."""
        basis, root_weights = self._solution.basis, matrix[0]
        # The step that moves one row's fit alone has a part in the effects, and one in the terms.
        sizes, products = self.absorbed.projection.steps(codes, self._pulls)
        steps, products = -basis @ (basis.T @ matrix), products * root_weights
        moves = self._variation @ steps + products
        sizes = sizes * root_weights**2 + row_dots(steps.T, (moves + products).T)
        return self._solution.residual @ moves / sizes

    def excess_along_all(self, blind: Array, coordinates: Array) -> Array:
        """How far a fit to the training rows lies from the one that we take, in coordinates."""
        solution, steps = self._solution, self._solution.basis @ blind
        pull = steps.T @ self._variation @ (solution.basis @ coordinates - solution.target)
        return blind @ np.linalg.lstsq(steps.T @ self._variation @ steps, pull, rcond=None)[0]

    @cached_property
    def _pulls(self) -> Array:
        return self.absorbed.projection.pulls(self.absorbed.values)
