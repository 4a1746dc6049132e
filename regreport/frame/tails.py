"""The outermost values of a column, and which of them are plainly codes for a missing value."""

import re
from dataclasses import dataclass
from itertools import product
from statistics import median
from typing import Self

import numpy as np

from regreport.arrays import Array
from regreport.frame.columns import Column
from regreport.sums import add

_MOST_CODES = 6  # at one end
_NEIGHBOURS = 10  # the distinct values next to the codes, which show what is usual there
_KEPT = _MOST_CODES + _NEIGHBOURS
_REPEATED = 3

_NINES = re.compile(r"-9|-?99+(\.9+)?|-9\.99+")
# What surveys put beside their nines: 97 and 998, 77 and 888, -8 and -1.
_COMPANIONS = re.compile(r"-?9+[5-8]|-?([5-8])\1+|-[1-8]|[7-9]")

Heaps = list[tuple[float, int]]  # distinct values with their counts, from one end inwards


@dataclass(frozen=True)
class Tails:
    """How often each of the lowest and highest distinct values occurs. Parts add up exactly."""

    counts: dict[float, int]

    @classmethod
    def of(cls, values: Array) -> Self:
        # A sample's tails reach at least as far in as the column's, so the middle needs no sorting.
        sample = np.unique(values[:: len(values) // 2000 + 1])
        if len(sample := sample[np.isfinite(sample)]) > 2 * _KEPT:
            values = values[(values <= sample[_KEPT]) | (values >= sample[-_KEPT])]
        distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
        return cls._trimmed(list(zip(distinct.tolist(), counts.tolist(), strict=True)))

    def __add__(self, other: Self) -> Self:
        return self._trimmed(sorted(add(self.counts, other.counts).items()))

    @classmethod
    def _trimmed(cls, heaps: Heaps) -> Self:
        return cls(dict(heaps[:_KEPT] + heaps[-_KEPT:]))

    def split(self) -> tuple[dict[float, int], float, float]:
        """The codes with their counts, and the lowest and highest of the other values.

        Both ends are tried together, and the most codes first, so that none hides another.
        """
        rising = [(_as_typed(value), count) for value, count in self.counts.items()]
        cuts = product(_cuts(rising), _cuts(rising[::-1]))
        for low, high in sorted(cuts, key=sum, reverse=True):
            rest = rising[low : len(rising) - high]
            lowest, highest = rising[:low], rising[::-1][:high]
            ends = (lowest, rest), (highest, rest[::-1])
            if len(rest) > 1 and all(not run or _are_codes(run, others) for run, others in ends):
                return dict(sorted(lowest + highest)), rest[0][0], rest[-1][0]
        return {}, np.nan, np.nan


def may_hold_codes(column: Column) -> bool:
    """From its ends alone, which spares most columns a count of their tails."""
    values = column.numbers
    ends = (np.fmin.reduce(values), np.fmax.reduce(values)) if column.gaps else column.ends
    return any(_could_be_code(_as_typed(float(end))) for end in ends)


def _could_be_code(value: float) -> bool:
    """Somebody chose a code, so it has few decimals. A dummy's 0 and 1 are always real."""
    return value not in (0, 1) and round(value, 4) == value


def _as_typed(value: float) -> float:
    """Single precision holds -999.9 as -999.900024."""
    is_single = abs(value) < 1e7 and value % 1 and float(np.float32(value)) == value
    return float(str(np.float32(value))) if is_single else value


def _cuts(heaps: Heaps) -> range:
    """How many of the outermost values could be codes."""
    size = 0
    for value, count in heaps[:_MOST_CODES]:
        if not (_could_be_code(value) and (count > 1 or _is_conventional(value))):
            break
        size += 1
    return range(size + 1)


def _are_codes(run: Heaps, rest: Heaps) -> bool:
    """Whether the values of `run` are codes, given the `rest` from the nearest to the farthest."""
    inner, near = run[-1][0], rest[:_NEIGHBOURS]
    gap = abs(inner - rest[0][0])
    span, near_span = abs(rest[0][0] - rest[-1][0]), abs(rest[0][0] - near[-1][0])
    only_negatives = inner < 0 <= rest[0][0]
    most = max(count for _, count in run)

    nines = {value: count for value, count in run if _NINES.fullmatch(_text(value))}
    if nines and all(_is_conventional(value) for value, _ in run):
        is_repeated, is_long = most >= _REPEATED, max(map(abs, nines)) >= 999
        if only_negatives and (max(nines.values()) >= _REPEATED or min(nines) <= -99):
            return True
        if gap < abs(inner) / 5 or (inner > 0 and _are_prices(near)):
            return False
        if is_repeated:
            return gap > min(span, max(span / 2, near_span))
        return gap > (span if is_long or only_negatives else 2 * span)

    # Any other value has only its heap and its distance to show for it.
    if not all(count >= _REPEATED or _is_conventional(value) for value, count in run):
        return False
    if most >= _REPEATED and _follows_a_scale(run, rest):
        return True
    if most < _REPEATED or gap < abs(inner) / 2 or _are_units(run, near):
        return False
    if only_negatives:
        return gap > min(3 * span, max(span, 3 * near_span)) or (
            len(near) == _NEIGHBOURS and gap > 10 * near_span
        )
    if len(near) < _NEIGHBOURS:  # doses and other designed levels grow tenfold
        return gap > (5 if all(_is_conventional(value) for value, _ in run) else 20) * span
    return gap > min(3 * span, max(span, 5 * near_span))


def _follows_a_scale(run: Heaps, rest: Heaps) -> bool:
    """A 9, perhaps with an 8, after answers that run from 0 or 1 to at most 5."""
    answers = [value for value, _ in rest]
    is_scale = answers in ([*range(top, end, -1)] for top in (2, 3, 4, 5) for end in (-1, 0))
    return is_scale and [value for value, _ in run] in ([9], [9, 8])


def _are_prices(near: Heaps) -> bool:
    """999 is at home among 299 and 499, and 99.99 among 19.99."""
    return sum(_text(value).endswith(("9", ".95")) for value, _ in near) > max(1, len(near) / 2)


def _are_units(run: Heaps, near: Heaps) -> bool:
    """In a panel, the largest country's area repeats just as the next largest do."""
    counts = [count for _, count in near]
    return median(counts) > 1 and any(
        2 * counts.count(count) >= len(counts)
        or (count <= 3 * median(counts) and not _is_round(value))
        for value, count in run
    )


def _is_round(value: float) -> bool:
    digits = _text(value).strip("-0.")
    return len(digits) == 1 or digits.startswith("999") or _is_conventional(value)


def _is_conventional(value: float) -> bool:
    return bool(_NINES.fullmatch(text := _text(value)) or _COMPANIONS.fullmatch(text))


def _text(value: float) -> str:
    return f"{value:.15g}"
