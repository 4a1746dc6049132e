"""Predicting a row whose level, or other trait, the training rows never show.

Many fits then suit the training rows equally well. We take the one in which the terms vary least
once their margins are allowed for, interactions first. That gives an unseen level the average
effect and the average slope, and it does not depend on how the category is coded.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.linalg import lstsq, svd

from regreport.arrays import Array
from regreport.fitting.solution import Solution
from regreport.formula.parsing import Term

TRACE = 1e-3  # the root weight of held-out rows, only so that every direction has a length
_NEGLIGIBLE = 1e-9
_SLIGHT = 1e-6


class TermSizes:
    """The terms' contributions to a fit, with lengths as `geometry` measures them.

    A blind direction is a unit step in coordinates that changes nothing on the training rows.
    """

    def __init__(self, solution: Solution, geometry: Array) -> None:
        spans = _own_spans(solution, geometry)
        constant = spans.pop(())
        together = np.hstack([constant[:, :0], *spans.values()])
        self._matrix = lstsq(together, geometry, _NEGLIGIBLE, lapack_driver="gelsy")[0]
        self._widths = np.array([span.shape[1] for span in spans.values()], dtype=int)
        self._orders = np.repeat([len(term) for term in spans], self._widths)[:, None]
        self._reach = self._by_term(np.linalg.norm(self._matrix, axis=1, keepdims=True))
        self._rounding = solution.leverage_rounding
        self._slight = max(_SLIGHT, self._rounding)
        # For each order of interaction: what of a direction the simpler terms cannot make.
        self._beyond_simpler = {}
        for order in np.unique(self._orders)[1:].tolist():
            simpler = _span(np.hstack([constant, together[:, self._orders[:, 0] < order]]))
            self._beyond_simpler[order] = geometry - simpler @ (simpler.T @ geometry)

    def excess_along_each(self, blind: Array, coordinates: Array) -> Array:
        """How far a fit lies from the one that we take, were each direction alone blind."""
        orders = np.zeros(blind.shape[1])
        for order, beyond in self._beyond_simpler.items():
            orders[np.linalg.norm(beyond @ blind, axis=0) > self._slight] = order
        moves = self._moves(blind) * (self._orders >= orders)
        return (self._matrix @ coordinates) @ moves / np.square(moves).sum(axis=0)

    def excess_along_all(self, blind: Array, coordinates: Array) -> Array:
        """The same in coordinates, when all the directions are blind at once."""
        excess = np.zeros(len(coordinates))
        for order, directions in self._by_order(blind):
            moves = self._moves(directions) * (self._orders >= order)
            sizes = self._matrix @ (coordinates - excess)
            excess += directions @ np.linalg.lstsq(moves, sizes, rcond=None)[0]
        return excess

    def _by_order(self, blind: Array) -> Iterator[tuple[int, Array]]:
        for order, beyond in reversed(self._beyond_simpler.items()):
            _, sizes, mixtures = np.linalg.svd(beyond @ blind, full_matrices=False)
            yield order, blind @ mixtures[sizes > self._slight].T
            blind = blind @ mixtures[sizes <= self._slight].T
        yield 0, blind

    def _moves(self, blind: Array) -> Array:
        """Without rounding, which nearly collinear terms such as powers of a year would magnify."""
        moves = self._matrix @ blind
        shares = self._by_term(moves) / self._reach
        is_moved = shares >= np.minimum(self._rounding, shares.max(axis=0, initial=0))
        return moves * np.repeat(is_moved, self._widths, axis=0)

    def _by_term(self, sizes: Array) -> Array:
        return np.sqrt(np.add.reduceat(sizes**2, np.cumsum(self._widths) - self._widths))


def margins_of(term: Term, terms: Mapping[Term, Sequence[int]], has_constant: bool) -> list[int]:
    """The columns of the constant, and of the simpler terms within this one."""
    others = terms.items() if len(term) > 1 else ()
    lower = (c for other, theirs in others if set(other) < set(term) for c in theirs)
    return [0, *lower] if has_constant else [*lower]


def least_varying(solution: Solution) -> Array:
    """Of the fits that aliased terms leave open, the one that we take, over the matrix."""
    same, terms = np.eye(solution.rank), solution.coded.terms
    columns, sizes = _unit_columns(solution, same)
    spans, fitted = _own_spans(solution, same), np.zeros(len(sizes))
    amounts = _solved(np.hstack(list(spans.values())), solution.coordinates)
    ends = np.cumsum([span.shape[1] for span in spans.values()])
    for (term, span), own in zip(spans.items(), np.split(amounts, ends), strict=False):
        makers = [*margins_of(term, terms, solution.has_constant), *terms.get(term, ())]
        fitted[makers] += _solved(columns[:, makers], span @ own) / sizes[makers]
    if not solution.has_constant:
        fitted[0] = solution.reduced.shift @ fitted
    return fitted


def _solved(columns: Array, target: Array) -> Array:
    return np.linalg.lstsq(columns, target, _NEGLIGIBLE)[0]


def _unit_columns(solution: Solution, geometry: Array) -> tuple[Array, Array]:
    """With their lengths. A column of mere rounding counts as none."""
    columns = geometry @ solution.project(solution.columns)
    sizes = np.linalg.norm(columns, axis=0)
    sizes = np.where(sizes > solution.reduced.noise, sizes, np.inf)
    return columns / sizes, sizes


def _own_spans(solution: Solution, geometry: Array) -> dict[Term, Array]:
    """The constant, if any, and what each term adds to its margins, if anything."""
    terms, columns = solution.coded.terms, _unit_columns(solution, geometry)[0]
    spans: dict[Term, Array] = {(): columns[:, :1] if solution.has_constant else columns[:, :0]}
    for term, own in terms.items():
        margins = _span(columns[:, margins_of(term, terms, solution.has_constant)])
        if (span := _span(columns[:, own] - margins @ (margins.T @ columns[:, own]))).size:
            spans[term] = span
    return spans


def _span(columns: Array) -> Array:
    if not columns.size:
        return columns[:, :0]
    vectors, sizes, _ = svd(columns, full_matrices=False)
    return vectors[:, sizes > _NEGLIGIBLE]
