"""Sums by group, without keeping a sum for every group."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from regreport.arrays import Array


@dataclass(frozen=True)
class Unfinished:
    """The sums so far of groups that run on into other blocks."""

    groups: Array
    sums: Array  # groups along the last axis

    def __add__(self, other: Self) -> Self:
        groups = np.concatenate([self.groups, other.groups])
        order = np.argsort(groups, kind="stable")
        sums = np.concatenate([self.sums, other.sums], axis=-1)[..., order]
        starts = run_starts(groups[order])
        return type(self)(groups[order][starts], np.add.reduceat(sums, starts, axis=-1))


@dataclass(frozen=True)
class Runs:
    """A block's rows, group by group."""

    order: Array | slice
    starts: Array
    groups: Array
    whole: Array  # whether all of the group's rows are in this block

    @classmethod
    def of(cls, groups: Array, sizes: Array) -> Self:
        starts = run_starts(groups)
        unbroken = len(starts) == len(np.unique(groups[starts]))
        order = slice(None) if unbroken else np.argsort(groups, kind="stable")
        groups = groups[order]
        starts = run_starts(groups)
        whole = np.diff(starts, append=len(groups)) == sizes[groups[starts]]
        return cls(order, starts, groups[starts], whole)

    def sum(self, values: Array) -> Array:
        return np.add.reduceat(values[..., self.order], self.starts, axis=-1)

    def split(self, sums: Array) -> tuple[Array, Unfinished]:
        return sums[..., self.whole], Unfinished(self.groups[~self.whole], sums[..., ~self.whole])


def run_starts(groups: Array) -> Array:
    return np.flatnonzero(np.diff(groups, prepend=-1))
