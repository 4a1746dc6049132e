"""Which candidates lie within which others, by span, and the F test between them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np
from scipy.linalg import null_space
from scipy.special import fdtrc

from regreport.design.coding import Piece
from regreport.design.panel import Panel
from regreport.design.scales import Scale
from regreport.fitting.fit import Fit, variances
from regreport.fitting.solution import Solution


@dataclass(frozen=True)
class Nested:
    smaller: Fit
    larger: Fit

    @property
    def df(self) -> int:
        return self.larger.solution.rank - self.smaller.solution.rank

    def test(self, robust: bool) -> tuple[float, float]:
        """F and its p-value."""
        larger = self.larger
        if larger.is_perfect:
            return math.nan, math.nan
        gain = max(self.smaller.ssr - larger.ssr, 0) * larger.df_resid / larger.ssr
        f = (self._wald() if robust else gain) / self.df
        return f, float(fdtrc(self.df, larger.inference.df, f))

    def _wald(self) -> float:
        """Of the larger model's coordinates that lie outside the smaller one's span."""
        small, large, inference = self.smaller.solution, self.larger.solution, self.larger.inference
        places = large.spec.panel.places
        columns = [column for _, piece in small.spec.coded for column in places[piece]]
        moved = dict(zip(small.spec.columns, columns, strict=True)) | {0: 0}
        basis = np.zeros((large.spec.panel.width, small.rank))
        basis[list(moved.values())] = small.basis[list(moved)]
        added = null_space((large.reduced.factor @ basis).T @ large.orthonormal).T
        coordinates = inference.coordinates.copy()
        if large.has_constant:  # give back the mean that was taken from the response
            coordinates[0] += large.reduced.shift[large.spec.response] / large.basis[0, 0]
        covariance = added @ inference.covariance @ added.T
        if np.isnan(variances(added, inference.covariance, inference.unknowable)).any():
            return math.nan
        sizes, directions = np.linalg.eigh(covariance)
        if sizes[0] <= 1e-12 * np.trace(inference.covariance):  # too few clusters for these terms
            return math.nan
        return float((np.square(directions.T @ added @ coordinates) / sizes).sum())


def find_nested(fits: Sequence[Fit]) -> list[Nested]:
    """Each candidate with the largest ones inside it. Sets of candidates are bits of an integer."""
    ranked = sorted(fits, key=lambda fit: -fit.solution.rank)
    users: dict[Piece, int] = {}
    peers: dict[Scale, int] = {}
    smaller_from: dict[int, int] = {}
    for place, fit in enumerate(ranked):
        for _, piece in fit.spec.coded:
            users[piece] = users.get(piece, 0) | 1 << place
        peers[fit.spec.scale] = peers.get(fit.spec.scale, 0) | 1 << place
        smaller_from[fit.solution.rank] = place + 1

    housed = _housed(ranked, users)
    inside: dict[Fit, int] = {}
    for fit in ranked:
        start = smaller_from[fit.solution.rank]
        smaller = (housed[fit.spec.panel] & peers[fit.spec.scale]) >> start << start
        beyond = (users.get(piece, 0) for piece in _pieces_beyond(fit.solution)) if smaller else ()
        inside[fit] = smaller & ~reduce(or_, beyond, 0)

    order = {fit: place for place, fit in enumerate(fits)}
    pairs = []
    for larger in fits:
        left, found = inside[larger], []
        while left:
            lowest = left & -left
            found.append(ranked[lowest.bit_length() - 1])
            left &= ~(lowest | inside[found[-1]])
        pairs += [Nested(smaller, larger) for smaller in sorted(found, key=order.__getitem__)]
    return pairs


def _housed(ranked: Sequence[Fit], users: Mapping[Piece, int]) -> dict[Panel, int]:
    """For each panel, the candidates whose every piece it has. Each is sought by its rarest."""
    uses = {piece: bits.bit_count() for piece, bits in users.items()}
    by_rarest: dict[Piece, list[tuple[int, set[Piece]]]] = {}
    for place, fit in enumerate(ranked):
        pieces = {piece for _, piece in fit.spec.coded}
        by_rarest.setdefault(min(pieces, key=uses.__getitem__), []).append((place, pieces))
    return {
        panel: sum(
            1 << place
            for piece in panel.pieces
            for place, pieces in by_rarest.get(piece, ())
            if pieces <= panel.places.keys()
        )
        for panel in {fit.spec.panel for fit in ranked}
    }


def _pieces_beyond(solution: Solution) -> Iterator[Piece]:
    """The pieces of its panel that a model does not span."""
    reduced, span, columns = solution.reduced, solution.orthonormal, solution.columns
    coordinates = solution.project(columns)
    left = np.linalg.norm(columns - span @ coordinates, axis=0)
    beyond = left > reduced.noise + reduced.noise @ np.abs(solution.basis @ coordinates)
    beyond[solution.spec.columns] = False
    outside, places = beyond.tolist(), solution.spec.panel.places.items()
    return (piece for piece, place in places if any(outside[place.start : place.stop]))
