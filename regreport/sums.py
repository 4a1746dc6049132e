"""Results on some rows that add up to the result on all rows, in threads or on a cluster."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self, TypeVar

import numpy as np

from regreport.arrays import Array

T = TypeVar("T")


def add(first: Any, second: Any) -> Any:
    """`first + second`, where None is nothing, sets unite, and lists and dicts add item by item."""
    if first is None or second is None:
        return second if first is None else first
    if isinstance(first, list):
        return [add(*pair) for pair in zip(first, second, strict=True)]
    if isinstance(first, dict):
        return {key: add(first.get(key), second.get(key)) for key in first | second}
    return first | second if isinstance(first, frozenset) else first + second


def total(parts: Iterable[T]) -> T:
    """Add in order and pairwise, so that neither rounding nor copying piles up."""
    pending: list[Any] = []
    for number, part in enumerate(parts, 1):
        pending.append(part)
        while number % 2 == 0:
            pending[-2:] = [add(*pending[-2:])]
            number //= 2
    result: T = reduce(add, pending, None)
    return result


class Additive:
    """A dataclass whose fields each add up."""

    def __add__(self, other: Self) -> Self:
        return type(self)(**add(vars(self), vars(other)))


@dataclass(frozen=True)
class Spread:
    """Size, centre, spread and range of some numbers."""

    count: int
    mean: float
    squares: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Array) -> Self:
        if not len(values):
            return cls(0, 0.0, 0.0, np.inf, -np.inf)
        mean = values.mean()
        return cls(len(values), mean, np.square(values - mean).sum(), values.min(), values.max())

    def __add__(self, other: Self) -> Self:
        count, step = self.count + other.count, other.mean - self.mean
        share = other.count / max(count, 1)
        return type(self)(
            count,
            self.mean + step * share,
            self.squares + other.squares + step**2 * self.count * share,
            min(self.low, other.low),
            max(self.high, other.high),
        )
