"""The whole result as strict JSON."""

import json
from typing import Any

import numpy as np
import pandas as pd

from regreport.report.view import View
from regreport.result import tables

SCHEMA_VERSION = 1


def as_json(view: View) -> str:
    result = view.result
    saved = {
        "schema_version": SCHEMA_VERSION,
        "title": view.title,
        "notes": view.presentation.paragraphs,
        "verdict": str(view.verdict),
        "best": view.best.name if view.best else None,
        "rows": {"given": result.design.summary.rows, "used": result.design.summary.n},
        "table": _records(tables.leaderboard(result).reset_index()),
        "flags": _records(tables.flags(result)),
        "coefficients": _records(tables.coefficients(result)),
        "standardized_coefficients": _records(tables.coefficients(result, standardized=True)),
        "checks": _records(tables.checks(result).reset_index()),
        "nested_tests": _records(tables.nested_tests(result)),
        "diagnostics": _records(tables.diagnostics(result)),
        "dropped": _records(tables.dropped(result)),
        "method": {"Summary": view.basis, **view.method},
    }
    return json.dumps(saved, ensure_ascii=False, allow_nan=False, indent=1) + "\n"


def _records(table: pd.DataFrame) -> Any:
    """JSON has no NaN or infinity, so both become null."""
    defined = table.notna() & ~table.isin([np.inf, -np.inf])
    return table.astype(object).where(defined, None).to_dict("records")
