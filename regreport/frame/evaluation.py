"""Evaluating an expression on a frame, and noting the rows on which it has no value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.errors import FormulaError
from regreport.formula.expression import Expression
from regreport.formula.guards import guarded
from regreport.formula.transforms import NeedsAllRowsError, Seen, StatefulTransform, tensor_product
from regreport.frame.columns import Column, Form, refuse_magnitude
from regreport.frame.disguised_text import refuse_disguised_text
from regreport.frame.lags import NO_EARLIER, NO_LATER, REASONS, Lags
from regreport.frame.structure import Structure
from regreport.frame.table import Table
from regreport.frame.timeline import Timeline
from regreport.frame.values import Values, as_values

# What an expression learned from the fitted rows, by the source of the part that learned it:
# a statistic, a transform's state, or the levels of a categorical column.
Learned = dict[str, Any]

NEEDS_ALL_ROWS = (
    "has `{}`, which depends on other rows, and a Dask partition cannot see them. Make it a "
    "column first. `center`, `standardize` and splines with given `knots` do work."
)


class Cause(NamedTuple):
    """Why a row cannot be used."""

    subject: str
    reason: str

    @property
    def predicate(self) -> str:
        return self.reason if self.reason in REASONS else f"is {self.reason}"

    @property
    def is_inherent(self) -> bool:
        """Whether the row is the price of a lag, and would be lost from perfect data too."""
        return self.reason in (NO_EARLIER, NO_LATER)

    def __str__(self) -> str:
        return f"{self.subject} {self.predicate}"


class Reach(IntEnum):
    """Where a row's value comes from, apart from what was learned."""

    OWN_ROW = 0
    UNKNOWN = 1
    OTHER_ROWS = 2


@dataclass(frozen=True)
class Evaluated:
    values: Values
    gaps: dict[Cause, Array]
    learned: Learned = field(default_factory=dict)
    reach: Reach = Reach.OWN_ROW
    # By column, the new rows with a level that the fit never saw. Another level stood in for it.
    unseen: dict[str, Array] = field(default_factory=dict)


def evaluate(
    expression: Expression,
    columns: Table,
    learned: Learned | None = None,
    learning_rows: Array | None = None,
    *,
    only_listen: bool = False,
    timeline: Timeline | None = None,
    is_new: bool = False,
) -> Evaluated:
    """Evaluate on all rows, so that a lag never jumps over a dropped row.

    With `only_listen`, transforms note what they see and change nothing, and so cannot fail.
    """
    inputs = [columns[name] for name in expression.columns]
    is_label = expression.is_category or (expression.is_column and not inputs[0].is_quantity)
    if is_label and not is_new:
        inputs[0].refuse_identifier(expression.columns[0])
    gaps = input_gaps(expression, columns)
    if expression.is_column:
        return Evaluated(as_values(inputs[0], inputs), gaps)
    rows = slice(None) if learning_rows is None else learning_rows
    timeline = timeline or Timeline(columns, Structure())
    run = _Run(expression, inputs, dict(learned or {}), rows, only_listen, timeline, is_new)
    values = run.values()
    undefined = values.gaps() | run.unknown
    if learning_rows is not None:  # the others are lost already, and may lie beyond a spline
        undefined &= learning_rows
    for lost in gaps.values():
        undefined &= ~lost
    if expression.follows_order:
        for reason, lost in run.lags.blame(undefined).items():
            gaps[Cause(expression.label, reason)] = lost
            undefined &= ~lost
    if undefined.any():
        gaps[Cause(expression.label, "undefined or infinite")] = undefined
    return Evaluated(values, gaps, run.learned, run.reach, run.unseen)


def input_gaps(expression: Expression, columns: Mapping[str, Column]) -> dict[Cause, Array]:
    return {
        Cause(name, reason): rows
        for name in expression.required
        for reason, rows in columns[name].gaps.items()
    }


@dataclass
class _Run:
    """One evaluation. The instrumented code calls back to the public methods after `values`."""

    expression: Expression
    inputs: list[Column]
    learned: Learned
    rows: Array | slice
    only_listen: bool
    timeline: Timeline
    is_new: bool
    unseen: dict[str, Array] = field(default_factory=dict)

    def values(self) -> Values:
        """`day.dt.month` wants dates and `day ** 2` numbers, so each form is tried in turn."""
        errors = []
        for form in ("usual", "stored", "numbers"):
            if form == "usual" or any(column.differs_as(form) for column in self.inputs):
                try:
                    with np.errstate(all="ignore"):
                        return as_values(self._execute(form), self.inputs, is_new=self.is_new)
                except FormulaError:
                    raise
                except NeedsAllRowsError:
                    raise FormulaError(NEEDS_ALL_ROWS.format(self.expression.label)) from None
                except Exception as error:  # noqa: BLE001 (the analyst's code may raise anything)
                    errors.append(error)
        raise self._explain(errors[0]) from errors[0]

    def _execute(self, form: Form) -> Any:
        program, self.index = self.expression.program, self.inputs[0].stored.index
        self.unknown = np.zeros(len(self.index), dtype=bool)
        self.reach = Reach.UNKNOWN if program.is_opaque else Reach.OWN_ROW
        if self.expression.follows_order:
            gaps = [rows for column in self.inputs for rows in column.gaps.values()]
            self.lags = Lags(self.expression, self.timeline, np.any([self.unknown, *gaps], axis=0))
        names = {**self.expression.constants, "_run": self, "_guarded": guarded}
        for at, column in enumerate(self.inputs):
            names[f"_stored{at}"] = column
            if (name := f"_column{at}") in program.names:
                operand = column.operand(form, gaps_matter=at not in program.required)
                names[name] = self._with_fitted_levels(at, operand)
        return eval(program.code, names)

    def _with_fitted_levels(self, at: int, operand: pd.Series) -> pd.Series:
        """`g.cat.codes` and `g > "b"` rest on the levels, which new rows need not bring along."""
        if (fitted := self.learned.get(name := f"_column{at}")) is None:
            if isinstance(dtype := operand.dtype, pd.CategoricalDtype):
                self.learned[name] = {
                    "categories": list(dtype.categories),
                    "ordered": dtype.ordered,
                }
            return operand
        operand = operand.astype(object)
        if (unseen := (operand.notna() & ~operand.isin(fitted["categories"])).to_numpy()).any():
            self.unseen[self.expression.columns[at]] = unseen
            operand = operand.mask(unseen, fitted["categories"][0])
        return operand.astype(pd.CategoricalDtype(**fitted))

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

    def integers(self, value: Any, *sources: Column) -> Any:
        """Whole numbers from integer columns may be about to become text: 2020, not 2020.0."""
        is_floats = isinstance(value, pd.Series) and value.dtype == float
        if not (is_floats and all(column.kind == "integer" for column in sources)):
            return value
        is_whole = (value % 1 == 0) & (value.abs() < 2**63)
        whole = value.where(is_whole, 0).astype("int64")
        if is_whole.all():
            return whole
        return pd.Series(np.where(is_whole, whole.astype(object), value), value.index, object)

    def bits(self, value: Any) -> Any:
        """pandas would take & and | of Python's own integers for `and` and `or`."""
        is_objects = isinstance(value, pd.Series) and value.dtype == object
        return value.astype("Int64") if is_objects and Column.settle(value).is_number else value

    def lagged(self, function: Callable[..., Any], /, values: Any, *args: Any, **named: Any) -> Any:
        """Apply `lag` or `diff` along the timeline."""
        return function(values, *args, **named, shift=self.lags.shift).set_axis(self.index)

    def in_order(self, receiver: Any, method: str) -> Any:
        self.lags.check(receiver, method)
        return receiver

    def recall(self, key: str, compute: Callable[[], Any], is_across_rows: bool) -> Any:
        """Keep a statistic such as `x.mean()`, so that new rows meet the same one."""
        if key in self.learned:
            return self.learned[key]
        before, value = self.reach, compute()
        if pd.api.types.is_scalar(value):
            self.learned[key], self.reach = value, before
        else:
            self.reach = max(self.reach, Reach.OTHER_ROWS if is_across_rows else Reach.UNKNOWN)
        return value

    def transform(
        self, key: str, transform: StatefulTransform, /, x: Any, *args: Any, **settings: Any
    ) -> Any:
        """Apply a transform such as `center` with what it learned, or let it learn now."""
        data, x = x, _numbers(x)
        if transform.crosses:
            x, args = tensor_product(x, *map(_numbers, args)), ()
        if (state := self.learned.get(key)) is None:
            fitted = x[self.rows]
            state = Seen.of(fitted[np.isfinite(np.atleast_2d(fitted.T)).all(axis=0)])
        if self.only_listen:
            self.learned[key] = Seen(state.spreads)
            return pd.Series(x, self.index) if x.ndim == 1 else x
        if isinstance(state, Seen):
            size = max(max(-spread.low, spread.high, 0) for spread in state.spreads)
            refuse_magnitude(f"the input of `{self.expression.label}`", size)
            state = self.learned[key] = transform.learn(state, *args, **settings)
        result = transform.apply(x, **state)
        if result.ndim == 1:
            return pd.Series(result, self.index)
        if isinstance(data, pd.DataFrame) and result.shape == data.shape:
            result = pd.DataFrame(result, columns=data.columns)
        return result.set_axis(self.index) if isinstance(result, pd.DataFrame) else result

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


def _numbers(data: Any) -> Array:
    """One column, or rows by columns."""
    return np.asarray(data, float) if np.ndim(data) == 2 else Column.settle(pd.Series(data)).numbers
