"""Effects and importance as data frames."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from regreport.result.explaining.explanation import Explanation
from regreport.result.explaining.scenarios import as_stored
from regreport.result.explaining.variables import Variable

_COLUMNS = ["input", "low", "high", "estimate", "conf_low", "conf_high"]


def importance_table(explanation: Explanation) -> pd.DataFrame:
    return pd.DataFrame(explanation.importance.items(), columns=["input", "r2"]).astype(
        {"r2": float}
    )


def effects_table(explanation: Explanation) -> pd.DataFrame:
    rows = []
    for variable in explanation.variables:
        low, *highs = in_its_column(explanation, variable, explanation.values(variable))
        for high, effect in zip(highs, explanation.effects(variable), strict=True):
            rows.append((variable.name, low, high, *effect[3:]))
        if now := explanation.now(variable):
            rows.append((f"{variable.name} (now)", low, highs[0], *now[3:]))
    rows += [
        (f"{a.name}:{b.name}", None, None, *effect[3:]) for a, b, effect in explanation.synergies()
    ]
    table = pd.DataFrame(rows, columns=_COLUMNS, dtype=object)
    return table.astype(dict.fromkeys(_COLUMNS[3:], float)).infer_objects()


def in_its_column(explanation: Explanation, variable: Variable, values: Sequence[Any]) -> list[Any]:
    """What the input's column would hold, if it is named after one: dates, and not days."""
    if variable.name not in variable.measure.columns:
        return list(values)
    column = explanation.rows.table[variable.name]
    if variable.is_column:
        return list(as_stored(values, column, variable.category is not None))
    rows = explanation.scenarios.like_rows(variable, values)
    return [column.stored.iloc[row] if row >= 0 else None for row in rows]
