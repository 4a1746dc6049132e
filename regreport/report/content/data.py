"""The whole result as plain data, for programs to read."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from regreport.formula.parsing import term_label
from regreport.judging.focus import Focus
from regreport.report.content.examples import predicted
from regreport.report.content.method import basis, method
from regreport.report.content.new_rows import findings
from regreport.report.content.verdict import reported
from regreport.report.subject import Subject
from regreport.result import tables
from regreport.result.explaining.tables import effects_table, importance_table

SCHEMA_VERSION = 1
_SETTINGS = "validation", "cov_type", "time", "entity", "horizon", "reasons"


def data(subject: Subject, title: str, notes: list[str], cases: Any) -> dict[str, Any]:
    result, labels = subject.result, subject.labels

    def coefficients(*, standardized: bool) -> Any:
        table = tables.coefficients(result, standardized=standardized)
        terms = [labels.identifiers.shown(term) for term in table["term"].tolist()]
        return _records(table.assign(term=terms))

    best = result.ranking.best
    return {
        "schema_version": SCHEMA_VERSION,
        "title": title,
        "notes": notes,
        "verdict": str(reported(subject)),
        "best": best.name if best else None,
        "expected_error": result.outlook.model.rmse if best else None,
        "focus": [row for focus in result.focus for row in _estimates(focus)],
        **_description(subject, cases),
        "test": _test(subject),
        "rows": {"given": result.design.summary.rows, "used": result.design.summary.n},
        "table": _records(tables.leaderboard(result).reset_index()),
        "flags": _records(tables.flags(result)),
        "coefficients": coefficients(standardized=False),
        "standardized_coefficients": coefficients(standardized=True),
        "checks": _records(tables.checks(result).reset_index()),
        "nested_tests": _records(tables.nested_tests(result)),
        "diagnostics": _records(tables.diagnostics(result)),
        "dropped": _records(tables.dropped(result)),
        "settings": {name: getattr(result.method, name) for name in _SETTINGS},
        "method": {"Summary": basis(result), **method(result)},
    }


def _description(subject: Subject, cases: Any) -> dict[str, Any]:
    if not subject.described:
        return {"described": None, "effects": [], "importance": [], "examples": []}
    explanation, effects = subject.explanation, effects_table(subject.explanation)
    private = [each.name for each in explanation.variables if subject.names.is_private(each)]
    rows = _records(effects[~effects["input"].str.removesuffix(" (now)").isin(private)])
    worked = pd.DataFrame() if cases is None else predicted(subject, cases)
    return {
        "described": subject.described.name,
        "effects": [{key: _plain(value) for key, value in row.items()} for row in rows],
        "importance": _records(importance_table(explanation)),
        "examples": _records(worked.assign(case=list(map(str, worked.index)))),
    }


def _test(subject: Subject) -> dict[str, Any] | None:
    if not (trial := subject.trial):
        return None
    return {
        "model": trial.pick.name,
        "stands": trial.stands,
        "findings": findings(subject, trial),
        "table": [*_records(trial.table.reset_index())],
    }


def _plain(value: Any) -> Any:
    """A level may be of any type."""
    return value if isinstance(value, float | int | None) else str(value)


def _estimates(focus: Focus) -> Any:
    """Estimates compare only within a `group`. Models that give none say why."""
    rows: list[tuple[object, ...]] = [
        (each.model, "estimated", group, each.value, each.low, each.high)
        for group, track in enumerate(focus.tracks, 1)
        for each in track.estimates
    ]
    for why, models in focus.omitted.items():
        rows += [(model, why, None, None, None, None) for model in models]
    columns = ["term", "model", "status", "group", "estimate", "conf_low", "conf_high"]
    named = [(term_label(focus.term), *row) for row in rows]
    return _records(pd.DataFrame(named, columns=columns, dtype=object))


def _records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Made as they are written, since a table may have millions."""
    names, columns = table.columns.tolist(), [_cells(column) for _, column in table.items()]
    yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def _cells(column: pd.Series) -> list[Any]:
    """As Python's own types. JSON has no NaN or infinity, so both become null."""
    defined = column.notna() & ~column.isin([np.inf, -np.inf])
    cells: list[Any] = column.astype(object).where(defined, None).tolist()
    if column.dtype == object:
        return [cell.item() if isinstance(cell, np.number | np.bool_) else cell for cell in cells]
    return cells
