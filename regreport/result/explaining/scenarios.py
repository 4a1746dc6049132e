"""What becomes of a model's mean row when some inputs are given one value on every row."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.design.coding import Coding, Subterm, products
from regreport.execution.blocks import Part, block_rows
from regreport.formula.expression import Expression
from regreport.formula.usage import numbers_in
from regreport.frame.columns import Column
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.table import Table
from regreport.result.explaining.variables import Variable
from regreport.result.predictor import Predictor

Settings = Mapping[Variable, Sequence[Any] | Array]  # a value for each scenario; times are in days
_SHORTEST_PAST = 200  # rows
_MILLISECONDS_A_DAY = 86_400_000


class Scenarios:
    """A prediction is linear in the row, so the mean prediction is that of the mean row.

    A factor that is the same on every row comes out of the mean, so few of them need the rows.
    """

    def __init__(
        self,
        predictor: Predictor,
        model_frame: ModelFrame,
        definitions: Mapping[Expression, Expression],
    ) -> None:
        self._predictor, self._frame, self._definitions = predictor, model_frame, definitions
        self._learned = {f: info.learned for f, info in predictor.inputs.factors.items()}
        # Of products of codings. The fit has those of its own columns, unless it was weighted.
        self._means: dict[tuple[Coding, ...], Array] = {(): np.ones(1)}
        self._users: defaultdict[Expression, list[Subterm]] = defaultdict(list)
        for subterm, place in predictor.matrix.places.items():
            for coding in subterm.codings:
                self._users[coding.factor].append(subterm)
            if subterm.codings and not predictor.inputs.weights:
                self._means[subterm.codings] = predictor.column_means[place]

    def moves(
        self, settings: Settings, rows: Array | None = None, *, briefly: bool = False
    ) -> Array:
        """Scenarios by the predictor's columns: how far each moves the mean row.

        `rows` stand for all, where a factor has to be worked out again on each. `briefly` sets the
        values for one period only, in a series that otherwise has those of the first scenario.
        """
        evaluated = list(filter(self._needs_evaluation, settings))
        cases = pd.DataFrame({v.name: self._as_column(v, settings[v]) for v in evaluated})
        # A factor is set directly, or worked out from the cases, or is mixed: has free inputs too.
        direct = {f: v for v in settings if v not in evaluated for f in v.factors}
        by_column = {f for variable in evaluated for f in variable.factors}
        mixed = {f for f in by_column if not set(self._meant(f).columns) <= set(cases)}
        matrix, count = self._predictor.matrix, len(next(iter(settings.values())))
        moves = np.zeros((count, matrix.width))
        for subterm in {s for factor in (*direct, *by_column) for s in self._users[factor]}:
            fixed, rest = {}, []
            for coding in subterm.codings:
                if variable := direct.get(coding.factor):
                    fixed[coding] = self._as_on_like_rows(coding, variable, settings[variable])
                elif coding.factor in by_column - mixed:
                    fixed[coding] = self._on_cases(coding, cases, briefly)
                else:
                    rest.append(coding)
            if any(coding.factor in mixed for coding in rest):
                means = self._means_anew(rest, mixed, cases, rows)
            else:
                means = self._mean(tuple(rest))[None]
            woven = _woven(subterm, fixed, means)
            moves[:, matrix.places[subterm]] = woven - self._mean(subterm.codings)
        return moves

    def _needs_evaluation(self, variable: Variable) -> bool:
        """Whether it is a column, but not just a number that enters the terms as it is."""
        if not variable.is_column:
            return False
        is_bare = variable.factors == (variable.measure,) and not variable.category
        return not (is_bare and self._frame.table[variable.name].is_number)

    def _as_column(self, variable: Variable, values: Sequence[Any] | Array) -> pd.Series:
        return as_stored(values, self._frame.table[variable.name], bool(variable.category))

    def _on_cases(self, coding: Coding, cases: pd.DataFrame, briefly: bool) -> Array:
        """Columns by scenarios."""
        if not coding.factor.follows_order:
            return self._evaluated(coding, Table(cases))
        # A lag needs a series around its row.
        longest = min(4 * max(numbers_in(coding.factor), default=0), len(self._frame.table.index))
        reach, found = max(int(longest), _SHORTEST_PAST), []
        for at in range(len(cases)):
            around = [0 if briefly else at] * reach
            series = cases.take([*around, at, *around]).reset_index(drop=True)
            found.append(self._evaluated(coding, Table(series))[:, reach])
        return np.column_stack(found)

    def _as_on_like_rows(
        self, coding: Coding, variable: Variable, values: Sequence[Any] | Array
    ) -> Array:
        if coding.factor == variable.category and coding.places:
            return coding.of_codes(np.array([coding.places[level] for level in values]))
        if coding.factor == variable.measure:
            return np.array([values], dtype=float)
        return coding.columns(self._frame, variable.rows_like(values, self._frame))

    def _means_anew(
        self,
        codings: Sequence[Coding],
        mixed: Collection[Expression],
        cases: pd.DataFrame,
        rows: Array | None,
    ) -> Array:
        """Scenarios by the columns of the codings' product. `mixed` ones have free inputs too."""
        rows = self._frame.kept if rows is None else rows
        names = {name for factor in mixed for name in self._meant(factor).columns}
        table = self._frame.table.take(rows, names)
        free = {c: c.columns(self._frame, rows) for c in codings if c.factor not in mixed}
        means = []
        for at in range(len(cases)):
            for name, values in cases.items():
                repeated = values.take(np.full(len(rows), at)).set_axis(table.index)
                table[name] = Column.settle(repeated)
            columns = [free[c] if c in free else self._evaluated(c, table) for c in codings]
            means.append(products(columns).mean(axis=1))
        return np.array(means)

    def _evaluated(self, coding: Coding, table: Table) -> Array:
        """Columns by the table's rows, with NaN where the factor has no value that was fitted."""
        factor, every = self._meant(coding.factor), slice(None)
        frame = ModelFrame(table, Recipe((factor,), learned=self._learned))
        if frame.faults or not len(frame.kept):
            return np.full((len(coding.suffixes), len(table.index)), np.nan)
        undefined = frame.values(factor).gaps()
        if coding.places:
            undefined = undefined | (frame.codes(factor, coding.places, every) < 0)
        return np.where(undefined, np.nan, replace(coding, factor=factor).columns(frame, every))

    def _meant(self, factor: Expression) -> Expression:
        return self._definitions.get(factor, factor)

    def _mean(self, codings: tuple[Coding, ...]) -> Array:
        if codings not in self._means:
            subterm, frame = Subterm(codings), self._frame
            blocks = Part(frame).blocks(block_rows(subterm.width), ())
            sums = [np.sum(subterm.columns(frame, block.rows), axis=1) for block in blocks]
            self._means[codings] = np.sum(sums, axis=0) / len(frame.kept)
        return self._means[codings]


def as_stored(values: Sequence[Any] | Array, column: Column, are_levels: bool) -> pd.Series:
    """Levels, or amounts with times in days, as that column would hold them."""
    if are_levels:
        return pd.Series(values, dtype=column.stored.dtype)
    amounts = pd.Series(values, dtype=float)
    if not column.is_time:
        return amounts
    times = (amounts * _MILLISECONDS_A_DAY).round().astype("timedelta64[ms]")
    if column.kind == "duration":
        return times
    zone = getattr(column.stored.dtype, "tz", None)
    dates = pd.Timestamp(0, tz=zone and "UTC").as_unit("ms") + times
    return dates.dt.tz_convert(zone) if zone else dates


def _woven(subterm: Subterm, fixed: Mapping[Coding, Array], means: Array) -> Array:
    """Scenarios by the subterm's columns, from its fixed codings and the mean of all the others."""
    codings = subterm.codings[::-1]  # the first varies fastest
    woven = means.reshape(len(means), *(1 if c in fixed else len(c.suffixes) for c in codings))
    for coding, columns in fixed.items():
        shape = [len(columns) if each is coding else 1 for each in codings]
        woven = woven * columns.T.reshape(-1, *shape)
    return woven.reshape(len(woven), -1)
