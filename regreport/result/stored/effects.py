"""A saved model's fixed effects."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from regreport.design.fixed_effects import Absorbed, EffectSet, FixedEffects
from regreport.design.projection import Projection
from regreport.inference.levels import LevelCovariance
from regreport.limits import MAX_MODEL_BYTES
from regreport.result.stored.entries import Entry
from regreport.result.stored.factors import Factors, read_term


def read_absorbed(entry: Entry, factors: Factors, width: int) -> Absorbed:
    """With the response after the columns."""
    places = {factor: info.levels.places for factor, info in factors if info.levels}
    sets = []
    for own in entry["sets"].each():
        term = read_term(own, factors)
        known = [pd.Index(each.wholes()) for each in own["combinations"].each()]
        own.require(len(term) == len(known) + 1 and {*term} <= places.keys())
        own.require(all(len(each) and each.is_unique for each in known))
        sets.append(EffectSet(term, places, known))
    entry["sets"].require(sets)
    effects = FixedEffects(sets, ())
    entry["sets"].require(effects.sets == sets)
    size, first, crossing = effects.size, sets[0].size, entry["crossing"]
    weights, root = entry["weights"].numbers(size), crossing["root"].numbers(size - first, None)
    entry["weights"].require((weights > 0).all())
    shares = _shares(crossing, first, size - first)
    projection = Projection.restored(weights, shares, root, entry["unlinked"].numbers(size))
    values = np.vstack(
        [entry["of_columns"].numbers(width, size), entry["of_response"].numbers(size)]
    )
    return Absorbed(effects, projection, values, np.empty((0, width + 1)))


def _shares(entry: Entry, first: int, further: int) -> csr_array:
    levels = [own["levels"].wholes(high=further - 1) for own in entry["patterns"].each()]
    pairs = zip(entry["patterns"].each(), levels, strict=True)
    shares = [own["shares"].numbers(len(each)) for own, each in pairs]
    each = entry["pattern"].wholes(first, high=len(levels) - 1)
    sizes = np.array([len(own) for own in levels])
    entry.require(sizes[each].sum() <= MAX_MODEL_BYTES)
    parts = np.concatenate(shares), np.concatenate(levels), np.r_[0, sizes.cumsum()]
    return csr_array(parts, shape=(len(levels), further))[each]


def read_level_covariance(entry: Entry, absorbed: Absorbed, rank: int) -> LevelCovariance | None:
    if not entry:
        return None
    size = absorbed.effects.size
    variances = entry["variances"].numbers(size, or_null=True)
    cross = entry["with_coordinates"].numbers(size, rank, or_null=True)
    return LevelCovariance.of_independent(variances, cross)
