"""How models did on new rows whose outcomes are known, beside what they promised."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.errors import RegreportError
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

_COLUMNS = ["n", "rmse", "mae", "bias", "r2", "coverage", "unseen", "promised", "units"]


@dataclass(frozen=True)
class Promise:
    """The root mean squared miss that held-out rows led us to expect, and on what terms."""

    rmse: float  # unweighted
    is_converted: bool  # to the units of the column behind the response
    horizon: int | None  # periods, under forward validation

    @classmethod
    def of(cls, fit: "Fit", result: "Result") -> "Promise":
        is_best = fit is result.ranking.best
        rmse = result.outlook.model.rmse if is_best else fit.held_out.unweighted_rmse
        return cls(rmse, fit.coded.converted, result.method.horizon)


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

    def figures(self, rows: Array) -> list[Any]:
        if not rows.any():
            return [0, *[math.nan] * 5, 0, self.promised, self.units]
        actual, misses, covered = self.actual[rows], self.misses[rows], self.is_covered[rows]
        squares, covered = np.square(misses).mean(), covered[~np.isnan(covered)]
        return [
            len(misses),
            math.sqrt(squares),
            np.abs(misses).mean(),
            misses.mean(),
            1 - squares / actual.var() if np.ptp(actual) else math.nan,
            covered.mean() if len(covered) else math.nan,
            int(self.is_unseen[rows].sum()),
            self.promised,
            self.units,
        ]


def score(predictor: Predictor, history: History | None, promise: Promise, table: Table) -> Scored:
    inputs = predictor.inputs
    new = continued(
        predictor, history, (inputs if inputs.structure else predictor.outcome).read(table)
    )
    actual, units = predictor.responses(new), predictor.response
    if promise.is_converted:
        units = predictor.transform.base
        actual = table[units.columns[0]].numbers
    # The interval of a weighted model needs the weight.
    interval = "prediction" if inputs.weights is None or table.has(inputs.weights) else None
    request = Request(interval, 0.95, promise.is_converted, "average")
    found = {
        name: np.full(len(actual), np.nan) for name in ("predicted", "lower", "upper", "unseen")
    }
    for hidden in _blocks(predictor, new, promise.horizon):
        rows = slice(None) if hidden is None else hidden[new.start :]
        for name, column in predict(predictor, new, request, hidden).items():
            if name in found:
                found[name][rows] = column[rows]
    predicted, lower, upper, is_unseen = found.values()
    is_covered = np.where(np.isnan(lower), np.nan, (lower <= actual) & (actual <= upper))
    return Scored(actual, predicted - actual, is_covered, is_unseen == 1, promise.rmse, units.label)


def _blocks(predictor: Predictor, new: NewRows, horizon: int | None) -> Iterable[Array | None]:
    """Masks of rows to forecast without their outcomes: runs of `horizon` periods, well apart."""
    lags = fed_lags(predictor)
    if not (lags and horizon and lags[0] < horizon):
        return [None]
    timeline = Timeline(new.table, new.structure)
    periods = pd.Series(timeline.periods).mask(np.arange(len(timeline.periods)) < new.start)
    runs = (periods - periods.groupby(timeline.entities).transform("min")) // horizon
    turns = runs % (math.ceil(lags[-1] / horizon) + 1)
    return ((turns == turn).to_numpy() for turn in turns.dropna().unique())


def tabulated(figures: dict[str, list[Any]]) -> pd.DataFrame:
    table = pd.DataFrame(figures.values(), pd.Index(figures, name="model"), _COLUMNS)
    if not table["n"].any():
        raise RegreportError(
            "No new row has both its outcome and all that is needed to predict it. Check them for "
            "missing values, and for the earlier periods that a lag needs."
        )
    return table


class Evaluation:
    """A comparison on new rows. Comparable models are scored on those that all of them can be."""

    def __init__(self, result: "Result", new: Any) -> None:
        self._result, self.new = result, table_of(new, result.design.options.missing)
        self.rows = np.ones(len(self.new.index), dtype=bool)  # those that they share
        self._figures: dict[str, list[Any]] = {}
        with quiet_numerics():
            for fit in result.fits:
                scored = self._score(fit)
                self._figures[fit.name] = scored.figures(scored.rows)
                if fit.coded.comparable and scored.rows.any():
                    self.rows &= scored.rows
            # Keeping every model's misses would cost more than scoring a few again.
            for fit in result.fits:
                if fit.coded.comparable and self._figures[fit.name][0] > self.rows.sum():
                    self._figures[fit.name] = self._score(fit).figures(self.rows)

    @cached_property
    def table(self) -> pd.DataFrame:
        return tabulated(self._figures)

    def by_row(self, fit: "Fit") -> pd.DataFrame:
        """`actual` and `miss` on the shared rows, for a comparable fit or for `result.mean`."""
        with quiet_numerics():
            scored = self._score(fit)
        columns = {"actual": scored.actual, "miss": scored.misses}
        return pd.DataFrame(columns, self.new.index)[self.rows]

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
