"""Effects and importance as data frames."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import pandas as pd

from regreport.result.explaining.explanation import Explanation
from regreport.result.explaining.scenarios import as_stored
from regreport.result.explaining.variables import Variable

_FIGURES = ["estimate", "conf_low", "conf_high"]
_figures = attrgetter(*_FIGURES)


def importance_table(explanation: Explanation) -> pd.DataFrame:
    table = pd.DataFrame(explanation.importance.items(), columns=["input", "r2"])
    return table.astype({"r2": float})


def effects_table(explanation: Explanation) -> pd.DataFrame:
    rows = []
    for variable in explanation.variables:
        low, *highs = _in_its_column(explanation, variable, explanation.values(variable))
        for high, effect in zip(highs, explanation.effects(variable), strict=True):
            rows.append((variable.name, low, high, *_figures(effect)))
        if now := explanation.now(variable):
            rows.append((f"{variable.name} (now)", low, highs[0], *_figures(now)))
    for first, second, effect in explanation.synergies():
        rows.append((f"{first.name}:{second.name}", None, None, *_figures(effect)))
    table = pd.DataFrame(rows, columns=["input", "low", "high", *_FIGURES], dtype=object)
    return table.astype(dict.fromkeys(_FIGURES, float)).infer_objects()


def _in_its_column(
    explanation: Explanation, variable: Variable, values: Sequence[Any]
) -> list[Any]:
    """What the input's column would hold, if it is named after one: dates, and not days."""
    if variable.name not in variable.measure.columns:
        return list(values)
    column = explanation.rows.table[variable.name]
    if variable.is_column:
        return list(as_stored(values, column, variable.category is not None))
    rows = variable.rows_like(values, explanation.rows)
    return [column.stored.iloc[row] if row >= 0 else None for row in rows]
