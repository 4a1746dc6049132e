"""The charts. Importing this package loads matplotlib."""

from collections.abc import Sequence

from regreport.errors import RegreportError, require_choice
from regreport.fitting.fit import Fit
from regreport.judging.judgement import Judgement
from regreport.judging.voice import Voice
from regreport.report.charts.canvas import Chart
from regreport.report.charts.cliff import cliff_chart
from regreport.report.charts.intervals import coefficient_chart, error_chart
from regreport.report.charts.residuals import residual_charts

_OF_ROWS = ("predicted", "residuals", "qq")


def all_charts(judged: Judgement, shown: Sequence[Fit], voice: Voice) -> list[Chart]:
    charts = [cliff_chart(judged, shown), error_chart(judged, shown, voice)]
    if best := judged.ranking.best:
        charts += coefficient_chart(best, voice)
        if judged.design.rows.in_memory:
            charts += residual_charts(best, judged.design, voice)
    return charts


def one_chart(kind: str, judged: Judgement, shown: Sequence[Fit], voice: Voice) -> Chart:
    require_choice("kind", kind, ("cliff", "error", "coefficients", *_OF_ROWS))
    if kind in _OF_ROWS:
        judged.design.rows.sample(f'The "{kind}" chart')
    for chart in all_charts(judged, shown, voice):
        if chart.kind == kind:
            return chart
    raise RegreportError(
        f'The "{kind}" chart needs a recommended model with predictors and residuals, and there '
        'is none. Try "cliff" or "error".'
    )
