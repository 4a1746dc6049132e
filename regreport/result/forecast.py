"""Predicting rows whose lags are outcomes that are not yet known.

Each unknown outcome must make its row's response equal the row's fitted value, which rests on
earlier unknowns. Newton's method solves for all at once, in one step if the lags enter linearly.
Its triangular matrix of slopes then carries each error forward, which widens the intervals.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import splu

from regreport.arrays import Array
from regreport.design.responses import ResponseTransform
from regreport.errors import RegreportError
from regreport.formula.curves import CURVES, CurveKind
from regreport.formula.lags import all_lags
from regreport.frame.columns import Column
from regreport.frame.model_frame import ModelFrame
from regreport.frame.timeline import Timeline
from regreport.limits import MAX_FORECAST_STEPS, MAX_LAG
from regreport.result.inputs import NewRows
from regreport.result.placing import Placed, place
from regreport.result.predictor import Predictor

_NUDGE, _SETTLED = 1e-6, 1e-12  # of an outcome's size
_SPARE_ROUNDS = 50  # beyond one for each step, for a response that is itself curved
_VALUES_AT_ONCE = 1 << 21
_LOGARITHMS: dict[int, CurveKind] = {
    id(np.log1p): "log1p",
    **dict.fromkeys(map(id, (np.log, np.log2, np.log10)), "log"),
}


def fed_lags(predictor: Predictor) -> list[int]:
    """Those at which the model reads its own outcome. None, if it cannot feed that forward."""
    name = predictor.response.columns[0]
    of_inputs = all_lags(predictor.inputs.factors)
    of_response = all_lags([predictor.response]).get(name, frozenset())
    of_terms = set(of_inputs.get(name, ()))
    for column, shift in predictor.inputs.shifted.items():
        of_terms |= {shift + a + b for a in of_inputs.get(column, ()) for b in of_response}
    lags = of_terms | of_response
    is_causal = min(of_terms, default=0) > 0 and min(of_response, default=1) == 0
    if not is_causal or max(lags) > MAX_LAG:
        return []
    return sorted(int(lag) for lag in lags if lag)


def _working_scale(predictor: Predictor) -> ResponseTransform:
    """The response's own, unless that is no curve of its column, as `diff(np.log(y))` is not."""
    if predictor.transform.base.is_column:
        return predictor.transform
    response = predictor.response
    logs = (_LOGARITHMS.get(id(function)) for function in response.constants.values())
    curve: CurveKind = next(filter(None, logs), "linear")
    return ResponseTransform(response, response, curve)


class Forecast:
    """The unknown outcomes, in order of time, on the scale on which the model is most linear."""

    def __init__(
        self, predictor: Predictor, new: NewRows, unseen: str, timeline: Timeline, rows: Array
    ) -> None:
        self._predictor, self._new, self._timeline, self._rows = predictor, new, timeline, rows
        self._unseen = "nan" if unseen == "nan" else "average"  # a first guess must not raise
        self._name, self._size = predictor.response.columns[0], len(new.table.index)
        self._known = new.table[self._name].numbers.copy()
        self._known[rows] = np.nan
        self._scale, self._is_response = (
            _working_scale(predictor),
            predictor.transform.base.is_column,
        )
        places = np.full(self._size + 1, -1)
        places[rows] = np.arange(len(rows))
        # By lag, the unknown that each row reads, or -1.
        self._sources = {lag: places[timeline.earlier(lag)] for lag in fed_lags(predictor)}
        self._shifted = {  # likewise by column. One that is unusable is refused on evaluation.
            name: places[timeline.earlier(lag)]
            for name, lag in predictor.inputs.shifted.items()
            if new.table.has(name) and new.table[name].is_number
        }

    @classmethod
    def of(
        cls, predictor: Predictor, new: NewRows, unseen: str, hidden: Array | None
    ) -> Self | None:
        """None if no row reads an unknown outcome."""
        name, table = predictor.response.columns[0], new.table
        if not (fed_lags(predictor) and table.has(name)):
            return None
        if not (table[name].is_number or table[name].stored.isna().all()):
            return None
        is_unknown = np.isnan(table[name].numbers)
        if hidden is not None:
            is_unknown |= hidden
        is_unknown[: new.start] = False
        if not is_unknown.any():
            return None
        timeline = Timeline(table, new.structure)
        rows = np.flatnonzero(is_unknown & ~np.isnan(timeline.periods))
        rows = rows[np.argsort(timeline.periods[rows], kind="stable")]
        forecast = cls(predictor, new, unseen, timeline, rows)
        return forecast if any((each >= 0).any() for each in forecast._sources.values()) else None

    def solve(self) -> NewRows:
        """The new rows, with a forecast for each unknown outcome that can have one."""
        guess, rows = self._first_guess(), self._rows
        spread = np.nan_to_num(self._predictor.residual_variance**0.5) or 1
        for attempt in range(len(np.unique(self._timeline.periods[rows])) + _SPARE_ROUNDS):
            values, sizes = self._values(guess), np.abs(guess) + spread
            fitted, responses = values[:, rows]
            misses = fitted - responses
            is_open = np.isfinite(misses) & (np.abs(misses) > _SETTLED * sizes)
            if attempt and not is_open.any():
                break
            self._linearise(guess, values, _NUDGE * sizes)
            moved = guess + self._solver.solve(np.where(is_open, misses, 0))
            guess = np.where(np.isfinite(moved), moved, guess)
        if (failed := np.flatnonzero(is_open | ~np.isfinite(misses))).size:
            reached = dijkstra(self._links.T, indices=failed, min_only=True, unweighted=True)
            guess[np.isfinite(reached)] = np.nan  # all that rest on a failure
        return self._with(guess)

    def widened(
        self, blocks: Iterator[Placed], model_frame: ModelFrame, *, with_errors: bool
    ) -> Iterator[Placed]:
        """Each row also answers for the coefficients, and the errors, of the rows that it reads."""
        placed, rows = list(blocks), self._rows
        # Rows by their coordinates, and last a 1 for their level's effect.
        own = np.zeros((self._size, self._predictor.basis.shape[1] + 1))
        for each in placed:
            own[each.block.rows, :-1], own[each.block.rows, -1] = each.coordinates, 1
        carried = self._solver.solve(np.nan_to_num(own[rows]))
        inherited = self._inherited(model_frame) if with_errors else np.zeros(self._size)
        for each in placed:
            more = self._slopes[each.block.positions] @ carried
            yield replace(
                each,
                coordinates=each.coordinates + more[:, :-1],
                gain=1 + more[:, -1],
                inherited=inherited[each.block.rows],
            )

    def _inherited(self, model_frame: ModelFrame) -> Array:
        """Σ ψ²σ² over the unknowns before each row. Separate chains share the columns of ψ."""
        chains = connected_components(self._slopes.T @ self._slopes + self._links, False)[1]
        steps = pd.Series(chains).groupby(chains).cumcount().to_numpy()
        if steps.max() >= MAX_FORECAST_STEPS:
            raise RegreportError(
                f"Prediction intervals reach {MAX_FORECAST_STEPS:,} periods past the last known "
                f"outcome, and these rows go {steps.max() + 1:,}. Give fewer rows."
            )
        weights, total = model_frame.weights(self._rows), np.zeros(self._size)
        variances = self._predictor.residual_variance / (1 if weights is None else weights)
        run = max(1, _VALUES_AT_ONCE // self._size)
        for start in range(0, steps.max() + 1, run):
            chosen = steps[:, None] == np.arange(start, min(start + run, steps.max() + 1))
            shocks = np.where(chosen, np.sqrt(variances)[..., None], 0)
            total += np.square(self._slopes @ self._solver.solve(shocks)).sum(axis=1)
        return total

    def _linearise(self, guess: Array, values: Array, nudges: Array) -> None:
        """By finite differences. Unknowns are nudged together where no row reads two of them."""
        periods, size = self._timeline.periods[self._rows], len(guess)
        own = np.full(self._size, -1, np.int32)  # as older SciPy's graphs and solver need
        own[self._rows] = np.arange(size)
        lags, sources = [0, *self._sources], np.array([own, *self._sources.values()], np.int32)
        # Pairs of a row, and an unknown that it reads.
        readers, read = np.nonzero(sources >= 0)[1].astype(np.int32), sources[sources >= 0]
        colours = next(m for m in count(len(lags)) if len({k % m for k in lags}) == len(lags))
        slopes = np.zeros((2, len(read)))  # of the fitted value and the response, by pairs
        for colour in np.unique(periods % colours):
            is_nudged = periods % colours == colour
            moves, at = self._values(guess + nudges * is_nudged) - values, is_nudged[read]
            slopes[:, at] = moves[:, readers[at]] / nudges[read[at]]
        slopes[~np.isfinite(slopes)] = 0
        of_fitted, net = slopes[0], slopes[1] - slopes[0]
        is_unknown = own[readers] >= 0
        net[(own[readers] == read) & (net == 0)] = 1  # a row with no value moves no other
        places = own[readers[is_unknown]], read[is_unknown]
        self._slopes = csr_array((of_fitted, (readers, read)), shape=(self._size, size))
        self._links = csc_array((np.ones(is_unknown.sum()), places), shape=(size, size))
        equations = csc_array((net[is_unknown], places), shape=(size, size))
        self._solver = splu(equations, "NATURAL", diag_pivot_thresh=0)

    def _values(self, guess: Array) -> Array:
        """The fitted value of every row, and its response."""
        predictor, new = self._predictor, self._with(guess)
        values = np.full((2, self._size), np.nan)
        model_frame = predictor.inputs.evaluate(new, admit_unseen=True)
        for placed in place(predictor, model_frame, new, self._unseen):
            values[0, placed.block.rows] = placed.fitted
        if self._is_response:
            values[1, self._rows] = guess
        else:
            values[1, new.start :] = predictor.responses(new)
        return values

    def _first_guess(self) -> Array:
        last = pd.Series(self._known).groupby(self._timeline.entities).transform("last")
        scale, outcomes = self._scale, last.to_numpy()[self._rows]
        guess = scale.offset + scale.slope * CURVES[scale.curve](outcomes)
        return np.where(np.isfinite(guess), guess, 1)

    def _with(self, guess: Array) -> NewRows:
        outcomes, table = self._known.copy(), self._new.table.copy()
        outcomes[self._rows] = self._scale.restore(guess, None)
        table[self._name] = Column("number", pd.Series(outcomes, table.index))
        new = replace(self._new, table=table)
        if self._shifted:
            responses = np.r_[np.full(new.start, np.nan), self._predictor.responses(new)]
            for name, sources in self._shifted.items():
                values = np.where(sources >= 0, responses[self._rows[sources]], table[name].numbers)
                table[name] = Column("number", pd.Series(values, table.index))
        return new
