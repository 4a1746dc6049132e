"""Rows that the fit says nothing of, predicted by the rule of `validation/unseen.py`.

For one row, the fit whose terms vary least gives each term that is new to the row nothing beyond
its margins. So the term's columns are replaced by their regression on those margins.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regreport.arrays import Array
from regreport.formula.expression import Expression
from regreport.formula.parsing import Term
from regreport.frame.summary import FactorInfo
from regreport.validation.unseen import margins_of

_SLIGHT = 1e-6


@dataclass
class Novelty:
    """How far the true effects of each row's unseen levels may lie from the average."""

    variances: Array
    df: Array

    @classmethod
    def none(cls, rows: int) -> "Novelty":
        return cls(np.zeros(rows), np.full(rows, np.inf))

    def add(self, rows: Array, variance: float, sizes: Array) -> None:
        """One more draw from the levels that were fitted, of those sizes and that variance.

        Of L equal levels, that is (L + 1)/(L − 1) times the variance, on L − 1 degrees of freedom.
        """
        shares = sizes / sizes.sum()
        squares, cubes = shares @ shares, (shares**3).sum()
        self.variances[rows] += variance * (1 + squares) / (1 - squares)
        df = (1 - squares) ** 2 / (squares - 2 * cubes + squares**2)
        self.df[rows] = np.minimum(self.df[rows], df)


class _Regression(NamedTuple):
    """Of one term's columns on its margins."""

    own: list[int]
    margins: list[int]
    weights: Array  # margins by own columns
    seen: Array  # orthonormal rows: the ways in which fitted rows departed from it
    variance: float  # of what the term adds to the fit


class Averaging:
    def __init__(
        self,
        terms: Mapping[Term, list[int]],
        origin: Array,
        root: Array,
        scales: Array,
        slopes: Array,
        has_constant: bool,
    ) -> None:
        """`root` gives the columns' mean products about `origin`, and `scales` their units."""
        self.slopes = slopes  # of the fit whose terms vary least
        self._origin, self._scales = origin, np.where(scales > 0, scales, 1)
        columns, fit = root / self._scales, slopes * self._scales
        self._regressions: dict[Term, _Regression] = {}
        for term in sorted(terms, key=len, reverse=True):
            own, margins = terms[term], margins_of(term, terms, has_constant)
            weights = np.linalg.lstsq(columns[:, margins], columns[:, own], 1e-9)[0]
            left = columns[:, own] - columns[:, margins] @ weights
            _, sizes, ways = np.linalg.svd(left, full_matrices=False)
            seen = ways[sizes > 1e-9]
            variance = np.square(left @ fit[own]).sum() if len(seen) else np.nan
            self._regressions[term] = _Regression(own, margins, weights, seen, variance)
            fit[margins] += weights @ fit[own]

    def fill(
        self,
        rows: Array,
        unseen: Mapping[Expression, Array],
        factors: Mapping[Expression, FactorInfo],
        novelty: Novelty,
    ) -> Array:
        """The same rows of the matrix, with every term that is new to one at its average."""
        rows = (rows - self._origin) / self._scales
        is_filled = np.zeros(rows.shape, dtype=bool)
        for term, (own, margins, weights, seen, variance) in reversed(self._regressions.items()):
            expected = rows[:, margins] @ weights
            left = rows[:, own] - expected
            beyond = np.abs(left - left @ seen.T @ seen) > _SLIGHT * (1 + np.abs(left))
            masks = [beyond.any(axis=1), is_filled[:, margins].any(axis=1)]
            is_new = np.any([*masks, *(unseen[f] for f in term if f in unseen)], axis=0)
            rows[np.ix_(is_new, own)], is_filled[np.ix_(is_new, own)] = expected[is_new], True
            sizes = [levels.sizes for factor in term if (levels := factors[factor].levels)]
            novelty.add(is_new, variance, max(sizes, key=len, default=np.ones(2)))
        return rows * self._scales + self._origin
