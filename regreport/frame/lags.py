"""Looking along the rows in one evaluation, and noting why a row is left without a value."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.formula.expression import Expression
from regreport.formula.syntax import in_expression
from regreport.frame.timeline import Timeline

# Why a row is lost. The first two are the price of any lag, and no fault of the data.
NO_EARLIER, NO_LATER = "has no earlier period", "has no later period"
ABSENT_PERIOD, ABSENT_VALUE = "needs a period that is missing", "needs a value that is missing"
REASONS = (NO_EARLIER, NO_LATER, ABSENT_PERIOD, ABSENT_VALUE)
_SPELLINGS = {"diff": "diff({0})", "pct_change": "I({0} / lag({0}) - 1)"}


class Lags:
    def __init__(self, expression: Expression, timeline: Timeline, gaps: Array) -> None:
        """`gaps` are the rows in which an input is missing."""
        self._expression, self._timeline, self._gaps = expression, timeline, gaps
        self._lost = {reason: np.zeros_like(gaps) for reason in REASONS}
        self._lost[ABSENT_VALUE] |= gaps
        self._groups: Array | None = None

    def shift(self, values: pd.Series | pd.DataFrame, periods: Any) -> Any:
        """Each row's value so many periods before."""
        if not isinstance(periods, Real) or periods % 1:
            raise ValueError("its periods are not a whole number")
        if len(values) != len(self._gaps):
            raise ValueError("it does not give one value for each row")
        frame, back = pd.DataFrame(values), int(float(periods))
        self._timeline.require_one_value(self._expression.label, frame)
        sources, is_empty = self._timeline.earlier(back), frame.isna().any(axis=1).to_numpy()
        for rows in self._lost.values():  # what an inner lag lacked, this one lacks too
            rows |= np.append(rows & is_empty, False)[sources]
        is_edge = self._timeline.is_edge(back)
        self._lost[NO_EARLIER if back > 0 else NO_LATER] |= is_edge
        self._lost[ABSENT_PERIOD] |= (sources < 0) & ~is_edge
        return values.reset_index(drop=True).reindex(sources).set_axis(values.index)

    def check(self, receiver: Any, method: str) -> None:
        """Refuse one of pandas' methods on this column or these groups, if it would go astray."""
        if hasattr(receiver, "ngroup"):
            groups = receiver.ngroup().to_numpy(float)
        else:
            groups = np.zeros(len(receiver)) if np.ndim(receiver) else np.zeros(0)
        if len(groups) == len(self._gaps):
            x = in_expression(self._expression.columns[0])
            spelling = _SPELLINGS.get(method, "lag({0})").format(x)
            self._timeline.require_order(self._expression.label, groups, spelling)
            self._groups = groups

    def blame(self, undefined: Array) -> dict[str, Array]:
        """Those of the rows without a value that are owed to looking along the rows, by reason."""
        lost = self._lost if self._groups is None else self._lost_to_pandas(undefined)
        blamed, rest = {}, undefined.copy()
        for reason, rows in lost.items():
            blamed[reason] = rest & rows
            rest &= ~rows
        return {reason: rows for reason, rows in blamed.items() if rows.any()}

    def _lost_to_pandas(self, undefined: Array) -> dict[str, Array]:
        """Its methods do not say how far they reach: an unbroken run at either end is theirs."""
        lost, clean = dict(self._lost), pd.Series(undefined & ~self._gaps)
        for reason, way in (NO_EARLIER, 1), (NO_LATER, -1):
            run = clean[::way].groupby(pd.Series(self._groups)).cummin().sort_index()
            lost[reason] = lost[reason] | (run == 1).to_numpy()
        lost[ABSENT_VALUE] = lost[ABSENT_VALUE] | self._gaps.any()
        return lost
