"""The charts. Importing this package loads matplotlib."""

from collections.abc import Sequence

from regreport.errors import RegreportError, needs_all_rows, require_choice
from regreport.report.charts.cliff import cliff_chart
from regreport.report.charts.intervals import coefficient_chart, error_chart
from regreport.report.charts.residuals import residual_charts
from regreport.report.charts.specifications import specification_charts
from regreport.report.document import Chart
from regreport.report.labels import Labels
from regreport.result.record import Result
from regreport.scoring.fit import Fit

_OF_ROWS = ("predicted", "residuals", "qq")


def all_charts(result: Result, shown: Sequence[Fit], labels: Labels) -> list[Chart]:
    """A report on a focus singles out no model's coefficients."""
    charts = _charts(result, shown, labels)
    return [chart for chart in charts if not (result.focus and chart.kind == "coefficients")]


def _charts(result: Result, shown: Sequence[Fit], labels: Labels) -> list[Chart]:
    charts = [*specification_charts(result, labels)]
    charts += [cliff_chart(result, shown, labels), error_chart(result, shown, labels)]
    if best := result.ranking.best:
        charts += coefficient_chart(best, labels)
        if result.model_frame:
            charts += residual_charts(best, result.design, result.model_frame, labels)
    return charts


def one_chart(kind: str, result: Result, shown: Sequence[Fit], labels: Labels) -> Chart:
    focused = [chart.kind for chart in specification_charts(result, labels)]
    kinds = "cliff", "error", "coefficients", *_OF_ROWS, "specifications", *focused[1:]
    require_choice("kind", kind, kinds)
    if kind == "specifications" and not focused:
        raise RegreportError(
            'The "specifications" chart needs a `focus` that some model estimates. '
            'Pass one to `compare`, such as `focus="x"`.'
        )
    if kind in _OF_ROWS and not result.model_frame:
        raise needs_all_rows(f'The "{kind}" chart')
    for chart in _charts(result, shown, labels):
        if chart.kind == kind:
            return chart
    raise RegreportError(
        f'The "{kind}" chart needs a recommended model with predictors and residuals, and there '
        'is none. Try "cliff" or "error".'
    )
