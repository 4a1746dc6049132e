"""The charts. Importing this package loads matplotlib."""

from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure

from regreport.errors import RegreportError, needs_all_rows, require_choice
from regreport.report.charts.bars import MOST_LINES
from regreport.report.charts.canvas import Drawing, captioned_figure
from regreport.report.charts.cliff import cliff_charts
from regreport.report.charts.course import time_charts
from regreport.report.charts.effects import effect_charts
from regreport.report.charts.importance import importance_charts
from regreport.report.charts.intervals import coefficient_charts, error_charts, trial_charts
from regreport.report.charts.residuals import residual_charts
from regreport.report.charts.specifications import specification_charts
from regreport.report.document import Chart, plain
from regreport.report.subject import Subject
from regreport.result.trial import FEWEST_ROWS

Charts = Callable[[Subject], list[Chart]]  # none, if there is nothing to show

_OF_ROWS = ("predicted", "residuals", "qq")
_A_MODEL = "a model with predictors and residuals: the recommended one, or one named in `model`"
# How each kind is made, and what it needs.
_KINDS: dict[str, tuple[Charts, str]] = {
    "cliff": (cliff_charts, ""),
    "error": (error_charts, ""),
    "importance": (importance_charts, _A_MODEL),
    "effects": (effect_charts, _A_MODEL),
    "coefficients": (coefficient_charts, _A_MODEL),
    **{kind: (partial(residual_charts, kinds=[kind]), _A_MODEL) for kind in _OF_ROWS},
    "test": (trial_charts, f"at least {FEWEST_ROWS} new rows. Pass them as `test`"),
    "time": (time_charts, 'rows that follow time. Pass `time="column"` to `compare`'),
    "specifications": (
        specification_charts,
        'a `focus` that some model estimates. Pass one to `compare`, such as `focus="x"`',
    ),
}


def figure(kind: str, subject: Subject, accent: str, title: str | None) -> Figure:
    """All charts of that kind, side by side."""
    require_choice("kind", kind, _KINDS)
    if kind in (*_OF_ROWS, "time") and not subject.result.in_memory:
        raise needs_all_rows(f'The "{kind}" chart')
    make, needs = _KINDS[kind]
    if not (charts := make(subject)):
        raise RegreportError(f'The "{kind}" chart needs {needs}. Or try "cliff" or "error".')
    panels = [
        (chart.title, plain(chart.caption), chart.drawing)
        for chart in charts
        if isinstance(chart.drawing, Drawing)
    ]
    return captioned_figure(panels, accent, title)


def _shares(subject: Subject, most: int = MOST_LINES) -> list[Chart]:
    """One input has all of R². Without an intercept, shares can be far below zero."""
    shares = subject.explanation.importance.values()
    return importance_charts(subject, most) if len(shares) > 1 and min(shares) > -1e-9 else []


def _of_effects(subject: Subject) -> list[Chart]:
    return [*_shares(subject), *effect_charts(subject)]


def _of_evidence(subject: Subject) -> list[Chart]:
    focused = specification_charts(subject) if subject.is_explained else []
    sizes = cliff_charts(subject, fewest=2)
    rows = residual_charts(subject, _OF_ROWS)
    return [*focused, *time_charts(subject), *sizes, *error_charts(subject), *rows]


def _in_brief(subject: Subject) -> list[Chart]:
    lead = specification_charts(subject)[:1]
    if subject.is_explained:
        lead = [*_shares(subject, most=5), *time_charts(subject), *effect_charts(subject, most=1)]
    return (lead or [*time_charts(subject), *error_charts(subject)])[:2]


GALLERIES: dict[str, Charts] = {
    "test": trial_charts,
    "focus": specification_charts,
    "effects": _of_effects,
    "evidence": _of_evidence,
    "brief": _in_brief,
}
