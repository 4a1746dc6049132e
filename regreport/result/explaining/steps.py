"""The round step by which an amount is moved."""

import math
from typing import NamedTuple

import numpy as np

from regreport.arrays import Array
from regreport.frame.clock import YEAR
from regreport.frame.summary import Range

_SAMPLED = 20_000
_SPANS = {"year": YEAR, "month": YEAR / 12, "week": 7, "day": 1, "hour": 1 / 24, "minute": 1 / 1440}


class Step(NamedTuple):
    """Times are in days."""

    low: float
    high: float
    reach: tuple[float, float]  # where nearly all of the values lie
    size: float  # in units of the `noun`, if there is one
    noun: str = ""
    is_whole: bool = False
    is_binary: bool = False  # whether the amount has no other values

    def rounded(self, value: float) -> float:
        """To about a tenth of the step."""
        places = 1 - math.floor(math.log10(self.high - self.low) + 1e-9)
        return round(float(value), min(places, 0) if self.is_whole else places)

    def grid(self, points: int) -> Array:
        if self.is_binary:
            return np.array([self.low, self.high])
        grid = np.linspace(*self.reach, points)
        return np.unique(grid.round()) if self.is_whole else grid


def round_step(values: Array, ends: Range | None = None, *, is_time: bool) -> Step:
    """About as long as the interquartile range, centred on it, and inside the values' own range."""
    if not math.isfinite(values.sum()):
        values = values[np.isfinite(values)]
    least, most = map(float, (ends.low, ends.high) if ends else (values.min(), values.max()))
    some = values
    if len(values) > _SAMPLED:
        some = np.random.default_rng(0).choice(values, _SAMPLED)
    start, first, third, end = np.quantile(some, [0.01, 0.25, 0.75, 0.99]).tolist()
    is_whole = not (np.r_[least, most, some] % 1).any()
    if np.isin(some, (least, most)).all():
        noun = "day" if is_time else ""
        return Step(least, most, (least, most), most - least, noun, is_whole, is_binary=True)
    if first == third:  # most rows have one value, such as 0: go to a usual one of the others
        others = some[some != first] if np.ptp(some) else [least if first == most else most]
        first, third = sorted([first, float(np.quantile(others, 0.5, method="lower"))])
    if is_time:
        noun = next((noun for noun, span in _SPANS.items() if span <= third - first), "minute")
        span = _SPANS[noun]
        size = _round((third - first) / span, (most - least) / span)
        length = round(size * span) if span >= 1 else size * span
        grain = min(span, 1)
    else:
        size = _round(third - first, most - least)
        if is_whole:
            size = max(size, 1)
        noun, length, grain = "", size, 10.0 ** math.floor(math.log10(size / 2))
    if is_whole:
        grain = max(grain, 1)
    # The step starts on a multiple of the grain, if one leaves room for it.
    lowest, highest = math.ceil(least / grain), math.floor((most - length) / grain)
    steps = min(max(round((first + third - length) / 2 / grain), lowest), highest)
    low = _tidy(steps * grain) if lowest <= highest else least
    high = min(_tidy(low + length), most)
    return Step(max(low, least), high, (min(start, low), max(end, high)), size, noun, is_whole)


def _round(wanted: float, longest: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    power = math.floor(math.log10(wanted))
    sizes = (_tidy(lead * 10.0**at) for at in (power - 1, power, power + 1) for lead in (1, 2, 5))
    return min((s for s in sizes if s <= longest), key=lambda s: abs(math.log(s / wanted)))


def _tidy(value: float) -> float:
    return float(f"{value:.15g}")
