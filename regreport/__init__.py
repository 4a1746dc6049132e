"""Compare candidate regression formulas and write a report that a stakeholder can trust."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regreport.api import compare as compare
    from regreport.errors import RegreportError as RegreportError
    from regreport.files import read_table as read_table
    from regreport.formula.generators import nested as nested
    from regreport.formula.generators import subsets as subsets
    from regreport.judging.thresholds import Thresholds as Thresholds
    from regreport.metrics import adjusted_r_squared as adjusted_r_squared
    from regreport.metrics import max_predictors as max_predictors
    from regreport.metrics import penalty_gap as penalty_gap
    from regreport.metrics import r_squared as r_squared
    from regreport.metrics import sums_of_squares as sums_of_squares
    from regreport.report.regression_table import RegressionTable as RegressionTable
    from regreport.report.report import Report as Report
    from regreport.result.comparison import Comparison as Comparison
    from regreport.result.model import Model as Model
    from regreport.result.model import load_model as load_model
    from regreport.samples import load_sample as load_sample

# Names load on first use, so that the command line can answer --help without pandas.
_HOMES = {
    "compare": "api",
    "Comparison": "result.comparison",
    "nested": "formula.generators",
    "subsets": "formula.generators",
    "RegreportError": "errors",
    "read_table": "files",
    "Thresholds": "judging.thresholds",
    "adjusted_r_squared": "metrics",
    "max_predictors": "metrics",
    "penalty_gap": "metrics",
    "r_squared": "metrics",
    "sums_of_squares": "metrics",
    "Model": "result.model",
    "load_model": "result.model",
    "Report": "report.report",
    "RegressionTable": "report.regression_table",
    "load_sample": "samples",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
