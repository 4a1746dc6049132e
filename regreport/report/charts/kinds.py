"""The kinds of chart that `plot` takes, each as a figure of its own."""

from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure

from regreport.errors import RegreportError, needs_all_rows, require_choice
from regreport.report.charts.canvas import Drawing, captioned_figure
from regreport.report.charts.cliff import cliff_charts
from regreport.report.charts.course import time_charts
from regreport.report.charts.effects import effect_charts
from regreport.report.charts.importance import importance_charts
from regreport.report.charts.intervals import coefficient_charts, error_charts, trial_charts
from regreport.report.charts.residuals import OF_ROWS, residual_charts
from regreport.report.charts.specifications import specification_charts
from regreport.report.document import Chart, plain
from regreport.report.subject import Subject
from regreport.result.trial import FEWEST_ROWS

_A_MODEL = "a model with predictors and residuals: the recommended one, or one named in `model`"
# How each kind is made, and what it needs if that gives no chart.
KINDS: dict[str, tuple[Callable[[Subject], list[Chart]], str]] = {
    "cliff": (cliff_charts, ""),
    "error": (error_charts, ""),
    "importance": (importance_charts, _A_MODEL),
    "effects": (effect_charts, _A_MODEL),
    "coefficients": (coefficient_charts, _A_MODEL),
    **{kind: (partial(residual_charts, kinds=[kind]), _A_MODEL) for kind in OF_ROWS},
    "test": (trial_charts, f"at least {FEWEST_ROWS} new rows. Pass them as `test`"),
    "time": (time_charts, 'rows that follow time. Pass `time="column"` to `compare`'),
    "specifications": (
        specification_charts,
        'a `focus` that some model estimates. Pass one to `compare`, such as `focus="x"`',
    ),
}


def figure(kind: str, subject: Subject, accent: str, title: str | None) -> Figure:
    """All charts of that kind, side by side."""
    require_choice("kind", kind, KINDS)
    if kind in (*OF_ROWS, "time") and not subject.result.in_memory:
        raise needs_all_rows(f'The "{kind}" chart')
    make, needs = KINDS[kind]
    if not (charts := make(subject)):
        raise RegreportError(f'The "{kind}" chart needs {needs}. Or try "cliff" or "error".')
    panels = [
        (chart.title, plain(chart.caption), chart.drawing)
        for chart in charts
        if isinstance(chart.drawing, Drawing)
    ]
    return captioned_figure(panels, accent, title)
