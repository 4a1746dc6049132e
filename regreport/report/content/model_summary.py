"""One model, as a notebook shows it: what it is, what it says, and what can be done with it."""

import math

from regreport.report.content.effect_table import effect_table
from regreport.report.document import Block, Paragraph, as_code
from regreport.report.labels import Labels
from regreport.report.variable_names import VariableNames
from regreport.result.evaluation import Promise
from regreport.result.explaining.explanation import Explanation
from regreport.result.predictor import Predictor
from regreport.scoring.method import Method
from regreport.wording import code, number

_MOST_ROWS = 15
_USES = (".predict(new)", ".evaluate(new)", '.save("model.json")')


def of_loaded(formula: str, predictor: Predictor, promise: Promise) -> list[Block]:
    uses = f"It comes from a file, which has no rows to give effects. Try {code(_USES[:2])}."
    return [*_outline(formula, predictor, promise), _hint(uses)]


def of_fitted(
    formula: str, explanation: Explanation, promise: Promise, standing: str, method: Method
) -> list[Block]:
    lead = f"Standing for prediction: {standing}. "
    blocks = _outline(formula, explanation.predictor, promise, lead)
    names = VariableNames(explanation, Labels(), (), (method.clusters or ())[:1])
    if (table := effect_table(names, _MOST_ROWS, ".effects")).rows:
        note = f"{table.note} They are averages, and do not show cause."
        blocks.append(table._replace(note=note))
    uses = f"Try {code(_USES)}, or see {code(['.effects', '.importance', '.results'])}."
    return [*blocks, _hint(uses)]


def _outline(formula: str, predictor: Predictor, promise: Promise, lead: str = "") -> list[Block]:
    outcome = predictor.transform.base if promise.is_converted else predictor.response
    error = "It could not be scored on held-out rows."
    if math.isfinite(promise.rmse):
        error = (
            f"On a new row, expect it to miss {Labels().in_words(outcome)} by about "
            f"{number(promise.rmse)} (root mean square)."
        )
    return [Paragraph(as_code(formula)), Paragraph(lead + error)]


def _hint(text: str) -> Paragraph:
    return Paragraph(Labels().prose(text), is_quiet=True)
