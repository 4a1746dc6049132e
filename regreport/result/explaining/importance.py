"""Shapley (LMG) shares of R²: what each input adds, averaged over the orders of entry."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from regreport.arrays import Array, triangle
from regreport.formula.parsing import Term, term_label
from regreport.result.explaining.variables import Variable

if TYPE_CHECKING:  # a saved model predicts without statsmodels
    from regreport.scoring.fit import Fit

_MOST_EXACT = 12
_MOST_WORK = 2e10  # orders times the cube of the width: about two seconds
_FEWEST_PAIRS, _MOST_PAIRS = 2, 250  # of sampled orders, each with its reverse


@dataclass(frozen=True, eq=False)
class Geometry:
    """A model's part of the triangle: its columns, then its response."""

    R: Array  # less any fixed effects
    absorbed: Array  # the rows that those took
    noise: Array
    terms: list[Term]  # of each column
    effects: tuple[Term, ...]
    total: float  # SStot

    @classmethod
    def of(cls, fit: "Fit") -> Self:
        coded, reduced = fit.coded, fit.solution.reduced
        owners: dict[int, Term] = {0: ()} if fit.solution.has_constant else {}
        owners |= {column: term for term, columns in coded.terms.items() for column in columns}
        own = [*owners, coded.response]
        return cls(
            fit.solution.columns[:, own],
            reduced.absorbed[:, own],
            reduced.noise[own[:-1]],
            list(owners.values()),
            coded.absorbed,
            float(reduced.norms[coded.response] ** 2),
        )

    @property
    def effects_name(self) -> str:
        """All fixed effects count as one input."""
        return " + ".join(term_label(tuple(f.plain for f in term)) for term in self.effects)


def shares(geometry: Geometry, variables: Sequence[Variable]) -> dict[str, float]:
    """From the largest. A set of inputs is worth the R² of the terms that use only them."""
    terms = [set(term) for term in geometry.terms]
    own = {variable.name: set(variable.factors) for variable in variables}
    uses = {name: [bool(factors & term) for term in terms] for name, factors in own.items()}
    if geometry.effects:
        uses.setdefault(geometry.effects_name, [False] * len(geometry.terms))
    if not uses:
        return {}
    game, size = _Game(geometry, uses), len(uses)
    affordable = _MOST_WORK / len(geometry.terms) ** 3
    if size <= _MOST_EXACT and math.comb(size, size // 2) <= max(affordable, 2 * _FEWEST_PAIRS):
        found = _exact(game, size)
    else:
        found = _sampled(game, size, int(np.clip(affordable / 20, _FEWEST_PAIRS, _MOST_PAIRS)))
    # Rounding must not choose between equals.
    return dict(sorted(zip(uses, found.tolist(), strict=True), key=lambda each: -round(each[1], 9)))


class _Game:
    def __init__(self, geometry: Geometry, uses: Mapping[str, list[bool]]) -> None:
        self._uses, self._total = np.array([*uses.values()]), geometry.total
        # A ridge the size of rounding lets an aliased column explain nothing, wherever it stands.
        ridge = np.diag(np.r_[np.where(geometry.noise, geometry.noise, 1), 0])
        self._within = triangle(np.vstack([geometry.R, ridge]))
        self._whole = triangle(np.vstack([self._within, geometry.absorbed]))
        self._effects = [*uses].index(geometry.effects_name) if geometry.effects else None

    def worths(self, order: Sequence[int] | Array) -> Array:
        """R² with none of the inputs, with the first, with the first two, and so on."""
        turns = np.argsort(order) + 1
        entries = (self._uses * turns[:, None]).max(axis=0)  # when each column's last input comes
        columns = np.r_[np.argsort(entries, kind="stable"), -1]
        present = np.cumsum(np.bincount(entries, minlength=len(order) + 1))

        def ssr(R: Array) -> Array:
            return np.cumsum(triangle(R[:, columns])[::-1, -1] ** 2)[::-1][present]

        left = ssr(self._whole)
        if self._effects is not None:
            left[turns[self._effects] :] = ssr(self._within)[turns[self._effects] :]
        return np.r_[0, 1 - left[1:] / self._total]


def _exact(game: _Game, size: int) -> Array:
    """Each set of inputs is numbered by its bits."""
    worth, sets = np.empty(2**size), np.arange(2**size)
    for order in _covering_orders(size):
        worth[np.cumsum([0, *(1 << at for at in order)])] = game.worths(order)
    has = (sets >> np.arange(size)[:, None] & 1).astype(bool)
    chances = np.array([1 / (size * math.comb(size - 1, before)) for before in range(size)])
    members = has.sum(axis=0)
    return np.array([chances[members[~own]] @ (worth[own] - worth[~own]) for own in has])


def _covering_orders(size: int) -> Iterable[list[int]]:
    """The fewest orders that have every set at their start: de Bruijn's symmetric chains."""
    chains: list[tuple[list[int], list[int]]] = [([], [])]  # a set, and what it grows by
    for at in range(size):
        shorter = [([*start, at], growth[:-1]) for start, growth in chains if growth]
        chains = [(start, [*growth, at]) for start, growth in chains] + shorter
    return ([*dict.fromkeys([*start, *growth, *range(size)])] for start, growth in chains)


def _sampled(game: _Game, size: int, pairs: int) -> Array:
    rng, gains = np.random.default_rng(0), np.zeros(size)
    for drawn in (rng.permutation(size) for _ in range(pairs)):
        for order in drawn, drawn[::-1]:
            gains[order] += np.diff(game.worths(order))
    return gains / (2 * pairs)
