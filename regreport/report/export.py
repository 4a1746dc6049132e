"""The whole result as strict JSON."""

import json
from typing import Any

import numpy as np
import pandas as pd

from regreport import tables
from regreport.report.view import View

SCHEMA_VERSION = 1


def as_json(view: View) -> str:
    judged = view.judged
    result = {
        "schema_version": SCHEMA_VERSION,
        "title": view.title,
        "notes": view.presentation.paragraphs,
        "verdict": str(view.verdict),
        "best": view.best.name if view.best else None,
        "rows": {"given": judged.design.census.rows, "used": judged.design.census.n},
        "table": _records(tables.leaderboard(judged).reset_index()),
        "flags": _records(tables.flags(judged)),
        "coefficients": _records(tables.coefficients(judged)),
        "standardized_coefficients": _records(tables.coefficients(judged, standardized=True)),
        "checks": _records(tables.checks(judged).reset_index()),
        "nested_tests": _records(tables.nested_tests(judged)),
        "diagnostics": _records(tables.diagnostics(judged)),
        "dropped": _records(tables.dropped(judged)),
        "method": {"Summary": view.basis, **view.method},
    }
    return json.dumps(result, ensure_ascii=False, allow_nan=False, indent=1) + "\n"


def _records(table: pd.DataFrame) -> Any:
    """JSON has no NaN or infinity, so both become null."""
    defined = table.notna() & ~table.isin([np.inf, -np.inf])
    return table.astype(object).where(defined, None).to_dict("records")
