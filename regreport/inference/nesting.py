"""Which candidates lie within which others, by span, and the Wald test between them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import compress
from operator import or_

import numpy as np
from scipy.linalg import null_space

from regreport.design.coded import Meaning
from regreport.design.coding import Subterm
from regreport.design.responses import ResponseTransform
from regreport.design.shared_matrix import SharedMatrix
from regreport.fitting.solution import Solution
from regreport.formula.parsing import Term
from regreport.inference.estimates import Inference


def wald_statistic(small: Solution, large: Solution, inference: Inference) -> float:
    """Of the larger model's coordinates that lie outside the smaller one's span."""
    if _effects(small) != _effects(large):
        return math.nan  # absorbed effects have no robust covariance
    places = large.coded.shared.places
    columns = [column for subterm in small.coded.subterms for column in places[subterm]]
    moved = dict(zip(small.coded.columns, columns, strict=True)) | {0: 0}
    basis = np.zeros((large.coded.shared.width, small.rank))
    basis[list(moved.values())] = small.basis[list(moved)]
    added = null_space((large.reduced.R @ basis).T @ large.orthonormal).T
    coordinates = inference.coordinates.copy()
    if large.has_constant:  # give back the mean that was taken from the response
        coordinates[0] += large.reduced.shift[large.coded.response] / large.basis[0, 0]
    if np.isnan(inference.std_errors(added)).any():
        return math.nan
    sizes, directions = np.linalg.eigh(added @ inference.covariance @ added.T)
    if sizes[0] <= 1e-12 * np.trace(inference.covariance):  # too few clusters for these terms
        return math.nan
    return float((np.square(directions.T @ added @ coordinates) / sizes).sum())


def find_nested(fits: Sequence[Solution]) -> list[tuple[Solution, Solution]]:
    """Each candidate after the largest ones inside it. Sets of them are bits of an integer."""
    ranked = sorted(fits, key=lambda fit: -fit.df.rank)
    users = defaultdict[Subterm, int](int)
    absorbing = defaultdict[Term, int](int)
    peers = defaultdict[ResponseTransform, int](int)
    smaller_from: dict[int, int] = {}  # by rank, the first place of a lower one
    for place, fit in enumerate(ranked):
        bit = 1 << place
        for subterm in _subterms(fit):
            users[subterm] |= bit
        for term in fit.coded.absorbed:
            absorbing[term] |= bit
        peers[fit.coded.transform] |= bit
        smaller_from[fit.df.rank] = place + 1

    housed = _housed(ranked, users)
    inside: dict[Solution, int] = {}
    for fit in ranked:
        start = smaller_from[fit.df.rank]
        smaller = (housed[fit.coded.shared] & peers[fit.coded.transform]) >> start << start
        beyond = (users[subterm] for subterm in _subterms_beyond(fit)) if smaller else ()
        others = (bits for term, bits in absorbing.items() if not _spans(fit, term))
        inside[fit] = smaller & ~reduce(or_, [*beyond, *others], 0)

    order = {fit: place for place, fit in enumerate(fits)}
    pairs = []
    for larger in fits:
        left, found = inside[larger], []
        while left:
            lowest = left & -left
            found.append(ranked[lowest.bit_length() - 1])
            left &= ~(lowest | inside[found[-1]])
        pairs += [(smaller, larger) for smaller in sorted(found, key=order.__getitem__)]
    return pairs


def _housed(ranked: Sequence[Solution], users: Mapping[Subterm, int]) -> dict[SharedMatrix, int]:
    """For each matrix, the candidates whose every subterm it has. Each is sought by its rarest."""
    uses = {subterm: bits.bit_count() for subterm, bits in users.items()}
    by_rarest: dict[Subterm, list[tuple[int, set[Subterm]]]] = {}
    for place, fit in enumerate(ranked):
        subterms = _subterms(fit)
        by_rarest.setdefault(min(subterms, key=uses.__getitem__), []).append((place, subterms))
    return {
        shared: sum(
            1 << place
            for subterm in shared.subterms
            for place, subterms in by_rarest.get(subterm, ())
            if subterms <= shared.places.keys()
        )
        for shared in {fit.coded.shared for fit in ranked}
    }


def _subterms(solution: Solution) -> set[Subterm]:
    """With the intercept, if absorbed effects stand in for it."""
    coded = solution.coded
    return {*coded.subterms, coded.shared.subterms[0]} if coded.absorbed else {*coded.subterms}


def _effects(solution: Solution) -> set[Meaning]:
    return {solution.coded.meanings[term] for term in solution.coded.absorbed}


def _spans(solution: Solution, effects: Term) -> bool:
    """Whether it contains another model's absorbed term, by its own effects or by dummies."""
    coded, wanted = solution.coded, {(factor.plain, True) for factor in effects}
    if coded.shared.absorbed and effects in coded.shared.absorbed.effects.spanned:
        return True
    return any(wanted <= own and all(dict(own).values()) for own in coded.meanings.values())


def _subterms_beyond(solution: Solution) -> set[Subterm]:
    """The subterms of its shared matrix that a model does not span."""
    reduced, coded = solution.reduced, solution.coded
    if reduced.has_full_rank and solution.has_constant:
        return {*coded.shared.subterms} - _subterms(solution)
    span, columns = solution.orthonormal, solution.columns
    coordinates = solution.project(columns)
    left = np.linalg.norm(columns - span @ coordinates, axis=0)
    beyond = left > reduced.noise + reduced.noise @ np.abs(solution.basis @ coordinates)
    beyond[coded.columns] = False
    return set(compress(coded.shared.owners, beyond.tolist()))
