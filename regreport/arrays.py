"""The array type, and dense arithmetic at the sizes that we work in."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dgeqrf

Array = NDArray[Any]


def triangle(matrix: Array, *, overwrite: bool = False) -> Array:
    """The square R of a QR decomposition. Other threads run meanwhile."""
    height, width = matrix.shape
    if height < width:
        matrix = np.vstack([matrix, np.zeros((width - height, width))])
    return dgeqrf(matrix, lwork=32 * width, overwrite_a=overwrite)[0][:width] * _upper(width)


@lru_cache(maxsize=64)
def _upper(width: int) -> Array:
    """`np.triu` would build this mask on every call, which costs more than a small QR."""
    return ~np.tri(width, k=-1, dtype=bool)


def row_dots(left: Array, right: Array) -> Array:
    """The dot product of each row of `left` with the same row of `right`."""
    products: Array = left[:, None, :] @ right[:, :, None]
    return products[:, 0, 0]


def or_ones(weights: Array | None, rows: int) -> Array:
    """Unweighted rows weigh 1 each."""
    return np.ones(rows) if weights is None else weights


def run_starts(codes: Array) -> Array:
    """Where each run of equal codes begins."""
    return np.flatnonzero(np.diff(codes, prepend=-1))


def sums_by_code(values: Array, codes: Array, size: int) -> Array:
    """Lines by codes, from lines by rows. Long runs of one code add up far more quickly."""
    if 10 * len(starts := run_starts(codes)) > len(codes):
        return np.array([np.bincount(codes, line, size) for line in values])
    sums = np.zeros((len(values), size))
    np.add.at(sums.T, codes[starts], np.add.reduceat(values, starts, axis=1).T)
    return sums
