"""The charts. Importing this package loads matplotlib."""

from collections.abc import Sequence

from regreport.errors import RegreportError, needs_all_rows, require_choice
from regreport.report.charts.cliff import cliff_chart
from regreport.report.charts.intervals import coefficient_chart, error_chart
from regreport.report.charts.residuals import residual_charts
from regreport.report.document import Chart
from regreport.report.labels import Labels
from regreport.result.record import Result
from regreport.scoring.fit import Fit

_OF_ROWS = ("predicted", "residuals", "qq")


def all_charts(result: Result, shown: Sequence[Fit], labels: Labels) -> list[Chart]:
    charts = [cliff_chart(result, shown, labels), error_chart(result, shown, labels)]
    if best := result.ranking.best:
        charts += coefficient_chart(best, labels)
        if result.model_frame:
            charts += residual_charts(best, result.design, result.model_frame, labels)
    return charts


def one_chart(kind: str, result: Result, shown: Sequence[Fit], labels: Labels) -> Chart:
    require_choice("kind", kind, ("cliff", "error", "coefficients", *_OF_ROWS))
    if kind in _OF_ROWS and not result.model_frame:
        raise needs_all_rows(f'The "{kind}" chart')
    for chart in all_charts(result, shown, labels):
        if chart.kind == kind:
            return chart
    raise RegreportError(
        f'The "{kind}" chart needs a recommended model with predictors and residuals, and there '
        'is none. Try "cliff" or "error".'
    )
