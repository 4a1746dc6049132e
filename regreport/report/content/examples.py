"""Worked examples: a few cases, each with its prediction and range."""

import math
from typing import Any

import pandas as pd

from regreport.errors import RegreportError
from regreport.formula.expression import Expression
from regreport.frame.table import Table as Columns
from regreport.limits import MAX_EXAMPLES
from regreport.report.document import Block, Cell, Paragraph, Row, Table
from regreport.report.subject import Subject
from regreport.report.units import Unit
from regreport.result.inputs import table_of
from regreport.result.model import Model
from regreport.wording import UNDEFINED, between, clipped, code, digits_for


def predicted(subject: Subject, cases: Any) -> pd.DataFrame:
    assert subject.described is not None
    model, predictor = Model(subject.described, subject.result), subject.explanation.predictor
    table = table_of(cases, predictor.inputs.missing)
    if not 0 < (size := len(table.index)) <= MAX_EXAMPLES:
        raise RegreportError(
            f"`examples` has {size:,} rows, and a report shows from 1 to {MAX_EXAMPLES}. "
            "Choose a few cases, or use the model's `predict` for all."
        )
    names = filter(table.has, [*table.names, *predictor.structure.columns])
    columns = {name: table.read(name).reset_index(drop=True) for name in names}
    rows = pd.DataFrame(columns, index=range(size))
    if (weights := predictor.inputs.weights) and weights not in rows:
        rows[weights] = subject.described.solution.reduced.weight / subject.described.n
    runs = [rows]
    if any(factor.follows_order for factor in predictor.inputs.factors):
        when = list(predictor.structure.columns)
        if not (predictor.structure.calendar and {*when} <= {*rows}):
            fix = f"Give {code(when)}." if predictor.structure.calendar else "Pass `time` too."
            raise RegreportError(
                f'"{model.name}" has lags, so `examples` must be periods that follow the data. '
                + fix
            )
        if rows.duplicated(when).any():  # they are alternatives, and no path
            runs = [rows[at : at + 1] for at in range(size)]
    found = pd.concat(model.predict(run, "prediction", unseen="average") for run in runs)
    return found.set_axis(table.index)


def examples(subject: Subject, cases: Any) -> list[Block]:
    if not subject.described:
        return [Paragraph("No model is recommended, so no case is worked out.")]
    found, table = predicted(subject, cases), table_of(cases, subject.result.design.options.missing)
    is_unnamed = found.index.equals(pd.RangeIndex(len(found)))
    rows = []
    for at, (case, value, low, high, is_outside) in enumerate(found.itertuples()):
        name = f"Case {at + 1}" if is_unnamed else str(case)
        figures = _figures(value, low, high, is_outside, subject.names.outcome_unit)
        heading = Cell(name, detail=_inputs(subject, table, at))
        rows.append(Row([heading, *figures], "outside" if is_outside else ""))
    note = f'By "{subject.described.name}". {_promise(subject)}'
    if (weights := subject.result.design.options.weights) and not table.has(weights):
        note += " It is for a row of average weight."
    if found["outside"].any():
        note += (
            " A case outside the data has a value beyond or unlike any that was fitted, so "
            "neither figure can be trusted."
        )
    headers = ["Case", f"Predicted {subject.names.outcome}", "Likely range"]
    return [Table("Worked examples", headers, rows, note=note)]


def _promise(subject: Subject) -> str:
    assert subject.described is not None
    if subject.result.is_yes_or_no:
        return "The outcome is 0 or 1, so read a prediction as a chance, and ignore its range."
    flags = {flag.code for flag in subject.result.flags if flag.model == subject.described.name}
    if flags & {"heteroskedasticity", "non_normal_residuals"}:
        return (
            "Its errors are uneven or lopsided, so a range that holds about 19 cases in 20 "
            "overall is too wide for some and too narrow for others."
        )
    return "The range should hold 19 such cases in 20."


def _figures(value: float, low: float, high: float, is_outside: bool, unit: Unit) -> list[Cell]:
    """A case's prediction and its range."""
    mark = "outside the data" if is_outside else ""
    if math.isnan(value):
        return [Cell(UNDEFINED, detail=mark or "an input is missing"), Cell(UNDEFINED)]
    digits = digits_for(value, high - value)
    prediction = Cell(unit.rounded(value, digits), value, mark)
    if math.isnan(low):
        return [prediction, Cell(UNDEFINED)]
    ends = between(unit.rounded(low, digits), unit.rounded(high, digits))
    return [prediction, Cell(ends, interval=(low, high))]


def _inputs(subject: Subject, table: Columns, at: int) -> str:
    explanation, labels, parts = subject.explanation, subject.labels, []
    columns = (name for variable in explanation.variables for name in variable.measure.columns)
    predictor = explanation.predictor
    names = dict.fromkeys([*predictor.structure.columns, *columns, *predictor.inputs.kinds])
    for name in (n for n in names if table.has(n) and n not in predictor.response.columns):
        column, variable = table[name], explanation.by_name.get(name)
        value, factor = column.stored.iloc[at], Expression.of_column(name)
        if pd.isna(value):
            text = "missing"
        elif any(name in each.columns for each in labels.identifiers.factors):
            text = "[withheld]"
        elif column.is_time:
            text = str(value).removesuffix(" 00:00:00")
        elif variable and variable.is_column:
            text = subject.names.value(variable, value)
        elif column.is_number:
            text = labels.unit(factor).exact(value)
        else:
            text = labels.of_level(factor, value)
        parts.append(f"{labels.of(factor)}: {text}")
    return clipped("; ".join(parts), 300)
