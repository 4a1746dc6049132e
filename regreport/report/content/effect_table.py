"""Every input's share and effects, as tables."""

import math
from collections.abc import Iterator
from itertools import islice

from regreport.report.document import Cell, Fold, Folds, Row, Table, numeric
from regreport.report.effect_size import EffectSize, no_interval
from regreport.report.variable_names import VariableNames
from regreport.result.explaining.explanation import Effect
from regreport.result.explaining.variables import Variable
from regreport.wording import UNDEFINED, count, score

_MOST_ROWS = 200


def effect_tables(names: VariableNames) -> Folds:
    shares = [
        Row([Cell(names.of_share(name)), numeric(share, score)])
        for name, share in islice(names.explanation.importance.items(), _MOST_ROWS)
    ]
    meaning = "What each input adds to R², averaged over the orders in which they could enter."
    tables = [
        effect_table(names, _MOST_ROWS, "the JSON result"),
        Table("Shares of R²", ["Input", "Share of R²"], shares, note=meaning),
    ]
    return Folds("Every effect and share", [Fold(t.title, [t]) for t in tables if t.rows])


def effect_table(names: VariableNames, most: int, elsewhere: str) -> Table:
    rows = list(islice(_rows(names), most + 1))
    headers = ["Input", "Change", f"Difference in {names.outcome}"]
    note = "Each difference is shown with its 95% interval."
    if any(row.cells[-1].text for row in rows):
        headers, note = [*headers, "Rows"], f"{note} Rows are those of the level."
    if len(rows) > most:
        note += f" The rest are in {elsewhere}."
    rows = [Row(row.cells[: len(headers)]) for row in rows[:most]]
    return Table("Every effect", headers, rows, 2, note)


def _rows(names: VariableNames) -> Iterator[Row]:
    explanation = names.explanation
    total = ", with its lags, before carry-over" if explanation.has_carry_over else ", in total"

    def row(name: str, change: str, effect: Effect, rows: int | None = None) -> Row:
        size = numeric(rows) if rows else Cell("")
        return Row([Cell(name), Cell(change), _difference(names, effect), size])

    def change(variable: Variable, effect: Effect) -> str:
        return f"{names.value(variable, effect.low)} to {names.value(variable, effect.high)}"

    for variable in explanation.variables:
        if not names.is_shown(variable):
            levels = f"{count(len(explanation.levels(variable)), 'level')}, not shown"
            yield Row([Cell(names.of(variable)), Cell(levels), Cell(UNDEFINED), Cell("")])
            continue
        name, sizes = names.of(variable), explanation.sizes(variable)
        if now := names.effect_now(variable):
            yield row(name, f"{change(variable, now)}, now", now)
        for effect in explanation.effects(variable):
            text = change(variable, effect) + (total if now else "")
            yield row(name, text, effect, sizes.get(effect.high))
    for first, second, effect in explanation.synergies():
        yield row(f"{names.of(first)} × {names.of(second)}", "both, beyond the two apart", effect)


def _difference(names: VariableNames, effect: Effect) -> Cell:
    if math.isnan(effect.estimate):
        return Cell(UNDEFINED, detail="cannot be told apart")
    predictor = names.explanation.predictor
    size = EffectSize(effect, predictor, names.labels)
    if math.isnan(size.low):
        return Cell(size.text(size.estimate), size.estimate, no_interval(predictor.inference))
    return Cell(size.text(size.estimate), size.estimate, size.interval, (size.low, size.high))
