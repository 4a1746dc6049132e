"""Evaluating an expression on a frame, and noting the rows on which it has no value."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.errors import FormulaError
from regreport.formula.expression import Expression
from regreport.formula.instrumenting import compiled
from regreport.formula.transforms import StatefulTransform, TransformState
from regreport.frame.columns import Column, refuse_disguised_text
from regreport.frame.values import Values, as_values
from regreport.sums import Spread

# What an expression learned from the fitted rows, by the source of the call that learned it.
Learned = dict[str, Any]


class Cause(NamedTuple):
    """Why a row cannot be used."""

    subject: str
    reason: str

    def __str__(self) -> str:
        return f"{self.subject} is {self.reason}"


@dataclass(frozen=True)
class Evaluated:
    values: Values
    gaps: dict[Cause, Array]
    learned: Learned = field(default_factory=dict)


def evaluate(
    expression: Expression,
    columns: Mapping[str, Column],
    learned: Learned | None = None,
    learning_rows: Array | None = None,
) -> Evaluated:
    """Evaluate on all rows, in the frame's order, so that a lag never jumps over a dropped row."""
    inputs = [columns[name] for name in expression.columns]
    if expression.is_category or (expression.is_column and not inputs[0].is_quantity):
        inputs[0].refuse_identifier(expression.columns[0])
    gaps = input_gaps(expression, columns)
    if expression.is_column:
        return Evaluated(as_values(inputs[0], inputs), gaps)
    run = _Run(
        expression,
        inputs,
        dict(learned or {}),
        slice(None) if learning_rows is None else learning_rows,
    )
    values = run.values()
    undefined = values.gaps() | run.unknown
    if learning_rows is not None:  # the others are lost already, and may lie beyond a spline
        undefined &= learning_rows
    for rows in gaps.values():
        undefined &= ~rows
    if undefined.any():
        gaps[Cause(expression.label, "undefined or infinite")] = undefined
    return Evaluated(values, gaps, run.learned)


def required_columns(expression: Expression) -> list[str]:
    """The columns in which a gap costs its row."""
    return [expression.columns[at] for at in compiled(expression.code).required]


def input_gaps(expression: Expression, columns: Mapping[str, Column]) -> dict[Cause, Array]:
    return {
        Cause(name, reason): rows
        for name in required_columns(expression)
        for reason, rows in columns[name].gaps.items()
    }


class _Run:
    """One evaluation. The instrumented code calls back to its public methods."""

    def __init__(
        self, expression: Expression, inputs: list[Column], learned: Learned, rows: Array | slice
    ) -> None:
        self.expression, self.inputs, self.learned, self.rows = expression, inputs, learned, rows
        self.index = inputs[0].stored.index
        self.unknown = np.zeros(len(self.index), dtype=bool)

    def values(self) -> Values:
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                return as_values(self._result(), self.inputs)
        except FormulaError:
            raise
        except Exception as error:  # the analyst's own code may raise anything
            raise self._explain(error) from error

    def _result(self) -> Any:
        try:
            return self._execute(as_days=False)
        except TypeError:
            if not any(column.is_time for column in self.inputs):
                raise
            return self._execute(as_days=True)  # `day.dt.month` wants dates, `day ** 2` numbers

    def _execute(self, *, as_days: bool) -> Any:
        program = compiled(self.expression.code)
        names = {**self.expression.constants, "_run": self}
        for at, column in enumerate(self.inputs):
            names[f"_stored{at}"] = column
            if f"_column{at}" in program.names:
                gaps_matter = at not in program.required
                names[f"_column{at}"] = column.operand(as_days=as_days, gaps_matter=gaps_matter)
        return eval(program.code, names)

    def watch(self, value: Any) -> Any:
        """Note the gaps in a value before a comparison turns them into False."""
        if getattr(value, "shape", None) == self.unknown.shape:
            self.unknown |= np.asarray(pd.isna(value))
        return value

    def complete(self, value: Any) -> Any:
        """Inside a lag or a group, a gap that a comparison made False could not be traced."""
        if getattr(value, "shape", None) == self.unknown.shape and np.any(pd.isna(value)):
            raise FormulaError(
                f"has `{self.expression.label}`, in which a comparison would count missing values "
                "as false. Compare last, as in `I(lag(x) > 5)`, or fill the gaps with `fillna`."
            )
        return value

    def exact(self, column: Column, operand: pd.Series) -> pd.Series:
        """An integer that is about to become text must not read 2020.0."""
        return column.stored.astype("Int64") if column.kind == "integer" else operand

    def recall(self, key: str, compute: Callable[[], Any]) -> Any:
        """Keep a statistic such as `x.mean()`, so that new rows meet the same one."""
        if key in self.learned:
            return self.learned[key]
        value = compute()
        if pd.api.types.is_scalar(value):
            self.learned[key] = value
        return value

    def bind(self, key: str, function: Any) -> Any:
        """Give a transform such as `center` what it learned, or let it learn now."""
        if not isinstance(function, StatefulTransform):
            return function

        def transform(data: Any, *args: Any, **settings: Any) -> Any:
            x = Column.settle(pd.Series(data)).numbers
            if (name := f"lesson of {key}") not in self.learned:
                seen = x[self.rows][np.isfinite(x[self.rows])]
                self.learned[name] = TransformState(Spread.of(seen), seen)
            result = function.apply(self.learned[name], x, *args, **settings)
            return pd.Series(result, index=self.index) if result.ndim == 1 else result

        return transform

    def _explain(self, error: Exception) -> FormulaError:
        texts = []
        for name, column in zip(self.expression.columns, self.inputs, strict=True):
            if column.kind == "text":
                refuse_disguised_text(name, column.factorized[1])
                texts.append(f" Note that `{name}` holds text.")
        detail = (str(error).strip().splitlines() or [type(error).__name__])[0][:160].rstrip(".")
        return FormulaError(
            f"has `{self.expression.label}`, which cannot be computed ({detail}). "
            f"Check its arguments and the types of its columns.{''.join(texts)}"
        )
