"""How sure we can be that one candidate's held-out loss is below another's.

Losses are kept by unit: a row, or a group that was held out whole. Where units are many, they are
dealt into buckets, so that memory is bounded.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.arrays import Array, row_dots, sums_by_code
from regreport.execution.blocks import Block, Key

_MOST_BUCKETS, _FEWEST_BUCKETS, _MOST_LOSSES = 1024, 128, 2_000_000


@dataclass(frozen=True)
class PairedLosses:
    losses: Array  # candidates by buckets
    units: Array  # in each bucket

    def margin_errors(self, candidates: Sequence[int], other: int) -> Array:
        """The standard error of each candidate's total loss less the other's."""
        margins = self.losses.take(candidates, axis=0)
        margins -= self.losses[other]
        return self.standard_errors(margins)

    def standard_errors(self, losses: Array) -> Array:
        """Of the total of each line of losses by bucket."""
        buckets = len(self.units)
        deviations = losses.sum(axis=1, keepdims=True) * (self.units / self.units.sum())
        deviations -= losses
        return np.sqrt(row_dots(deviations, deviations) * (buckets / max(buckets - 1, 1)))


def bucket_count(units: int, candidates: int) -> int:
    return min(units, _MOST_BUCKETS, max(_FEWEST_BUCKETS, _MOST_LOSSES // candidates))


def sum_by_bucket(losses: Array, block: Block, units: Key | None, buckets: int) -> Array:
    if units:
        return sums_by_code(losses, block[units] % buckets, buckets)
    sums = np.zeros((len(losses), buckets))
    # Rows go to the buckets in turn: the rest of one round, whole rounds, and the start of one.
    first = block.rows_before % buckets
    head, rest = np.split(losses, [-first % buckets], axis=1)
    rounds, tail = np.split(rest, [rest.shape[1] // buckets * buckets], axis=1)
    rounds.reshape(len(losses), -1, buckets).sum(axis=1, out=sums)
    sums[:, first : first + head.shape[1]] += head
    sums[:, : tail.shape[1]] += tail
    return sums
