"""Weighted least squares on the dummies of fixed effects, which are never built.

The largest set is taken out by its group means. What that leaves of the further sets, a Schur
complement, is factorised. Nothing iterates, so the rank and every leverage are exact.
"""

from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.lapack import dpstrf
from scipy.sparse import csr_array

from regreport.arrays import Array, row_dots

_REDUNDANT = 1e-9  # of a level's weight: what is left of it once the others are allowed for
_VALUES_AT_ONCE = 1 << 21


def dummies(codes: Array, values: Array, levels: int) -> csr_array:
    """Rows by levels, from codes that are sets by rows. Each row has its value at its levels."""
    sets, rows = codes.shape
    entries = np.repeat(values, sets), codes.T.ravel(), np.arange(rows + 1, dtype=np.int32) * sets
    return csr_array(entries, shape=(rows, levels))


class Projection:
    """Levels are numbered through all sets, of which the `first` levels are the largest set's.

    Of the effects that fit equally well, it gives those that vary least. So a level that has no
    weight gets the average effect.
    """

    def __init__(self, codes: Array, weights: Array, first: int, levels: int) -> None:
        self._first = first
        self.weights: Array = np.sum([np.bincount(each, weights, levels) for each in codes], axis=0)
        own, further = np.split(self.weights, [first])
        self._per_weight = 1 / np.where(own > 0, own, np.inf)
        others = codes[1:] - first
        together = _table(codes[:1], others, weights, (first, len(further)))
        self.shares = csr_array(together.multiply(self._per_weight[:, None]))
        explained = (together.T @ self.shares).toarray()
        crossed = _table(others, others, weights, explained.shape)
        further = np.where(further > 0, further, 1)
        self.root, free = _inverse_root(crossed.toarray() - explained, further)
        self.rank = int(np.count_nonzero(own)) + self.root.shape[1]

        rng = np.random.default_rng(0)
        blind = free @ rng.uniform(1, 2, free.shape[1])
        # Effects that change no fitted row, but would change any row that cannot be estimated.
        self.blind = np.r_[(own == 0) * rng.uniform(1, 2) - self.shares @ blind, blind]
        # How much all effects vary when those of the further sets move, and the first follow.
        self._variation = explained + np.diag(further)
        if free.size:
            free = solve_triangular(cholesky(free.T @ self._variation @ free), free.T, "T").T
        self._free = free

    @classmethod
    def restored(cls, weights: Array, shares: csr_array, root: Array, blind: Array) -> Self:
        """Enough of one to give `variances`, as a saved model holds it."""
        self = cls.__new__(cls)
        self.weights, self.shares, self.root, self.blind = weights, shares, root, blind
        self._first = shares.shape[0]
        self._per_weight = 1 / weights[: self._first]
        return self

    def effects(self, sums: Array) -> Array:
        """From the weighted sums of centred columns. Both are levels by columns."""
        own, further = np.split(sums, [self._first])
        taken = self.shares.T @ own
        further = self._least(self.root @ (self.root.T @ (further - taken)), taken)
        return np.vstack([own * self._per_weight[:, None] - self.shares @ further, further])

    def coordinates(self, sums: Array) -> Array:
        """Of the same columns, on an orthonormal basis of the dummies."""
        own, further = np.split(sums, [self._first])
        left = self.root.T @ (further - self.shares.T @ own)
        return np.vstack([own * np.sqrt(self._per_weight)[:, None], left])

    def variances(self, codes: Array) -> Array:
        """d'(D'WD)⁻d for each row's dummies d. Times its weight, that is a row's leverage."""
        found, further = self._per_weight[codes[0]], codes[1:] - self._first
        if not self.root.size:
            return found
        found += sum(self._inverse[one, other] for one in further for other in further)
        chunks = 1 + len(found) * len(self.root) // _VALUES_AT_ONCE
        for rows in np.array_split(np.argsort(codes[0], kind="stable"), chunks):
            levels, each = np.unique(codes[0, rows], return_inverse=True)
            shares = self.shares[levels]
            reach = shares @ self._inverse
            of_means = shares.multiply(reach).sum(axis=1)
            found[rows] += of_means[each] - 2 * reach[each, further[:, rows]].sum(axis=0)
        return found

    def pulls(self, effects: Array) -> Array:
        """Effects that are columns by levels, in the form that `steps` takes."""
        own, further = np.split(effects * self.weights, [self._first], axis=1)
        return np.hstack([effects[:, : self._first], further - own @ self.shares])

    def steps(self, codes: Array, pulls: Array) -> tuple[Array, Array]:
        """Of the effects (D'WD)⁻d of each row: how much they vary, and covary with some others."""
        shares = self.shares[codes[0]].toarray()
        own = self._inverse[codes[1:] - self._first].sum(axis=0) - shares @ self._inverse
        further = self._least(own.T, shares.T).T
        sizes = self._per_weight[codes[0]] + row_dots(
            further @ self._variation - 2 * shares, further
        )
        products = pulls[:, codes[0]] + pulls[:, self._first :] @ further.T
        return sizes - 1 / self.weights.sum(), products

    @cached_property
    def _inverse(self) -> Array:
        return self.root @ self.root.T

    def _least(self, further: Array, taken: Array) -> Array:
        return further - self._free @ (self._free.T @ (self._variation @ further - taken))


def _table(down: Array, across: Array, weights: Array, shape: tuple[int, ...]) -> csr_array:
    """The weight of the rows that have each pair of levels."""
    pairs = (csr_array((weights, pair), shape=shape) for pair in product(down, across))
    return sum(pairs, csr_array(shape))


def _inverse_root(gram: Array, sizes: Array) -> tuple[Array, Array]:
    """A root of a generalised inverse, and a basis of the null space, by pivoted Cholesky."""
    scales = sizes[:, None] ** -0.5
    scaled = gram * scales * scales.T
    if not scaled.size or scaled.max() <= _REDUNDANT:
        return scaled[:, :0], np.eye(len(sizes))
    upper, pivots, rank, _ = dpstrf(scaled, _REDUNDANT)
    root, free = np.zeros((len(sizes), rank)), np.zeros((len(sizes), len(sizes) - rank))
    kept, left_out = np.split(pivots - 1, [rank])
    root[kept] = solve_triangular(upper[:rank, :rank], np.eye(rank)) * scales[kept]
    free[kept] = -root[kept] @ upper[:rank, rank:] / scales[left_out].T
    free[left_out] = np.eye(len(left_out))
    return root, free
