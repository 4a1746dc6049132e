"""Forecasts that need no model: the scores to beat when rows are held out forward in time."""

import numpy as np

from regreport.arrays import Array, run_starts
from regreport.execution.blocks import Part
from regreport.execution.time_keys import TimeKeys

_CYCLES = {5: "week", 7: "week", 24: "day"}


def naive_forecasts(
    y: Array, weights: Array, cells: Array, is_tested: Array, part: Part, times: TimeKeys
) -> dict[str, Array]:
    """Of the tested rows, by name. Each knows its own entity's rows in earlier cells, no more."""
    order = part.ranked(times.sequence)
    places = np.empty_like(order)  # of each row, in that order
    places[order] = np.arange(len(order))
    tested = places[is_tested]
    periods, entities = part[times.periods], part[times.entities]
    firsts = _start_of_run(entities[order], tested)
    lasts = _start_of_run(entities[order] * (cells.max() + 1) + cells[order], tested) - 1
    is_new, first, last = lasts < firsts, order[firsts], order[lasts]
    ahead, noun = periods[is_tested] - periods[last], times.noun

    # Where a period has several rows, its value is their mean.
    slots = np.empty_like(order)
    keys = entities * (periods.max() + 1) + periods
    slots[order] = np.cumsum(np.diff(keys[order], prepend=-1) > 0) - 1
    y = (np.bincount(slots, weights * y) / np.bincount(slots, weights))[slots]
    slope = (y[last] - y[first]) / np.maximum(periods[last] - periods[first], 1)
    forecasts = {
        f"same as last {noun}": y[last],
        f"last {noun} plus trend": y[last] + slope * ahead,
    }
    if season := times.season:
        back = season * np.ceil(ahead / season).astype(int)
        source = times.find(part, entities[is_tested], periods[is_tested] - back)
        name = f"same {noun} last {_CYCLES.get(season, 'year')}".replace("last day", "yesterday")
        if (source >= 0).any():
            forecasts[name] = y[np.where(source >= 0, source, last)]
    if times.entity:
        sums = np.cumsum([np.r_[0, (weights * y)[order]], np.r_[0, weights[order]]], axis=1)
        forecasts["each one's own average"] = np.divide(*(sums[:, lasts + 1] - sums[:, firsts]))

    # An entity with no past gets the average of the others'.
    overall = np.cumsum(np.bincount(cells, weights * y)) / np.cumsum(np.bincount(cells, weights))
    fallback = overall[cells[is_tested] - 1]
    return {name: np.where(is_new, fallback, forecast) for name, forecast in forecasts.items()}


def _start_of_run(codes: Array, places: Array) -> Array:
    starts = run_starts(codes)
    return starts[np.searchsorted(starts, places, side="right") - 1]
