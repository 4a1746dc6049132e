"""One model, as a notebook shows it: what it is, what it says, and what can be done with it."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import cast

from regreport.design.build import Design
from regreport.report.document import Block, Cell, Paragraph, Row, Table, as_code
from regreport.report.labels import Labels
from regreport.report.privacy import is_identifier
from regreport.report.variable_names import VariableNames
from regreport.result.evaluation import Promise
from regreport.result.explaining.explanation import Effect, Explanation
from regreport.result.predictor import Predictor
from regreport.scoring.method import Method
from regreport.wording import UNDEFINED, code, count, number

_MOST_ROWS = 15
_USES = (".predict(new)", ".evaluate(new)", '.save("model.json")')


def of_loaded(formula: str, predictor: Predictor, promise: Promise) -> list[Block]:
    uses = f"It comes from a file, which has no rows to give effects. Try {code(_USES[:2])}."
    return [*_outline(formula, predictor, promise), _hint(uses)]


def of_fitted(
    formula: str, explanation: Explanation, promise: Promise, standing: str, method: Method
) -> list[Block]:
    blocks = _outline(
        formula, explanation.predictor, promise, f"Standing for prediction: {standing}. "
    )
    # A model keeps no design, which values and changes do not need.
    names = VariableNames(explanation, Labels(), cast(Design, None))
    if rows := list(islice(_rows(names, method), _MOST_ROWS + 1)):
        headers = ["Input", "Change", f"Difference in {names.outcome}", "95% interval"]
        note = "Averages over the rows, the most important first. They do not show cause."
        note += " The rest are in .effects." * (len(rows) > _MOST_ROWS)
        blocks.append(Table("Effects", headers, rows[:_MOST_ROWS], 2, note))
    uses = f"Try {code(_USES)}, or see {code(['.effects', '.importance', '.results'])}."
    return [*blocks, _hint(uses)]


def _outline(formula: str, predictor: Predictor, promise: Promise, lead: str = "") -> list[Block]:
    outcome = predictor.transform.base if promise.is_converted else predictor.response
    error = "It could not be scored on held-out rows."
    if math.isfinite(promise.rmse):
        error = (
            f"On a new row, expect it to miss {outcome.label} by about {number(promise.rmse)} "
            "(root mean square)."
        )
    return [Paragraph(as_code(formula)), Paragraph(lead + error)]


def _hint(text: str) -> Paragraph:
    return Paragraph(Labels().prose(text), is_quiet=True)


def _rows(names: VariableNames, method: Method) -> Iterator[Row]:
    explanation = names.explanation

    def row(name: str, change: str, effect: Effect | None = None) -> Row:
        size = interval = UNDEFINED
        if effect and not math.isnan(effect.estimate):
            figures = names.changes(effect)
            size, *ends = (names.change(each, figures, signed=True) for each in figures)
            interval = UNDEFINED if math.isnan(effect.conf_low) else " to ".join(ends)
        return Row([*map(Cell, (name, change, size, interval))])

    for variable in explanation.variables:
        levels = explanation.levels(variable) if variable.category else {}
        is_clustered = variable.name in (method.clusters or ())[:1]  # so no interval is sound
        if levels and (is_identifier(levels) or is_clustered or explanation.is_absorbed(variable)):
            yield row(variable.name, f"{count(len(levels), 'level')}, not shown")
            continue
        is_past = names.is_past(variable)
        total = ", in total" * bool(not is_past and explanation.now(variable))
        for effect in explanation.effects(variable, explanation.values(variable)[: _MOST_ROWS + 2]):
            change = " to ".join(names.value(variable, value) for value in effect[:2])
            yield row("earlier " * is_past + variable.name, change + total, effect)
