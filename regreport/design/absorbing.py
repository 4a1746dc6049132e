"""Taking fixed effects out of matrices. Candidates that share effects share the projection."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from regreport.arrays import Array, or_ones, triangle
from regreport.design.coding import Subterm
from regreport.design.fixed_effects import Absorbed, EffectSet, FixedEffects
from regreport.design.projection import Projection, dummies
from regreport.design.shared_matrix import SharedMatrix, share_matrices
from regreport.design.vetting import vet_effects
from regreport.errors import FormulaError, RejectedError
from regreport.formula.parsing import Candidate, Term
from regreport.frame.model_frame import ModelFrame
from regreport.frame.summary import DataSummary

_VALUES_AT_ONCE = 1 << 20
_ON_DASK = (
    "has fixed effects after a |, which need all rows in one place, and this is a Dask frame. "
    "Call `.compute()` on the columns that you need, or write them as terms: `+ C(name)`."
)


def matrices_of(
    candidates: Sequence[Candidate],
    absorbed: Sequence[tuple[Term, ...]],
    needs: Sequence[Sequence[Subterm]],
    summary: DataSummary,
    model_frame: ModelFrame | None,
) -> list[SharedMatrix]:
    """A matrix for each list of `needs`: those of the candidates, and then of their baselines."""
    families: dict[frozenset[Term], list[int]] = {}
    for at, own in enumerate(absorbed):
        families.setdefault(frozenset(own), []).append(at)
    plain = families.pop(frozenset(), [])
    found = dict(zip(plain, share_matrices([needs[at] for at in plain], summary.n), strict=True))
    if families:
        if model_frame is None:
            raise RejectedError({each.name: _ON_DASK for each in candidates if each.absorbed})
        effects = _fixed_effects(families, candidates, summary, model_frame)
        # With the other candidates' columns, effects can be seen to contain them.
        raw = share_matrices(needs, summary.n)
        for members, own_effects in zip(families.values(), effects, strict=True):
            matrices = _absorb_all([raw[at] for at in members], own_effects, model_frame)
            found |= dict(zip(members, matrices, strict=True))
    return [found[at] for at in range(len(needs))]


def _fixed_effects(
    families: Mapping[frozenset[Term], list[int]],
    candidates: Sequence[Candidate],
    summary: DataSummary,
    model_frame: ModelFrame,
) -> list[FixedEffects]:
    sets = {term: EffectSet.of(term, summary, model_frame) for term in set().union(*families)}

    @cache
    def contains(fine: Term, coarse: Term) -> bool:
        groups = sets[coarse].codes(model_frame, model_frame.kept)
        return sets[fine].lies_within(groups, model_frame)

    found, faults = [], dict[str, str]()
    for terms, members in families.items():
        coarser = [t for t in sets.keys() - terms if any(contains(own, t) for own in terms)]
        try:
            for term in candidates[members[0]].absorbed:
                vet_effects(term, sets[term].size, summary)
            found.append(FixedEffects([sets[term] for term in terms], coarser))
        except FormulaError as error:
            faults |= {candidates[at].name: str(error) for at in members if at < len(candidates)}
    if faults:
        raise RejectedError(faults)
    return found


def absorb_again(shared: SharedMatrix, model_frame: ModelFrame, chosen: Array) -> SharedMatrix:
    """With its effects estimated on only those usable rows that a mask chooses."""
    assert shared.absorbed is not None
    assert shared.absorbed.codes is not None
    effects, weights = shared.absorbed.effects, _weights(model_frame) * chosen
    codes, raw = shared.absorbed.codes, replace(shared, absorbed=None)
    return _absorb(raw, effects, effects.project(codes, weights), model_frame, codes, weights)


def _absorb_all(
    matrices: Sequence[SharedMatrix], effects: FixedEffects, model_frame: ModelFrame
) -> list[SharedMatrix]:
    codes, weights = effects.codes(model_frame, model_frame.kept), _weights(model_frame)
    projection = effects.project(codes, weights)
    leverage = weights * (projection.variances(codes) - 1 / weights.sum())
    absorbed = {
        raw: _absorb(raw, effects, projection, model_frame, codes, weights, leverage)
        for raw in set(matrices)
    }
    return [absorbed[raw] for raw in matrices]


def _absorb(
    raw: SharedMatrix,
    effects: FixedEffects,
    projection: Projection,
    model_frame: ModelFrame,
    codes: Array,
    weights: Array,
    leverage: Array | None = None,
) -> SharedMatrix:
    sums, origin = np.zeros((effects.size, raw.width)), None
    used, size = np.flatnonzero(weights), max(_VALUES_AT_ONCE // raw.width, effects.size // 4)
    for places in np.array_split(used, 1 + len(used) // size):
        matrix = raw.matrix(model_frame, model_frame.kept[places], len(places))
        origin = matrix[:, :1].copy() if origin is None else origin  # a large mean costs digits
        matrix -= origin
        sums += dummies(codes[:, places], weights[places], effects.size).T @ matrix.T
    sums -= np.outer(projection.weights, sums.sum(axis=0) / projection.weights.sum())
    values, R = projection.effects(sums).T.copy(), triangle(projection.coordinates(sums))
    return replace(raw, absorbed=Absorbed(effects, projection, values, R, codes, leverage))


def _weights(model_frame: ModelFrame) -> Array:
    return or_ones(model_frame.weights(model_frame.kept), len(model_frame.kept))
