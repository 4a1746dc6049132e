"""Whether a model kept its promise on new rows, and is still the one to use."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from regreport.arrays import Array
from regreport.frame.table import Table
from regreport.frame.timeline import Timeline
from regreport.result.evaluation import Evaluation
from regreport.result.naive import naive_misses
from regreport.result.record import Result
from regreport.scoring.fit import AVERAGE, Fit

FEWEST_ROWS = 8
_REPEATED = 0.2  # of the rows
_STRETCHES = 10  # of linked rows, whose losses are then nearly independent
_LEVEL = 0.025  # for each finding, one-sided
# Ratios of root mean squared misses that matter: to what was promised, and to a rival's.
_MATERIAL, _BROKEN, _AHEAD = 1.1, 1.5, 1.05


class Trial:
    """A finding must be beyond chance, and large enough to matter."""

    def __init__(self, result: Result, fits: Sequence[Fit], pick: Fit, new: Any) -> None:
        self._result, self.pick = result, pick
        self.fits = [
            fit for fit in dict.fromkeys([pick, *fits]) if fit.coded.comparable or fit is pick
        ]
        self._evaluation = Evaluation(replace(result, fits=self.fits), new, keeps_misses=True)
        self.table, self.given = self._evaluation.table, len(self._evaluation.rows)
        self.fits = [fit for fit in self.fits if self.table["n"][fit.name]]
        self.figures = self.table.loc[pick.name]

    @property
    def can_tell(self) -> bool:
        is_enough = self.figures["n"] >= FEWEST_ROWS and not self.already_fitted
        return bool(is_enough and self.pick.coded.comparable)

    @cached_property
    def already_fitted(self) -> int:
        """How many of the rows are no news, if more are than chance would repeat."""
        frame, table = self._result.sample, self._evaluation.new
        used = [name for factor in self.pick.coded.candidate.factors for name in factor.columns]
        names = list(filter(table.has, [*used, *self._result.design.structure.columns]))
        old = pd.Series(_fingerprints(frame.table, names)[frame.kept])
        new = pd.Series(_fingerprints(table, names))
        repeated, by_chance = int(new.isin(old).sum()), old.duplicated(keep=False).mean()
        return repeated if repeated > (by_chance + _REPEATED) * len(new) else 0

    @property
    def is_within_margin(self) -> bool:
        """Whether its misses are too near the promise to matter."""
        rmse, promised = self.figures["rmse"], self.figures["promised"]
        return bool(promised / _MATERIAL <= rmse <= promised * _MATERIAL)

    @property
    def is_broken(self) -> bool:
        """Whether its misses are so far above the promise that it is another model."""
        return self.drift > 0 and bool(self.figures["rmse"] > _BROKEN * self.figures["promised"])

    @cached_property
    def drift(self) -> int:
        """1 if its misses are larger than promised, -1 if smaller, and 0 if as promised."""
        promised, held_out = self.figures["promised"] ** 2, self.pick.held_out
        own_error = promised * held_out.loss_error / held_out.loss if held_out.loss else 0
        excess = self._losses(self.pick) - promised
        side = 1 if excess.mean() > 0 else -1
        is_clear = not self.is_within_margin and self._is_above_zero(side * excess, own_error)
        return side if is_clear else 0

    @cached_property
    def is_biased(self) -> bool:
        bias = self.figures["bias"]
        is_material = abs(bias) > self.figures["rmse"] * math.sqrt(1 - _MATERIAL**-2)
        return bool(is_material and self._is_above_zero(np.sign(bias) * self.misses(self.pick)))

    @cached_property
    def better(self) -> Fit | None:
        """The sound rival that does best, if that is clearly better."""
        rivals = [f for f in self.fits if f is not self.pick and f in self._result.ranking.eligible]
        rival = min(rivals, key=lambda fit: self.table["rmse"][fit.name], default=None)
        return rival if rival and self._beats(self._losses(rival), len(rivals)) else None

    @cached_property
    def naive(self) -> tuple[str, float] | None:
        """After forward validation, the naive forecast that does best here, and its error."""
        errors = {name: math.sqrt(losses.mean()) for name, losses in self._naive_losses.items()}
        return min(errors.items(), key=lambda each: each[1], default=None)

    @cached_property
    def lost_to(self) -> str | None:
        """The average, if that does as well, or a naive forecast that does clearly better."""
        if self._losses(self.pick).mean() >= self._losses(self._result.mean).mean():
            return AVERAGE
        if self.naive and self._beats(self._naive_losses[self.naive[0]], len(self._naive_losses)):
            return f'"{self.naive[0]}"'
        return None

    @property
    def stands(self) -> bool | None:
        return not (self.better or self.lost_to or self.is_broken) if self.can_tell else None

    def misses(self, fit: Fit) -> Array:
        return self._evaluation.scored(fit).misses[self._rows]

    def loss_error(self, fit: Fit) -> float:
        """The standard error of its mean squared miss."""
        return self._error(self._losses(fit))[0]

    @cached_property
    def _rows(self) -> Array:
        """Those that are scored, in such an order that linked ones stand together."""
        structure, table = self._result.design.structure, self._evaluation.new
        rows = np.flatnonzero(self._evaluation.rows)
        if not (structure and all(map(table.has, structure.columns))):
            return rows
        timeline = Timeline(table, structure)
        times = structure.calendar.instants(table) if structure.calendar else timeline.periods
        keys = [times[rows], timeline.entities[rows]]  # the last is the most significant
        return rows[np.lexsort(keys[::-1] if self._result.method.horizon else keys)]

    @cached_property
    def _naive_losses(self) -> dict[str, Array]:
        """A row that has no time, and so no naive forecast, counts as the model's own."""
        actual = self._evaluation.scored(self._result.mean).actual
        own, losses = self._losses(self.pick), {}
        for name, misses in naive_misses(self._result, self._evaluation.new, actual).items():
            losses[name] = np.where(np.isnan(misses[self._rows]), own, misses[self._rows] ** 2)
        return losses

    def _losses(self, fit: Fit) -> Array:
        return self.misses(fit) ** 2

    def _beats(self, losses: Array, tried: int) -> bool:
        own = self._losses(self.pick)
        is_material = own.mean() > _AHEAD**2 * losses.mean()
        return is_material and self._is_above_zero(own - losses, tried=tried)

    def _is_above_zero(self, values: Array, other_error: float = 0, tried: int = 1) -> bool:
        """Of their mean."""
        error, df = self._error(values)
        margin = stdtrit(df, 1 - _LEVEL / tried) * math.hypot(error, other_error)
        return bool(values.mean() > margin)

    def _error(self, values: Array) -> tuple[float, int]:
        """Of their mean, with its degrees of freedom."""
        if self._result.design.structure and len(values) > _STRETCHES:
            values = np.array([each.mean() for each in np.array_split(values, _STRETCHES)])
        df = len(values) - 1
        return (float(values.std() / math.sqrt(df)) if df else math.nan), df


def _fingerprints(table: Table, names: Sequence[str]) -> Array:
    """The same for rows with the same values, however those are stored."""
    prints = np.zeros(len(table.index), dtype=np.uint64)
    for column in (table[name] for name in names):
        if column.is_quantity:
            own = pd.util.hash_array(column.numbers)
        else:
            codes, levels = column.factorized
            own = pd.util.hash_array(np.array([*map(str, levels), ""], dtype=object))[codes]
        prints = pd.util.hash_array(prints ^ own)
    return prints
