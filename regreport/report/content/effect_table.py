"""Every input's share and effects, as tables."""

import math
from collections.abc import Iterator
from itertools import islice

from regreport.report.document import Cell, Fold, Folds, Row, Table, numeric
from regreport.report.subject import Subject
from regreport.result.explaining.explanation import Effect
from regreport.result.explaining.variables import Variable
from regreport.wording import UNDEFINED, between, score

_MOST_ROWS = 200


def effect_tables(subject: Subject) -> Folds:
    names, importance = subject.names, subject.explanation.importance
    rows = list(islice(_rows(subject), _MOST_ROWS + 1))
    note = "Each difference is shown with its 95% interval."
    if len(rows) > _MOST_ROWS:
        note += " The rest are in the JSON result."
    headers = ["Input", "Change", f"Difference in {names.outcome}"]
    if any(row.cells[-1].text for row in rows):
        headers, note = [*headers, "Rows"], f"{note} Rows are those of the level."
    rows = [Row(row.cells[: len(headers)]) for row in rows]
    shares = [
        Row([Cell(names.of_share(name)), numeric(share, score)])
        for name, share in islice(importance.items(), _MOST_ROWS)
    ]
    meaning = "What each input adds to R², averaged over the orders in which they could enter."
    tables = [
        Table("Every effect", headers, rows[:_MOST_ROWS], 2, note),
        Table("Shares of R²", ["Input", "Share of R²"], shares, note=meaning),
    ]
    return Folds("Every effect and share", [Fold(t.title, [t]) for t in tables if t.rows])


def _rows(subject: Subject) -> Iterator[Row]:
    explanation, names = subject.explanation, subject.names

    def row(name: str, change: str, effect: Effect, rows: int | None = None) -> Row:
        size = numeric(rows) if rows else Cell("")
        return Row([Cell(name), Cell(change), _difference(subject, effect), size])

    def change(variable: Variable, effect: Effect) -> str:
        return " to ".join(names.value(variable, value) for value in effect[:2])

    for variable in filter(subject.is_shown, explanation.variables):
        name, levels = names.of(variable), explanation.levels(variable) if variable.category else {}
        now = None if names.is_past(variable) else explanation.now(variable)
        if now:
            yield row(name, f"{change(variable, now)}, now", now)
        for effect in explanation.effects(variable):
            text = change(variable, effect) + ", in total" * bool(now)
            yield row(name, text, effect, levels.get(effect.high))
    for first, second, effect in explanation.synergies():
        yield row(f"{names.of(first)} × {names.of(second)}", "both, beyond the two apart", effect)


def _difference(subject: Subject, effect: Effect) -> Cell:
    if math.isnan(effect.estimate):
        return Cell(UNDEFINED, detail="cannot be told apart")
    estimate, low, high = figures = subject.names.changes(effect)
    value, *ends = (subject.names.change(each, figures, signed=True) for each in figures)
    if math.isnan(low):
        return Cell(value, estimate, "no interval")
    return Cell(value, estimate, between(*ends), (low, high))
