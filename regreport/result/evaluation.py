"""How models did on new rows whose outcomes are known, beside what they promised."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.errors import RegreportError
from regreport.frame.structure import Structure
from regreport.frame.table import Table
from regreport.frame.timeline import Timeline
from regreport.quiet import quiet_numerics
from regreport.result.forecast import fed_lags
from regreport.result.history import History, continued
from regreport.result.inputs import NewRows, table_of
from regreport.result.predictions import Request, predict
from regreport.result.predictor import Predictor

if TYPE_CHECKING:  # a saved model is scored without statsmodels
    from regreport.result.record import Result
    from regreport.scoring.fit import Fit


@dataclass(frozen=True)
class Promise:
    """The root mean squared miss that held-out rows led us to expect, and on what terms."""

    rmse: float  # unweighted
    is_converted: bool  # to the units of the column behind the response
    horizon: int | None  # periods, under forward validation
    shifted: dict[str, int]  # columns that were forecast, as the response so many periods earlier
    structure: Structure  # that those follow, if there are any

    @classmethod
    def of(cls, fit: "Fit", result: "Result") -> Self:
        is_best = fit is result.ranking.best
        rmse = result.outlook.model.rmse if is_best else fit.held_out.unweighted_rmse
        structure = result.design.structure if fit.shifted else Structure()
        return cls(rmse, fit.coded.converted, result.method.horizon, fit.shifted, structure)


class Figures(NamedTuple):
    """A row of what `evaluate` gives."""

    n: int = 0
    rmse: float = math.nan
    mae: float = math.nan
    bias: float = math.nan
    r2: float = math.nan
    coverage: float = math.nan
    unseen: int = 0
    promised: float = math.nan
    units: str = ""


class Scored(NamedTuple):
    """One model on every new row. A row that it cannot be scored on has a NaN miss."""

    actual: Array
    misses: Array  # predicted less actual
    is_covered: Array  # 1 or 0, and NaN where there is no interval
    is_unseen: Array
    promised: float
    units: str

    @property
    def rows(self) -> Array:
        return np.isfinite(self.misses)

    def figures(self, rows: Array) -> Figures:
        if not rows.any():
            return Figures(promised=self.promised, units=self.units)
        actual, misses = self.actual[rows], self.misses[rows]
        covered = self.is_covered[rows & ~np.isnan(self.is_covered)]
        mean_square = np.square(misses).mean()
        return Figures(
            n=len(misses),
            rmse=math.sqrt(mean_square),
            mae=np.abs(misses).mean(),
            bias=misses.mean(),
            r2=1 - mean_square / actual.var() if np.ptp(actual) else math.nan,
            coverage=covered.mean() if len(covered) else math.nan,
            unseen=int(self.is_unseen[rows].sum()),
            promised=self.promised,
            units=self.units,
        )


def score(predictor: Predictor, history: History | None, promise: Promise, table: Table) -> Scored:
    """On the terms of the promise: no forecast knows more of the outcome than it did in testing."""
    if promise.shifted:
        fed = replace(predictor.inputs, shifted=promise.shifted, structure=promise.structure)
        predictor = replace(predictor, inputs=fed)
    inputs = predictor.inputs
    reader = inputs if inputs.structure else predictor.outcome
    new = continued(predictor, history, reader.read(table))
    actual, units = predictor.responses(new), predictor.response
    if promise.is_converted:
        units = predictor.transform.base
        actual = table[units.columns[0]].numbers
    # The interval of a weighted model needs the weight.
    interval = "prediction" if inputs.weights is None or table.has(inputs.weights) else None
    request = Request(interval, 0.95, promise.is_converted, "average")
    predicted, is_covered = np.full((2, len(actual)), np.nan)
    is_unseen = np.zeros(len(actual), dtype=bool)
    for hidden in _hidden_rows(predictor, new, promise.horizon):
        found = predict(predictor, new, request, hidden)
        rows = slice(None) if hidden is None else hidden[new.start :]
        predicted[rows], is_unseen[rows] = found["predicted"][rows], found["unseen"][rows]
        if interval:
            is_inside = (found["lower"] <= actual) & (actual <= found["upper"])
            is_covered[rows] = np.where(np.isnan(found["lower"]), np.nan, is_inside)[rows]
    return Scored(actual, predicted - actual, is_covered, is_unseen, promise.rmse, units.label)


def runs_of(timeline: Timeline, start: int, horizon: int) -> Array:
    """From row `start` on, each row's run of `horizon` periods in its entity, from 0. Else NaN."""
    periods = pd.Series(timeline.periods)
    periods.iloc[:start] = np.nan
    return ((periods - periods.groupby(timeline.entities).transform("min")) // horizon).to_numpy()


def _hidden_rows(predictor: Predictor, new: NewRows, horizon: int | None) -> Iterator[Array | None]:
    """Masks of rows to forecast without their outcomes: runs too far apart to read each other."""
    lags = fed_lags(predictor)
    if not (lags and horizon and lags[0] < horizon):
        yield None
        return
    runs = runs_of(Timeline(new.table, new.structure), new.start, horizon)
    turns = runs % (math.ceil(lags[-1] / horizon) + 1)
    for turn in np.unique(turns[~np.isnan(turns)]):
        yield turns == turn


def tabulated(figures: dict[str, Figures]) -> pd.DataFrame:
    if not any(each.n for each in figures.values()):
        raise RegreportError(
            "No new row has both its outcome and all that is needed to predict it. Check them for "
            "missing values, and for the earlier periods that a lag needs."
        )
    return pd.DataFrame(list(figures.values()), pd.Index(figures, name="model"))


class Evaluation:
    """A comparison on new rows. Comparable models are scored on those that all of them can be."""

    def __init__(self, result: "Result", new: Any, *, keeps_misses: bool = False) -> None:
        """For a search, keeping every model's misses would cost more than scoring a few again."""
        self._result, self.new = result, table_of(new, result.design.options.missing)
        self.scored = cache(self._score) if keeps_misses else self._score
        self.rows = np.ones(len(self.new.index), dtype=bool)  # those that they share
        figures = {}
        with quiet_numerics():
            for fit in result.fits:
                scored = self.scored(fit)
                figures[fit.name] = scored.figures(scored.rows)
                if fit.coded.comparable and scored.rows.any():
                    self.rows &= scored.rows
            for fit in result.fits:
                if fit.coded.comparable and figures[fit.name].n > self.rows.sum():
                    figures[fit.name] = self.scored(fit).figures(self.rows)
        self.table = tabulated(figures)

    @quiet_numerics()
    def _score(self, fit: "Fit") -> Scored:
        result = self._result
        predictor, promise = Predictor.of(fit, result.design), Promise.of(fit, result)
        if fault := predictor.inputs.unrepeatable or predictor.outcome.unrepeatable:
            if len(result.fits) == 1:
                raise RegreportError(f'Model "{fit.name}" cannot be scored on new rows: it {fault}')
            none = np.full(len(self.rows), np.nan)
            return Scored(none, none, none, none, promise.rmse, predictor.response.label)
        history = History.of(predictor, result.model_frame) if result.model_frame else None
        return score(predictor, history, promise, self.new)
