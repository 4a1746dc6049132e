"""The naive forecasts of forward validation, carried on over new rows."""

import numpy as np

from regreport.arrays import Array
from regreport.execution.blocks import Part
from regreport.execution.time_keys import TimeKeys
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.structure import Structure
from regreport.frame.table import Table
from regreport.result.evaluation import runs_of
from regreport.result.history import joined_timeline
from regreport.result.record import Result
from regreport.validation.baselines import naive_forecasts


def naive_misses(result: Result, new: Table, actual: Array) -> dict[str, Array]:
    """By name, for every new row. Like a model, none sees the outcomes of the run it forecasts."""
    structure, frame, horizon = result.design.structure, result.sample, result.method.horizon
    calendar, entity = structure.calendar, structure.entity
    if not horizon or (entity and not new.has(entity)):
        return {}
    times = calendar.instants(frame.table) if calendar else np.arange(len(frame.table.index))
    past = frame.kept[np.argsort(times[frame.kept], kind="stable")]
    if not (calendar and all(map(new.has, calendar.columns))):
        structure = Structure(entity=entity)  # the new rows follow on in their order
    entities = frame.table[entity].stored.take(past) if entity else None
    timeline = joined_timeline(structure, times[past], entities, new)

    y = np.r_[frame.numbers(result.design.outcome.response, past)[0], actual]
    both = ModelFrame(timeline.table, Recipe((), structure=timeline.structure))
    both.kept = rows = both.kept[np.isfinite(y[both.kept])]
    is_new = rows >= len(past)
    if not is_new.any():
        return {}
    cells = np.where(is_new, runs_of(timeline, len(past), horizon)[rows] + 1, 0).astype(int)
    keys = TimeKeys(timeline.structure)
    forecasts = naive_forecasts(y[rows], np.ones(len(rows)), cells, is_new, Part(both), keys)
    misses = {name: np.full(len(actual), np.nan) for name in forecasts}
    for name, forecast in forecasts.items():
        misses[name][rows[is_new] - len(past)] = forecast - y[rows[is_new]]
    return misses
